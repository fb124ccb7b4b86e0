import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { markdownPath } from '../../../cluster/answers/export/file-name.js';
import { crawler, warcsIn } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../support/site.js';

const pathsOf = (rows: any[], column = 'url') => rows.map((row) => new URL(row[column]).pathname).sort();

test('a folder follows its site through a recrawl', async (t) => {
  const routes: Routes = {
    '/': `<p>Home</p>${linksTo('/old', '/dead', '/same', '/price', '/down')}`,
    '/old': '<p>Moving soon</p>',
    '/dead': '<p>Closing soon</p>',
    '/same': '<script>token = 1</script><p>Same</p>',
    '/price': '<p>Nine euros</p>',
    '/down': '<p>Fragile</p>',
  };
  const [site, other] = await Promise.all([startSite(t, routes), startSite(t, { '/': '<p>Other</p>' })]);
  const [{ dir }, second] = await Promise.all([site, other].map((each) => crawler(t, each.origin)(each.url())));
  const out = scratchDir(t);
  const fileOf = (path: string) => join(out, markdownPath(site.url(path)));
  const markdown = ['export', '--format', 'markdown', '--out', out];
  const refresh = async (...flags: string[]) => (await shoalJson(...markdown, '--dir', dir, ...flags))[0];
  const [first] = await Promise.all([refresh(), shoal(...markdown, '--dir', second!.dir, '--prune')]);
  t.deepEqual(first, { out, written: 6, kept: 0, removed: 0 });
  writeFileSync(fileOf('/mine'), readFileSync(fileOf('/dead')));
  const { ino, mtimeMs } = statSync(fileOf('/same'));

  const since = new Date().toISOString();
  Object.assign(routes, {
    '/old': redirect('/new', 301),
    '/new': '<p>Moved in</p>',
    '/dead': { status: 404 },
    '/same': '<script>token = 2</script><p>Same</p>',
    '/price': `<p>Ten euros</p>${linksTo('/')}`,
    '/down': { status: 403 },
  });
  await shoal('recrawl', '--all', '--dir', dir);
  const news = (...flags: string[]) => shoalJson('export', '--dir', dir, '--since', since, ...flags);
  const [pages, links, issues] = await Promise.all(['pages', 'links', 'issues'].map((table) => news('--table', table)));
  t.deepEqual(pathsOf(pages!), ['/new', '/price']);
  t.true(pages!.some(({ url, inlinks }) => url === site.url('/price') && inlinks === 1));
  t.deepEqual(pathsOf(links!, 'from'), ['/price']);
  t.deepEqual([...new Set(pathsOf(issues!))], ['/new', '/price']);

  t.like(await refresh(), { written: 2, kept: 5, removed: 0 });
  t.like(statSync(fileOf('/same')), { ino, mtimeMs });
  t.like(await refresh('--prune', '--exclude', '/dead', '--outcome', 'fetched'), { written: 0, kept: 5, removed: 1 });
  t.deepEqual([existsSync(fileOf('/old')), existsSync(fileOf('/dead'))], [false, true]);
  t.like(await refresh('--prune', '--since', 'now'), { written: 0, kept: 5, removed: 1 });

  const files = () => readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  const urls = [...['/', '/new', '/same', '/price', '/down', '/mine'].map((path) => site.url(path)), other.url()];
  t.deepEqual(files().sort(), urls.map(markdownPath).sort());
  for (const warc of warcsIn(dir)) writeFileSync(warc, Buffer.alloc(statSync(warc).size));
  t.like(await refresh('--prune'), { written: 0, kept: 5, removed: 0 });
  renameSync(join(dir, 'shards'), join(dir, 'away'));
  await shoal(...markdown, '--dir', dir, '--prune');
  t.is(files().length, urls.length);
});

test('--canonical-only leaves a page out only where another stands for it', async (t) => {
  const naming = (href: string) => `<link rel="canonical" href="${href}"><p>Names ${href}</p>`;
  const named = { '/a': '/a#top', '/copy': '/a', '/far': '/hop', '/lost': '/404', '/x': '/y', '/y': '/x', '/z': '/x' };
  const site = await startSite(t, {
    '/': linksTo(...Object.keys(named)),
    '/hop': redirect('/a'),
    ...Object.fromEntries(Object.entries(named).map(([path, href]) => [path, naming(href)])),
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const rows = await shoalJson('export', '--dir', dir, '--canonical-only', '--outcome', 'fetched');
  t.deepEqual(pathsOf(rows), ['/', '/a', '/lost', '/x', '/y']);
});

test('--prune needs a folder', async (t) => {
  const { code, stderr } = await shoal('export', '--format', 'markdown', '--prune');
  t.is(code, 2);
  t.regex(stderr, /--prune goes only with --format markdown --out FOLDER/);
});
