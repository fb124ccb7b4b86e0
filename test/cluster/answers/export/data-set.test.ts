import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { asOneQuery, inSlices } from '../../../../cluster/answers/export/slices.js';
import { COLUMNS } from '../../../../cluster/answers/sql/columns.js';
import { emptySession } from '../../../../cluster/answers/sql/session.js';
import { addSources, SOURCES, selectOf } from '../../../../cluster/answers/sql/views.js';
import { openClient } from '../../../../cluster/client/open.js';
import { withTables } from '../../../../cluster/tables/tables.js';
import { crawler } from '../../../support/crawled.js';
import { BUCKET, MINIO, startMinio } from '../../../support/minio.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalHere, startShoal } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';

async function crawled(t: ExecutionContext) {
  const site = await startSite(t, { '/': linksTo('/a', '/b'), '/a': '<p>One</p>', '/b': '<p>Two</p>' });
  return { site, ...(await crawler(t, site.origin)(site.url())) };
}

async function query(t: ExecutionContext, sql: string) {
  const session = await emptySession();
  t.teardown(session.close);
  return session.all(sql);
}

test('a folder holds the latest data set and the one before, and nothing else is touched', async (t) => {
  const { dir } = await crawled(t);
  const out = scratchDir(t);
  const publish = (...flags: string[]) =>
    shoalHere('export', '--dir', dir, '--format', 'tables', '--out', out, ...flags);
  writeFileSync(join(out, 'notes.txt'), 'mine');
  const ids: string[] = [];
  for (let round = 0; round < 3; round++) ids.push(JSON.parse((await publish('--json')).stdout).id);
  t.deepEqual(readdirSync(out).sort(), [...ids.slice(1), 'manifest.json', 'notes.txt'].sort());

  const { id, tables } = JSON.parse(readFileSync(join(out, 'manifest.json'), 'utf8'));
  t.is(id, ids[2]);
  t.like(tables, { pages: { rows: 3 }, links: { rows: 2 }, urls: { rows: 3 }, page_links: { rows: 2 } });
  for (const { rows, files } of Object.values<any>(tables))
    t.deepEqual(await query(t, `SELECT count(*) AS rows FROM '${join(out, files[0])}'`), [{ rows }]);
  const sums = `SELECT round(sum(rank), 6) AS rank, max(text) AS text FROM '${join(out, tables.pages.files[0])}'`;
  t.deepEqual(await query(t, sums), [{ rank: 1, text: 'Two' }]);

  t.regex((await publish('--status', '200')).stderr, /whole crawl/);
  writeFileSync(join(out, 'manifest.json'), '{"name": "an app"}');
  t.is((await publish()).code, 2);
  t.is(readFileSync(join(out, 'manifest.json'), 'utf8'), '{"name": "an app"}');
});

test('a Parquet export has typed columns, in the order of the listing', async (t) => {
  const { dir, pages } = await crawled(t);
  const file = join(scratchDir(t), 'pages.parquet');
  await shoalHere('export', '--dir', dir, '--out', file, '--field', 'host=p');
  const rows = await parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer });
  t.deepEqual(
    rows.map(({ url, status, fetchedAt }) => [url, status, fetchedAt]),
    Object.values<any>(pages).map(({ url, fetchedAt }) => [url, 200n, new Date(fetchedAt)]),
  );
  const { schema } = parquetMetadata(new Uint8Array(readFileSync(file)).buffer);
  for (const time of ['fetchedAt', 'lastmod']) {
    t.like(
      schema.find(({ name }) => name === time),
      { converted_type: 'TIMESTAMP_MILLIS', logical_type: { isAdjustedToUTC: true } },
    );
  }
  t.like(rows[1], { host: 'One', text: 'One', truncated: false });
  t.regex(Object.keys(rows[0]!).join(), /,rank,data,host,text,reasonCode,/);
});

test('pages have the same rows in slices', async (t) => {
  const client = await openClient({ dir: (await crawled(t)).dir });
  t.teardown(() => client.close());
  await withTables(client, async (tables) => {
    await addSources(tables, { ranks: true, issues: false });
    const whole = await tables.all(`${selectOf('pages')} ORDER BY u.sort_key`);
    const rows = { columns: COLUMNS.pages, source: SOURCES.pages, where: 'true', texts: 'contents' };
    const slices = await inSlices(tables, rows, 1100);
    t.is(slices.length, 2);
    t.deepEqual((await Promise.all(slices.map((slice) => tables.all(slice)))).flat(), whole);
    t.deepEqual(await tables.all(await asOneQuery(tables, slices)), whole);
  });
});

(MINIO ? test : test.skip)('a bucket gets the files and then the manifest', async (t) => {
  const [minio, { dir }] = await Promise.all([startMinio(), crawled(t)]);
  t.teardown(minio.stop);
  const door = await minio.door(t);
  const publish = (out: string) =>
    startShoal(['export', '--dir', dir, '--format', 'tables', '--out', out], door.env).done;
  const done = await publish(`s3://${BUCKET}/a b/`);
  t.is(done.code, 0, done.stderr);
  const manifest = await minio.object('a b/manifest.json');
  for (const { rows, files } of Object.values<any>(JSON.parse(`${manifest}`).tables)) {
    const copy = join(scratchDir(t), 'part.parquet');
    writeFileSync(copy, (await minio.object(`a b/${files[0]}`))!);
    t.deepEqual(await query(t, `SELECT count(*) AS rows FROM '${copy}'`), [{ rows }]);
  }
  const refused = await publish('s3://no-such-bucket');
  t.is(refused.code, 2);
  t.regex(refused.stderr, /correct --out/);
});
