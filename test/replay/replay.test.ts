// Each site is seen live, crawled, exported and stopped, and must then look the same in ReplayWeb.page.
// `make test-replay` sets REPLAY_FULL, which takes a real manual and larger galleries.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { type Browser, chromium } from 'playwright-core';
import { findBrowser } from '../../src/net/render/find-browser.js';
import { warcsIn } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, until } from '../support/shoal.js';
import { type Handler, linksTo, type Routes, redirect, startSite } from '../support/site.js';
import { HAS_VIEWER, openViewer, seeLive } from './viewer.js';

process.env.CHROMIUM_NO_SANDBOX = '1';
const IS_FULL = Boolean(process.env.REPLAY_FULL);
const executablePath = findBrowser();
const canRun = HAS_VIEWER && executablePath !== undefined;
if (!canRun) console.warn('The tests of replay need Chromium and ReplayWeb.page. `make test-tools` installs them.');
const replayTest = canRun ? test.serial : test.serial.skip;
const fullTest = IS_FULL ? test.serial : test.serial.skip;

let browser: Browser;
test.before(async () => {
  if (canRun) browser = await chromium.launch({ executablePath });
});
test.after.always(() => browser?.close());

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

/** As a web server sends a file: gzipped, with an ETag, and with a bare 304 where that matches. */
function file(extension: string, body: string | Buffer): Handler {
  const etag = `"${createHash('sha1').update(body).digest('hex')}"`;
  const headers = { etag, 'content-type': TYPES[extension] ?? 'text/plain', 'content-encoding': 'gzip' };
  return (request, response) =>
    request.headers['if-none-match'] === etag
      ? void response.writeHead(304, { etag }).end()
      : { headers, body: gzipSync(body) };
}

const picture = (width: number) =>
  file('.svg', `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="1"/>`);
const images = (paths: string[]) => paths.map((path) => `<img src="${path}">`).join('');

/** A site, and the steps from its crawl to its replay. */
async function archived(t: ExecutionContext, routes: Routes) {
  let stop = () => {};
  const teardown = (close: () => void) => {
    stop = close;
    t.teardown(close);
  };
  const site = await startSite({ teardown } as ExecutionContext, routes);
  const dir = scratchDir(t);
  const run = async (...args: string[]) => {
    const { code, stdout, stderr } = await shoal(...args, '--dir', dir);
    t.is(code, 0, stderr);
    return stdout;
  };
  return {
    site,
    dir,
    run,
    /** The viewer does not tell the captures of one second apart. */
    async recrawl() {
      const second = Math.floor(Date.now() / 1000);
      await until(() => Date.now() >= (second + 1) * 1000);
      await run('recrawl', '--all');
    },
    crawl: (path: string, ...flags: string[]) =>
      run('crawl', site.url(path), '--preset', 'archive', '--no-outside-assets', '--min-free', '1MB', ...flags),
    /** Gives what was seen live, and the viewer. */
    async compare(paths: string[]) {
      const live = await seeLive(t, browser, paths.map(site.url));
      const wacz = join(scratchDir(t), 'site.wacz');
      await run('export', '--out', wacz);
      stop();
      await t.throwsAsync(fetch(site.url()));
      const see = await openViewer(t, browser, wacz);
      for (const [at, path] of paths.entries()) t.deepEqual(await see(site.url(path)), live[at], path);
      t.log(`${live.length} pages, ${live.flatMap(({ pictures }) => pictures.filter(Boolean)).length} loaded pictures`);
      return { live, see };
    },
  };
}

replayTest('pages that recrawls found unchanged replay, and so do their earlier versions', async (t) => {
  const page = (words: string) => file('.html', `<link rel=stylesheet href=/a.css><p>${words}</p><img src=p.svg>`);
  const routes: Routes = {
    '/': file('.html', linksTo('/a/', '/b/', '/news', '/moved')),
    '/a.css': file('.css', 'body { font-family: monospace }'),
    '/a/': page('Twin café'),
    '/b/': page('Twin café'),
    '/news': page('Old'),
    '/moved': redirect('/b/'),
    '/p.svg': picture(1),
    '/a/p.svg': picture(2),
    '/b/p.svg': picture(3),
  };
  const { site, crawl, recrawl, compare } = await archived(t, routes);
  await crawl('/');
  const between = new Date().toISOString().replace(/\D/g, '');
  await recrawl();
  routes['/news'] = page('New');
  await recrawl();
  const { live, see } = await compare(['/b/', '/a/', '/moved', '/news']);
  t.deepEqual(live[0], { text: 'Twin café', pictures: [3], font: 'monospace' });
  t.like(await see(site.url('/news'), between), { text: 'Old', pictures: [1] });
});

/**
 * The pages show the pictures `perPage` at a time, and those that are `tried` are compared. A viewer keeps each block of
 * the index that it has read, so the pages sort into the first block, and the hardest pictures must come first.
 */
async function gallery(t: ExecutionContext, paths: string[], perPage: number, tried: (page: number) => boolean) {
  const pages = Array.from({ length: paths.length / perPage }, (_, at) => `/-/${at}`);
  const routes: Routes = { '/': linksTo(...pages) };
  for (const [at, path] of paths.entries()) routes[path] = picture(at + 1);
  for (const [at, path] of pages.entries()) routes[path] = images(paths.slice(at * perPage, (at + 1) * perPage));
  const { crawl, compare } = await archived(t, routes);
  await crawl('/');
  const { live } = await compare(pages.filter((_, at) => tried(at)));
  t.true(live.every(({ pictures }) => pictures.length === perPage && !pictures.includes(0)));
}

replayTest('pictures with percent-encoded URLs are found in an index of several blocks', async (t) => {
  const spellings = [
    (n: number) => `/%7Eann/${n}.svg`,
    (n: number) => `/_next/image?url=%2Fphotos%2F${n}.jpg&w=640`,
    (n: number) => `/Caf%C3%A9%20pics/${n}%2C.svg`,
  ];
  const paths = spellings.flatMap((spell) => Array.from({ length: 500 }, (_, n) => spell(499 - n)));
  await gallery(t, paths, IS_FULL ? 150 : 15, (page) => IS_FULL || page === 0);
});

replayTest('a rendered app replays with what it fetched and posted, on each route', async (t) => {
  const script = `
    const get = (url, init) => fetch(url, init).then((response) => response.text());
    const post = (body, headers) => get('/api/ask', { method: 'POST', body, headers });
    const view = location.hash.slice(2) || 'home';
    const form = new FormData();
    form.set('part', view);
    Promise.all([
      get('/api/old/' + view),
      post(JSON.stringify({ query: '{ fares(to: "é") }', variables: { view, ids: [1, 2] } }), { 'content-type': 'application/json' }),
      post(new URLSearchParams({ field: view + ' & more' })),
      post(form),
    ]).then((texts) => {
      main.innerHTML = texts.join('<p>') + '<img src="/' + view + '.svg"><a href="#/fares">Fares</a> <a href="#/zones">Zones</a>';
    }).finally(() => main.removeAttribute('data-busy'));`;
  const routes: Routes = {
    '/': file('.html', '<!doctype html><main id=main data-busy></main><script src=/app.js></script>'),
    '/app.js': file('.js', script),
    '/api/ask': async (request) => {
      const sent = Buffer.concat(await request.toArray()).toString();
      const body = `${/variables|field|part/.exec(sent)} of ${/home|fares|zones/.exec(sent)}`;
      return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    },
  };
  for (const [at, view] of ['home', 'fares', 'zones'].entries()) {
    routes[`/api/old/${view}`] = redirect(`/api/${view}`);
    routes[`/api/${view}`] = file('.txt', `All about ${view}`);
    routes[`/${view}.svg`] = picture(at + 1);
  }
  const { site, dir, crawl, recrawl, run, compare } = await archived(t, routes);
  await crawl('/', '--render', 'auto', '--allow-post', '/api/ask');
  if (IS_FULL) await recrawl();
  const { live } = await compare(IS_FULL ? ['/', '/#/fares', '/#/zones'] : ['/', '/#/fares']);
  t.regex(live[1]!.text, /All about fares.*variables of fares.*field of fares.*part of fares/s);
  t.deepEqual(live[1]!.pictures, [2]);

  const index = await run('export', '--format', 'cdxj', '--exclude', '/api/zones');
  t.regex(index, /\)\/api\/fares \d{14} /);
  t.regex(index, /\)\/api\/ask\?__wb_method=post&part=fares \d{14} .*"method":"POST","requestBody":"part=fares"/);
  t.notRegex(index, /\/api\/zones|robots/);

  const headers = gunzipSync(readFileSync(warcsIn(dir)[0]!))
    .toString('latin1')
    .split('WARC/1.1\r\n');
  const shell = headers.find((text) => text.includes('Type: response') && text.includes(`URI: ${site.url()}\r`));
  const sources = headers
    .filter((text) => text.includes('Type: conversion'))
    .map((text) => /Refers-To: (.*)/.exec(text)?.[1]);
  t.deepEqual([...new Set(sources)], [/Record-ID: (.*)/.exec(shell!)![1]]);
});

fullTest('30,000 pictures that differ only in their query are told apart', async (t) => {
  const paths = Array.from({ length: 30_000 }, (_, n) => `/image?url=%2F${99_999 - n}.jpg`);
  await gallery(t, paths, 60, (page) => page % 250 === 0);
});

for (const [name, folder] of [
  ['PostgreSQL', '/usr/share/doc/postgresql-doc-15/html'],
  ['Python', '/usr/share/doc/python3.11/html'],
] as const) {
  fullTest(`50 pages of the ${name} manual replay after two recrawls`, async (t) => {
    const { site, crawl, recrawl, compare } = await archived(t, {
      '*': (request, response) => {
        const path = join(folder, new URL(request.url!, 'http://host').pathname);
        if (!existsSync(path) || !statSync(path).isFile()) return { status: 404 };
        return file(extname(path), readFileSync(path))(request, response);
      },
    });
    await crawl('/index.html');
    await recrawl();
    await recrawl();
    const confirmed = new Set(site.asked.filter(({ headers }) => headers['if-none-match']).map(({ path }) => path));
    const pages = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((path) => `/${path}`)
      .filter((path) => path.endsWith('.html') && confirmed.has(path))
      .sort();
    await compare(Array.from({ length: 50 }, (_, at) => pages[Math.floor((at * pages.length) / 50)]!));
  });
}
