import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { findBrowser } from '../../../src/net/render/find-browser.js';
import { ANY_LOOPBACK, crawler, warcsIn } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { redirect, startSite } from '../../support/site.js';

process.env.CHROMIUM_NO_SANDBOX = '1';
const inBrowser = findBrowser() === undefined ? test.serial.skip : test.serial;

const app = (body: string, script: string) =>
  `<!doctype html><p>This sentence keeps the page from being blank.</p>${body}<script>${script}</script>`;
const OPEN = { headers: { 'access-control-allow-origin': '*' }, body: 'data' };

/** A list that gets 20 items at a time, up to `most`, whenever `more` is called. */
const list = (most: number, rest: string, script = '') =>
  app(
    `<ul id=items></ul>${rest}`,
    `async function more() {
      if (items.children.length >= ${most}) return;
      await fetch('/api?' + items.children.length);
      items.insertAdjacentHTML('beforeend', '<li style=height:150px>Item</li>'.repeat(20));
      document.title = items.children.length;
      if (items.children.length >= ${most}) document.querySelector('button')?.remove();
    }
    more().then(() => { ${script} });`,
  );

inBrowser('pages are clicked and scrolled while that brings more, and no further than the limit', async (t) => {
  const button = '<button onclick=more()>More</button>';
  const sentinel = '<div id=end>.</div><footer style=height:2000px></footer>';
  const observe = 'new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && more()).observe(end)';
  const routes = {
    '/button': list(60, button),
    '/scroll': list(60, sentinel, observe),
    '/idle-button': list(60, '<button>More</button>'),
    '/endless-button': list(Infinity, button),
    '/endless-scroll': list(Infinity, sentinel, observe),
  };
  const site = await startSite(t, { ...routes, '*': OPEN });
  const seeds = Object.keys(routes).map((path) => site.url(path));
  const flags = ['--render', 'always', '--click', 'button', '--max-scrolls', '4'];
  const { pages, stdout } = await crawler(t, site.origin)(...seeds, ...flags);
  t.like(pages, {
    '/button': { title: '60', reason: null },
    '/scroll': { title: '60', reason: null },
    '/idle-button': { title: '20', reason: null },
    '/endless-button': { title: '100', outcome: 'FETCHED', reasonCode: 'click-limit' },
    '/endless-scroll': { outcome: 'FETCHED', reasonCode: 'scroll-limit' },
  });
  t.true(Number(pages['/endless-scroll'].title) >= 100);
  t.regex(stdout, /--max-scrolls\s+4/);
});

inBrowser("a script's headers and cookies reach its site alone, and only a named POST is sent", async (t) => {
  const other = await startSite(t, { '*': OPEN }, '127.0.0.2');
  const site = await startSite(t, {
    '/': {
      headers: { 'set-cookie': 'server=1' },
      body: app(
        '',
        `document.cookie = 'script=2';
        const ask = (url, key, init) => fetch(url, { headers: { 'x-api-key': key }, ...init }).then((r) => r.text(), () => 'failed');
        const post = (url, body) => ask(url, 'k', { method: 'POST', body });
        Promise.all([ask('/key', 'key-one'), ask('/key', 'key-two'), ask('/away', 'k'), ask('${other.url('/direct')}', 'k'),
          post('/query', 'first-body'), post('/query', 'second'), post('/write', 'a'), post('/query/moved', 'a'), ask('/query', 'k', { method: 'DELETE' }),
        ]).then((all) => setTimeout(() => { document.title = all.join('|'); document.body.append(document.createElement('main')); }, 1200));`,
      ),
    },
    '/key': ({ headers }) => `${headers['x-api-key']} ${headers.cookie}`.toUpperCase(),
    '/away': redirect(other.url('/led')),
    '/query': async (request) => (await text(request)).toUpperCase(),
    '/query/moved': redirect('/erase', 307),
  });
  const flags = ['--render', 'always', '--allow-post', '/query', '--wait-for', 'main', ...ANY_LOOPBACK];
  const { pages, stdout, dir } = await crawler(t, site.origin)(site.url(), ...flags);
  t.is(
    pages['/'].title,
    'KEY-ONE SERVER=1; SCRIPT=2|KEY-TWO SERVER=1; SCRIPT=2|data|data|FIRST-BODY|SECOND|failed|failed|failed',
  );
  t.deepEqual(other.paths().sort(), ['/direct', '/led']);
  t.false(other.asked.some(({ headers }) => headers['x-api-key'] ?? headers.cookie));
  t.false(site.paths().some((path) => path === '/write' || path === '/erase'));
  for (const said of [pages['/'].reason, stdout]) t.regex(said, /\/erase,\s+\S+\/write\s.*--allow-post.*DELETE/s);
  const archived = warcsIn(dir).map((file) => gunzipSync(readFileSync(file)).toString());
  t.regex(archived.join(), /\r\n\r\nfirst-body\r\n/);
  t.notRegex(archived.join(), /x-api-key: /);
});

inBrowser('routes are pages that share one shell, and shadow roots are read', async (t) => {
  const shell = `<!doctype html><main><a href="#/fares">What the tickets of all our lines cost</a></main><div id=view></div><script>
    const views = {
      '': '<a href="#/">Home</a>',
      '#/fares': '<h1>Fares</h1><a href="#!zones">Zones</a> <a href="#/fares#top">Top</a>',
      '#!zones': '<div id=card><b slot=name>Harbour</b><i slot=none>Unshown</i></div>',
    };
    view.innerHTML = views[location.hash];
    document.title = 'At ' + location.hash;
    if (window.card) card.attachShadow({ mode: 'open' }).innerHTML = '<style>p {}</style><p>Zone <slot name=name></slot> <a href=/map>map</a></p>';
    </script>`;
  const site = await startSite(t, { '/': shell, '/map': '<a href="/#/unrendered">Back</a>' });
  const crawl = crawler(t, site.origin);
  t.deepEqual((await crawl(site.url())).outcomes, { '/': 'FETCHED' });
  const { pages, dir } = await crawl('--render', 'auto');
  t.deepEqual(Object.keys(pages).sort(), ['/', '/#!zones', '/#/fares', '/map']);
  t.like(pages['/#/fares'], { outcome: 'FETCHED', title: 'At #/fares', depth: 1 });
  t.deepEqual(site.paths(), ['/', '/map']);

  const run = async (...args: string[]) => {
    const { code, stdout, stderr } = await shoal(...args, '--dir', dir);
    t.is(code, 0, stdout + stderr);
    return stdout;
  };
  t.regex(
    await run('cat', site.url('/#!zones'), '--format', 'dom'),
    /<div id="card"><p>Zone <b slot="name">Harbour<\/b> <a href="\/map">map<\/a><\/p><\/div>/,
  );
  t.is(await run('cat', site.url('/#/unrendered')), shell);
  t.like(await shoalJson('backlinks', site.url('/#!zones'), '--dir', dir), [{ from: site.url('/#/fares') }]);
  t.like(await shoalJson('pages', '--include', 're:^http.*#/', '--dir', dir), [{ url: site.url('/#/fares') }]);
  t.notRegex(await run('export', '--format', 'cdxj'), /#/);
  await run('export', '--out', join(scratchDir(t), 'app.wacz'));
  await run('check');
  await run('recrawl', '--all');
  await run('verify');
});

inBrowser('a seed keeps its route, and with credentials no route, script or button logs out', async (t) => {
  const body = '<a href="#/logout">Out</a><button onclick="fetch(`/posts/7/delete`)">More</button>';
  const shell = app(body, `document.title = 'At ' + location.hash; fetch('/logout'); fetch('/data')`);
  const site = await startSite(t, { '/': shell, '*': OPEN });
  const crawl = crawler(t, site.origin);
  await t.throwsAsync(crawl(site.url(), '--click', 'button'), { message: /with 2: .*--click .* --render/s });
  t.like((await crawl(site.url('/#/guide'), '--header', 'X-Key: k')).pages, {
    '/': { outcome: 'FETCHED' },
    '/#/guide': { outcome: 'OUT_OF_SCOPE', reasonCode: 'seed-route' },
  });
  const { pages } = await crawl(site.url('/#/guide'), '--render', 'always', '--click', 'button');
  t.like(pages, { '/#/guide': { title: 'At #/guide', depth: 0 }, '/#/logout': { reasonCode: 'logout-link' } });
  t.regex(pages['/#/guide'].reason, /\/logout .*--follow-logout.*\/posts\/7\/delete/);
  t.deepEqual([...new Set(site.paths())], ['/', '/data']);
});
