import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalJson, startShoal } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';

// Several batches of records, and more text in the first than a pipe holds.
const PAGES = 600;
const TEXT = `<p>${'Herring swim in shoals. '.repeat(200)}`;
// Enough for a page's links to lie in a blob file, which RocksDB opens late if it can.
const LINKS = linksTo(...Array.from({ length: 150 }, (_, page) => `/${page}`));

test('an export ends whole, though the crawl is resumed meanwhile and its old tables go', async (t) => {
  const site = await startSite(t, {
    '/': linksTo(...Array.from({ length: PAGES }, (_, page) => `/${page}`)),
    '*': ({ url }) => `<title>${url}</title>${TEXT}${LINKS}`,
  });
  const dir = scratchDir(t);
  for (const pages of ['300', '550']) await shoalJson('crawl', site.url(), '--dir', dir, '--max-pages', pages);
  const tables = readdirSync(join(dir, 'shards'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    /\.(sst|blob)$/.test(path),
  );
  t.not(tables.length, 0);
  const expected = await shoal('export', '--dir', dir);
  t.is(expected.stdout.trimEnd().split('\n').length, PAGES + 1);

  const { child, done } = startShoal(['export', '--dir', dir]);
  await once(child.stdout!, 'data');
  child.stdout!.pause();
  const [status] = await shoalJson('crawl', '--dir', dir, '--max-pages', '1000');
  t.is(status.state, 'finished');
  // When a compaction does this is up to RocksDB.
  for (const path of tables) rmSync(join(dir, 'shards', path), { force: true });
  t.is(child.exitCode, null);
  child.stdout!.resume();

  const { code, stdout, stderr } = await done;
  t.is(code, 0, stderr);
  t.true(stdout === expected.stdout);
});
