// The tables of real crawls.
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { openClient } from '../../../cluster/client/open.js';
import { withTables } from '../../../cluster/tables/tables.js';
import { SCHEMA } from '../../../shards/tables/sql.js';
import { all } from '../../support/all.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalHere, shoalJson, startShoal, until } from '../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../support/site.js';
import { rowsOf } from './rows.js';

const PATHS = Array.from({ length: 30 }, (_, page) => `/${page}`);

async function crawled(t: ExecutionContext, addresses = ['127.0.0.1']) {
  const routes: Routes = {
    ...Object.fromEntries(PATHS.map((path) => [path, `<title>${path}</title><p>Herring ${path}${linksTo('/')}`])),
    '/': linksTo(...PATHS, '/moved', '/gone', '/large'),
    '/moved': redirect('/1'),
    '/large': { headers: { 'content-type': 'text/css', 'x-reel': '7' }, body: randomBytes(200_000).toString('hex') },
  };
  const sites = await Promise.all(addresses.map((address) => startSite(t, routes, address)));
  // DuckDB would read these signs as a pattern, a column and the end of a text.
  const dir = join(scratchDir(t), "[a]*'s", 'key=1');
  await shoalHere('crawl', ...sites.map((site) => site.url()), '--dir', dir, '--min-free', '1MB');
  return { dir, routes, tables: join(dir, 'shards', 'shard-1', 'tables') };
}

async function update(dir: string) {
  const client = await openClient({ dir });
  const [shard] = (await client.fanOut()).shards;
  const order = { rules: { schema: SCHEMA, stripParams: [], ignoreQuery: false }, readings: [] };
  return (await all(client.tables(shard!).updateTables(order)).finally(() => client.close())).at(-1)!;
}

test.serial('after a recrawl only the changed pages are parsed, and asking changes no store', async (t) => {
  const { dir, routes, tables } = await crawled(t);
  t.false(existsSync(tables));
  const store = join(tables, '..', 'store');
  const files = () => readdirSync(store).map((name) => [name, statSync(join(store, name)).mtimeMs]);
  const before = files();
  t.like(await update(dir), { parsed: 31 });
  t.like(await update(dir), { urls: 0, parsed: 0 });
  t.deepEqual(files(), before);

  for (const path of PATHS.slice(0, 10)) routes[path] = `<p>Sprat ${path}`;
  await shoalHere('recrawl', '--all', '--dir', dir);
  t.like(await update(dir), { parsed: 10 });
  const rows = await rowsOf(dir);
  t.is(rows.contents.filter(({ text }) => `${text}`.startsWith('Sprat')).length, 10);
  const large = rows.urls.find(({ type }) => type === 'text/css');
  t.like(
    (large!.headers as any[]).find(({ key }) => key === 'x-reel'),
    { value: '7' },
  );
  rmSync(tables, { recursive: true });
  t.deepEqual(await rowsOf(dir), rows);
});

test.serial('the tables are the same after kill -9 in a build, and for askers that come at once', async (t) => {
  const { dir, tables } = await crawled(t);
  const rows = await rowsOf(dir);
  rmSync(tables, { recursive: true });
  const { child, done } = startShoal(['report', '--json', '--dir', dir], { TMPDIR: scratchDir(t) });
  await until(() => child.exitCode !== null || (existsSync(join(tables, 'work')) && child.kill('SIGKILL')));
  t.is((await done).code, null);
  const [other, ...answers] = await Promise.all([shoal('rank', '--dir', dir), rowsOf(dir), rowsOf(dir)]);
  t.like(other, { code: 0, stderr: '' });
  t.deepEqual(answers, [rows, rows]);
});

test.serial('a directory that cannot be written is questioned all the same', async (t) => {
  const { dir, tables } = await crawled(t);
  const rows = await rowsOf(dir);
  rmSync(tables, { recursive: true });
  const client = await openClient({ dir });
  chmodSync(join(dir, '..', '..'), 0o755);
  chmodSync(join(tables, '..'), 0o555);
  // Root may write anywhere, so it asks as nobody.
  const isRoot = process.geteuid?.() === 0;
  try {
    if (isRoot) process.seteuid?.(65_534);
    t.deepEqual(await withTables(client, (tables) => tables.all('FROM contents ORDER BY key')), rows.contents);
  } finally {
    if (isRoot) process.seteuid?.(0);
    chmodSync(join(tables, '..'), 0o755);
    await client.close();
  }
  t.false(existsSync(tables));
});

test.serial('the tables are the same in a cluster of three, and after a drain', async (t) => {
  const { dir } = await crawled(t, ['127.0.0.1', '127.0.0.2', '127.0.0.3', '127.0.0.4']);
  const rows = await rowsOf(dir);
  t.teardown(async () => void (await shoal('cluster', 'down', '--dir', dir)));
  await shoalJson('cluster', 'up', '--detach', '--shards', '3', '--lease', '5s', '--dir', dir);
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  await until(async () => {
    const { ranges } = await client.catalog.getMap({});
    return new Set(ranges.map(({ holder }) => holder)).size === 3 && ranges.every(({ source }) => !source);
  });
  await shoalJson('wait', '--dir', dir);
  t.deepEqual(await rowsOf(dir), rows);
  await shoalJson('cluster', 'drain', 'shard-1', '--dir', dir);
  t.deepEqual(await rowsOf(dir), rows);
});
