import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parquetReadObjects } from 'hyparquet';
import { lock, rehearse } from '../../../../cluster/answers/sql/rehearsal.js';
import { emptySession } from '../../../../cluster/answers/sql/session.js';
import { packageFile } from '../../../../src/base/package-file.js';
import { crawler } from '../../../support/crawled.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalHere } from '../../../support/shoal.js';
import { linksTo, redirect, startSite } from '../../../support/site.js';

// The built library, since a shard's threads run from dist/.
const { sql } = await import(packageFile('dist/cluster/index.js'));

test('a crawl answers the queries of the docs, and the same in every format', async (t) => {
  const site = await startSite(t, {
    '/': `<title>Shop</title>${linksTo('/a', '/a?utm_source=x', '/gone', '/moved', 'http://other.test/')}`,
    '/a': {
      headers: { 'content-type': 'text/html', 'Cache-Control': 'no-store' },
      body: '<title>Shop</title><h1>=1+1\x1b[2J</h1><p>Free shipping</p>',
    },
    '/moved': redirect('/a'),
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const queries = readFileSync(packageFile('docs/sql.md'), 'utf8').match(/(?<=```sql\n)[^`]+/g) ?? [];
  t.is(queries.length, 10);
  const answers: any[][] = [];
  for (const query of queries) answers.push(await sql(query, dir));
  const [outcomes, broken, moved, titles, thin, hosts, plain, others, mentions, issues] = answers;
  t.deepEqual(outcomes![0], { outcome: 'FETCHED', status: 200, urls: 2 });
  t.deepEqual(broken, [{ from: site.url(), text: '/gone', url: site.url('/gone'), status: 404 }]);
  t.deepEqual(moved, [{ from: site.url(), href: '/moved', redirectTo: site.url('/a') }]);
  t.deepEqual(titles, [{ title: 'Shop', urls: [site.url(), site.url('/a')] }]);
  t.like(thin, [{ url: site.url('/a'), inlinks: 1 }, { inlinks: 0 }]);
  t.like(hosts, [{ host: '127.0.0.1', answers: 4 }]);
  t.like(plain, [{ caching: null }, { caching: 'no-store' }]);
  t.deepEqual(others, [{ target: 'other.test', pages: 1 }]);
  const { history } = JSON.parse((await shoalHere('show', site.url('/a'), '--dir', dir, '--json')).stdout);
  t.deepEqual(mentions, [{ url: site.url('/a'), warcFile: history[0].file, warcOffset: history[0].offset }]);
  t.true(issues!.some(({ kind, url }) => kind === 'repeated-title' && url === site.url('/a')));

  const [exported, selected] = await Promise.all([
    shoalHere('export', '--dir', dir, '--include', '/a'),
    shoalHere('sql', '--dir', dir, '--json', "FROM pages WHERE url LIKE '%/a'"),
  ]);
  t.deepEqual(selected, exported);

  const query = "SELECT h1[:4] AS h1, sum(status) AS n FROM pages WHERE url LIKE '%/a' GROUP BY 1; -- one row";
  const file = join(scratchDir(t), 'result.parquet');
  t.is((await shoalHere('sql', '--dir', dir, query)).stdout, "h1,n\r\n'=1+1,200\r\n");
  await shoalHere('sql', '--dir', dir, query, '--out', file);
  t.deepEqual(await parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer }), [{ h1: '=1+1', n: 200n }]);

  const values = `SELECT 1.50 AS a, [2::HUGEINT] AS b, MAP {'k': 3} AS c, DATE '2026-01-02' AS d, INTERVAL 1 DAY AS e,
    to_timestamp(0) AS f, '{"x": 1}'::JSON AS g, 1e999 AS h`;
  t.is(
    (await shoalHere('sql', '--dir', dir, '--json', values)).stdout,
    '{"a":1.5,"b":[2],"c":{"k":3},"d":"2026-01-02","e":"1 day","f":"1970-01-01T00:00:00.000Z","g":{"x":1},"h":null}\n',
  );

  const lenient = `-- A file's first line\nSELECT to_json(['nan'::DOUBLE, -1e999]) AS a, '{"NaN,]": [inf, 1,],}'::JSON AS b`;
  t.is((await shoalHere('sql', '--dir', dir, '--json', lenient)).stdout, '{"a":[null,null],"b":{"NaN,]":[null,1]}}\n');
  t.is((await shoalHere('sql', '--dir', dir, 'SELECT 1 AS n', '--out', file)).code, 0);
  t.deepEqual(await parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer }), [{ n: 1 }]);

  const [own, written] = [join(scratchDir(t), 'own.csv'), join(scratchDir(t), 'written.csv')];
  writeFileSync(own, 'a\n1\n');
  for (const [mistake, message] of [
    ['SELECT titel FROM pages', /"titel" not found.*"title"/s],
    ['SELECT to FROM links', /need their double quotes/],
    ['FROM urls', /urls does not exist/],
    ['SELECT url::INTEGER FROM pages', /Could not convert/],
    ['SELECT $1', /has a parameter/],
    ['', /Write one SELECT/],
    ['SELECT 1; SELECT 2', /Write one SELECT/],
    ['DROP TABLE pages', /Write one SELECT/],
    ['SET threads = 9', /Write one SELECT/],
    ['LOAD json', /Write one SELECT/],
    [`COPY pages TO '${written}'`, /Write one SELECT/],
    [`WITH c AS (COPY pages TO '${written}') SELECT 1`, /Write one SELECT/],
    [`FROM pages, read_text('${own}')`, /cannot call read_text/],
    [`FROM '${own}'`, /cannot read files/],
  ] as const) {
    const { code, stdout, stderr } = await shoalHere('sql', '--dir', dir, mistake);
    t.deepEqual([code, stdout], [2, ''], mistake);
    t.regex(stderr, message);
  }
  t.false(existsSync(written));
});

test('without a query it lists the columns, and needs no crawl', async (t) => {
  const { stdout } = await shoalHere('sql', '--dir', scratchDir(t), '--json');
  t.true(stdout.startsWith('{"table":"pages","column":"url","type":"VARCHAR"}\n'));
  t.true(stdout.includes('{"table":"links","column":"from","type":"VARCHAR"}\n'));
});

for (const [query, needs] of [
  ['DESCRIBE pages', undefined],
  ["SELECT count(*), 'rank' AS issues, rank() OVER () FROM pages", {}],
  ['SELECT url FROM (FROM pages)', {}],
  ['SELECT url FROM pages WHERE INLINKS > 1', { ranks: true }],
  ["SELECT COLUMNS('^ra') FROM pages", { ranks: true }],
  ['SELECT p FROM pages p', { ranks: true, text: true }],
  ['SELECT (SELECT count(*) FROM "Issues")', { issues: true }],
] as const) {
  test(`only what it reads is worked out for ${query}`, async (t) => {
    const session = await emptySession();
    t.teardown(session.close);
    t.deepEqual(await rehearse(session, query), needs && { ranks: false, issues: false, text: false, ...needs });
  });
}

test('a locked session writes no file and changes no setting', async (t) => {
  const session = await emptySession();
  t.teardown(session.close);
  await lock(session, [session.scratchFolder]);
  await t.throwsAsync(session.run(`COPY (SELECT 1) TO '${scratchDir(t)}/x.csv'`), { message: /Permission/ });
  await t.throwsAsync(session.run('SET threads = 9'), { message: /locked/ });
});
