import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import test, { type ExecutionContext } from 'ava';
import { connect, crawl, open } from '../../../cluster/index.js';
import { MAX_UNREAD } from '../../../shards/hosts/handover.js';
import { all } from '../../support/all.js';
import { scratchDir } from '../../support/scratch.js';
import { shoalJson, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const node = async (...args: string[]) => (await promisify(execFile)(process.execPath, args)).stdout.trim();
const pathOf = ({ url }: { url: string }) => new URL(url).pathname;
const PATHS = Array.from({ length: 150 }, (_, at) => `/p${at}`);
const wideSite = (t: ExecutionContext) => startSite(t, { '/': linksTo(...PATHS), '*': ({ url }) => `<p>${url}` });

function pluginFile(t: ExecutionContext, source: string | Buffer): string {
  const path = join(scratchDir(t), 'plugin.js');
  writeFileSync(path, source);
  return path;
}

test('crawl, open and connect give the same pages', async (t) => {
  const site = await startSite(t, { '/': `<title>Home</title><p>Hello${linksTo('/a#x', '/gone')}`, '/a': '<p>Åsa' });
  const dir = scratchDir(t);
  const pages = await all(crawl({ seeds: site.url(), dir, timeout: 5000, maxSize: 100_000, scope: 'host' }));
  t.deepEqual(pages.map(pathOf), ['/', '/a']);
  t.like(pages[0], { title: 'Home', links: [{ url: site.url('/a#x'), kind: 'anchor', text: '/a#x' }] });
  t.like(pages[1], { text: 'Åsa', body: Buffer.from('<p>Åsa'), depth: 1 });
  t.deepEqual(await all(open(dir)), pages);
  t.deepEqual((await all(open(dir, { outcomes: ['HTTP_ERROR'] }))).map(pathOf), ['/gone']);
  t.deepEqual(await all(crawl({ dir })), []);

  const cluster = await connect({ dir });
  t.deepEqual(await cluster.page(site.url('/a')), pages[1]);
  await cluster.add(site.url('/new'), { retries: 0 });
  await cluster.close();
  t.deepEqual((await all(crawl({ dir, outcomes: ['HTTP_ERROR'] }))).map(pathOf), ['/new']);
});

test('fetching waits for the loop, and break and abort repeat only the page in hand', async (t) => {
  const site = await wideSite(t);
  const dir = scratchDir(t);
  for await (const _ of crawl({ seeds: site.url(), dir })) {
    await until(() => site.paths().length >= MAX_UNREAD);
    await sleep(200);
    t.is(site.paths().length, MAX_UNREAD);
    break;
  }
  const stop = new AbortController();
  const seen: string[] = [];
  const aborted = async () => {
    for await (const page of crawl({ dir, signal: stop.signal })) if (seen.push(pathOf(page)) === 10) stop.abort();
  };
  await t.throwsAsync(aborted, { name: 'AbortError', any: true });
  t.deepEqual(seen, ['/', ...PATHS.slice(0, 9)]);
  t.deepEqual((await all(crawl({ dir }))).map(pathOf), PATHS.slice(8));
});

test('a limit ends the loop after its last page', async (t) => {
  const site = await wideSite(t);
  t.is((await all(crawl({ seeds: site.url(), maxPages: 70 }))).length, 70);
});

test('no page is missed after kill -9', async (t) => {
  const site = await wideSite(t);
  const dir = scratchDir(t);
  const program = `import { crawl } from 'shoal';
    for await (const { url } of crawl({ seeds: '${site.url()}', dir: ${JSON.stringify(dir)} }))
      if (url.endsWith('/p100')) process.kill(process.pid, 'SIGKILL');`;
  const [, signal] = await once(spawn(process.execPath, ['--input-type=module', '-e', program]), 'close');
  t.is(signal, 'SIGKILL');
  const again = (await all(crawl({ dir, delay: 0 }))).map(pathOf);
  t.deepEqual(again.slice(again.indexOf('/p100')), PATHS.slice(100));
  t.false(again.includes('/'));
});

test('wrong options and plugins are refused before anything is made or fetched', async (t) => {
  const site = await startSite(t, {});
  const dir = join(scratchDir(t), 'crawl');
  const plugin = (source: string) => ({ plugin: pluginFile(t, source) });
  for (const [options, message] of [
    [{ maxPage: 3 }, /Did you mean "?maxPages/],
    [{ maxPages: 0 }, /^maxPages: 0 is too little/],
    [{ delay: 'soon' }, /^delay:/],
    [{ maxDepth: [1, 2] }, /one value/],
    [{ plugin: 3 }, /its path/],
    [{ plugin: { extrct() {} } }, /Did you mean "?extract/],
    [{ admit: true }, /must be a function/],
    [{ plugin: 'a.js', admit: () => true }, /not both/],
    [{ outcomes: ['OK'] }, /one or more of/],
    [{ plugin: join(dir, 'absent.js') }, /absent\.js/],
    [plugin('export const admit = (;'), /cannot be loaded/],
    [plugin("import './other.js'"), /plugin\.js, line 1: Could not resolve "\.\/other\.js"\. Correct/],
    [plugin('exports.extrct = () => 1'), /Did you mean "?extract/],
    [plugin("import './fast.node'"), /native add-on cannot be bundled/],
    [plugin('const admit = () => true'), /has no hook/],
    [plugin('export const extrct = () => 1'), /Did you mean "?extract/],
    [plugin('export function* extract() {}'), /no generator/],
  ] as const) {
    await t.throwsAsync(all(crawl({ seeds: site.url(), dir, ...(options as object) })), { message });
  }
  t.false(existsSync(dir));
  t.deepEqual(site.asked, []);
});

test('hooks admit, order and extract, and one that fails costs one page', async (t) => {
  const first = ['/low', '/no', '/admit', '/priority', '/extract', '/huge', '/high'];
  const site = await startSite(t, { '/': linksTo(...first), '/extract': linksTo('/beyond'), '*': '<h1>Hi</h1>' });
  const source = `const at = (url, path) => { if (url.pathname === path) throw new Error('oops'); };
    export const admit = (url) => (at(url, '/admit'), url.pathname !== '/no');
    export const priority = (url) => (at(url, '/priority'), { '/high': 0.5, '/low': -3 }[url.pathname]);
    export function extract(page) {
      at(new URL(page.url), '/extract');
      return page.url.endsWith('/huge') ? 'x'.repeat(1e5) : { h1: page.select('h1'), chars: page.source.length };
    }`;
  const plugin = pluginFile(t, Buffer.from(`\ufeff${source.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const dir = scratchDir(t);
  const outcomes = ['FETCHED', 'CRASHED', 'OUT_OF_SCOPE'] as const;
  const pages = await all(crawl({ seeds: site.url(), dir, plugin, outcomes }));
  t.deepEqual(site.paths(), ['/', '/high', '/extract', '/huge', '/beyond', '/low']);
  const data = { h1: 'Hi', chars: 11 };
  t.like(Object.fromEntries(pages.map((page) => [pathOf(page), page])), {
    '/high': { outcome: 'FETCHED', data },
    '/no': { outcome: 'OUT_OF_SCOPE' },
    '/admit': { outcome: 'CRASHED', reason: "The plugin's admit hook failed on it: oops." },
    '/priority': { outcome: 'CRASHED', reason: "The plugin's priority hook failed on it: oops." },
    '/extract': { outcome: 'CRASHED', reason: "The plugin's extract hook failed on it: oops." },
    '/huge': { outcome: 'CRASHED', data: undefined },
  });
  t.like(await shoalJson('show', site.url('/high'), '--dir', dir), [{ data }]);
  t.like(await shoalJson('export', '--include', '/high', '--dir', dir), [{ data }]);
});

test('the examples run', async (t) => {
  const product = '<title>Kettle</title><h1>Kettle</h1><p class=price>€20';
  const site = await startSite(t, { '/': linksTo('/cart', '/product/1'), '/product/1': product });
  const dir = scratchDir(t);
  const url = site.url('/product/1');
  t.deepEqual(JSON.parse(await node('examples/prices.js', site.url(), dir)), { url, name: 'Kettle', price: '€20' });
  t.false(site.paths().includes('/cart'));
  t.is(await node('examples/search.js', dir, 'kettle'), `finished: 2 fetched, 0 queued\n${url}`);
  t.deepEqual(JSON.parse(await node('examples/titles.js', url)), { url, title: 'Kettle', links: 0 });
});
