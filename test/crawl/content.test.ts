import { gzipSync } from 'node:zlib';
import test from 'ava';
import { ANY_LOOPBACK, byUrl, crawler, repeated } from '../support/crawled.js';
import { shoal, shoalJson } from '../support/shoal.js';
import { type Handler, linksTo, startSite } from '../support/site.js';

const typed = (type: string, body: string | Buffer) => ({ headers: { 'content-type': type }, body });
const PNG = typed('image/png', Buffer.from('\x89PNG\r\n\x1a\n'.padEnd(64), 'latin1'));
const pdf = (bytes: number) => '%PDF-1.7\n'.padEnd(bytes);

test('an asset is fetched once, from any host, and beyond --max-depth', async (t) => {
  const cdn = await startSite(
    t,
    { '/lib.js': typed('text/javascript', '1'), '/lost.js': linksTo('/menu') },
    '127.0.0.2',
  );
  const scripts = ['/lib.js', '/lost.js'].map((path) => `<script src="${cdn.url(path)}"></script>`).join('');
  const head = `<link rel="stylesheet" href="/css/s.css">${scripts}<img srcset="/w_1,h_2.png 1x">`;
  const site = await startSite(t, {
    '/': head + linksTo('/a'),
    '/a': `${head}<script src="/deep.js"></script>${linksTo('/b')}`,
    '/css/s.css': typed('text/css', '@import "t.css"; /* url(no.png) */'),
    '/css/t.css': typed('text/css', '@import "s.css"; a{background:URL( "x(1).png" )}'),
    '/deep.js': typed('text/javascript', '1'),
    '*': PNG,
  });
  const images = ['/w_1,h_2.png', '/css/x(1).png'];
  const crawl = crawler(t, site.origin);
  const expected = byUrl({
    FETCHED: ['/', '/a', '/css/s.css', '/css/t.css', '/deep.js', cdn.url('/lib.js'), cdn.url('/lost.js')],
    OUT_OF_SCOPE: images,
    OVER_LIMIT: ['/b'],
  });
  t.deepEqual((await crawl(site.url(), '--max-depth', '1', ...ANY_LOOPBACK)).outcomes, expected);
  t.deepEqual((await crawl('--assets', 'all')).outcomes, { ...expected, ...byUrl({ FETCHED: images }) });
  t.deepEqual(repeated([...site.paths(), ...cdn.paths()]), []);
});

test('an unwanted type stops early and a large body is cut, until --types and --max-size allow them', async (t) => {
  const endless: Handler = (_, response) => void response.writeHead(200).write(`ID3\x03${'\0'.repeat(4096)}`);
  const large = linksTo('/early').padEnd(200_000) + linksTo('/late');
  const site = await startSite(t, {
    '/': linksTo('/radio', '/doc', '/disguised', '/heavy', '/large', '/bomb', '/exact', '/data'),
    '/radio': endless,
    '/doc': typed('application/pdf', pdf(3000)),
    '/disguised': typed('text/html', pdf(3000)),
    '/heavy': { headers: { 'content-type': 'application/pdf', 'content-length': '200000' }, body: pdf(200_000) },
    '/large': { headers: { 'content-length': `${large.length}` }, body: large },
    '/bomb': { headers: { 'content-encoding': 'gzip' }, body: gzipSync('<p>'.padEnd(5_000_000)) },
    '/exact': '<p>'.padEnd(100_000),
    '/data': typed('application/json', '{}'),
    '*': 'page',
  });
  const crawl = crawler(t, site.origin);
  const first = await crawl(site.url(), '--max-size', '100kB');
  const expected = byUrl({
    FETCHED: ['/', '/exact', '/data', '/early'],
    UNWANTED_TYPE: ['/radio', '/doc', '/disguised', '/heavy'],
    TOO_LARGE: ['/large', '/bomb'],
  });
  t.deepEqual(first.outcomes, expected);
  t.like(first.pages, { '/disguised': { type: 'application/pdf' }, '/bomb': { truncated: true, bytes: 100_000 } });

  const second = await crawl('--max-size', '1MB', '--types', 'html,pdf');
  const whole = ['/disguised', '/doc', '/heavy', '/large'];
  t.deepEqual(second.outcomes, { ...expected, ...byUrl({ FETCHED: [...whole, '/late'] }) });
  t.deepEqual(repeated(site.paths()), ['/bomb', ...whole]);
  t.like(await shoal('verify', '--dir', second.dir), { code: 0 });
});

test('pages, show and links print the documented JSON', async (t) => {
  const body = Buffer.from(
    '<meta charset="windows-1251"><title>\xC4\xE0</title><a rel="Next" href="/\xE0?q=\xE0">go\n on</a><a href="http://[x]/">bad</a>',
    'latin1',
  );
  const site = await startSite(t, { '/': linksTo('/x'), '/x': typed('text/html; charset=none', body) });
  const { dir, pages } = await crawler(t, site.origin)(site.url());
  const page = pages['/x'];
  t.like(page, {
    url: site.url('/x'),
    outcome: 'FETCHED',
    reason: null,
    reasonCode: null,
    status: 200,
    type: 'text/html',
    charset: 'windows-1251',
    depth: 1,
    via: site.url(),
    title: 'Да',
    bytes: body.length,
    redirectTo: null,
    duplicateOf: null,
    truncated: false,
    noindex: false,
    inSitemap: false,
    lastmod: null,
  });
  t.is(typeof page.responseMs, 'number');
  t.is(new Date(page.fetchedAt).toISOString(), page.fetchedAt);
  t.like(pages['/'], { depth: 0, via: null, title: null });
  t.like(pages['/%D0%B0?q=%E0'], {
    outcome: 'HTTP_ERROR',
    status: 404,
    reason: 'The server answered 404 Not Found.',
    reasonCode: 'http-status',
  });

  const [shown] = await shoalJson('show', site.url('/x'), '--dir', dir);
  t.like(shown, page);
  t.like(shown.history, [{ status: 200 }]);
  t.is(Object.keys(shown.timings).length, 5);
  t.like(await shoalJson('links', site.url('/x'), '--dir', dir), [
    { from: site.url('/x'), to: site.url('/%D0%B0?q=%E0'), kind: 'anchor', text: 'go on', rel: 'next' },
    { to: 'http://[x]/', invalid: true },
  ]);
});
