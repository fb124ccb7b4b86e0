import { gzipSync } from 'node:zlib';
import test from 'ava';
import { crawl, open } from '../../../cluster/index.js';
import { jsonLinks } from '../../../src/content/body/json-links.js';
import { compileJsonPath } from '../../../src/text/json-path.js';
import { all } from '../../support/all.js';
import { scratchDir } from '../../support/scratch.js';
import { type Reply, startSite } from '../../support/site.js';

const typed = (body: string | Buffer, type = 'application/json', headers = {}): Reply => ({
  headers: { 'content-type': type, ...headers },
  body,
});
const json = (value: unknown) => typed(JSON.stringify(value));

test('only strings are links, and there is a limit to them', (t) => {
  const read = (text: string, type = 'application/json') => jsonLinks(text, type, [compileJsonPath('$.u')]);
  const hrefs = (text: string, type?: string) => read(text, type).links.map(({ href }) => href);
  t.deepEqual(hrefs('{"u":[" /a ",null,2,"",{"u":"/b"},"/\\ud800"]}'), ['/a', '/\ufffd']);
  t.deepEqual(hrefs('{"u":"/a"}\r\n\n{"u":"/b"}\n', 'application/x-ndjson'), ['/a', '/b']);
  t.deepEqual(hrefs(''), []);
  t.is(read(JSON.stringify({ u: ['x'.repeat(20_000), ...Array(50_002).fill('/a')] })).dropped, 3);
});

test('values in JSON are followed as links are, however the document is sent', async (t) => {
  const outside = await startSite(t, {}, '127.0.0.2');
  const items = ['bom', 'utf16', 'packed', 'cut', '/secret', outside.url(), 'http://['];
  const site = await startSite(t, {
    '/robots.txt': typed('User-agent: *\nDisallow: /secret', 'text/plain'),
    '/api/': json({ items: items.map((url) => ({ url })), other: '/never' }),
    '/api/bom': typed('\ufeff{"next":"/a"}', 'application/hal+json'),
    '/api/utf16': typed(Buffer.from('\ufeff{"next":"/b"}', 'utf16le')),
    '/api/packed': typed(gzipSync('{"next":"/c"}'), 'application/json', { 'content-encoding': 'gzip' }),
    '/api/cut': typed('{"next":"/never","items":[{'),
    '/c': json({ next: '/deep' }),
    '*': '<p>Hi',
  });
  const dir = scratchDir(t);
  const followJson = ['$.next', '$.items[*].url'];
  const pages = await all(crawl({ seeds: site.url('/api/'), dir, followJson, scope: 'host', maxDepth: 2 }));
  t.deepEqual(site.paths(), ['/api/', '/api/bom', '/api/utf16', '/api/packed', '/api/cut', '/a', '/b', '/c']);
  t.deepEqual(outside.asked, []);
  t.like(pages[0]?.links[0], { url: site.url('/api/bom'), kind: 'link', rel: 'json' });
  t.like(pages[4], { outcome: 'FETCHED', reasonCode: 'bad-json' });
  const refused = await all(open(dir, { outcomes: ['ROBOTS_DISALLOWED', 'OUT_OF_SCOPE', 'OVER_LIMIT'] }));
  t.deepEqual(refused.map(({ reasonCode }) => reasonCode).sort(), ['max-depth', 'robots-rule', 'scope']);
});

test('a chain of named links that never ends is cut at the budget for deep URLs', async (t) => {
  let asked = 0;
  const site = await startSite(t, {
    '*': ({ url }) => (url?.startsWith('/api') ? json({ next: `?page=${++asked}` }) : { status: 404 }),
  });
  const [cut] = await all(crawl({ seeds: site.url('/api'), followJson: '$.next', trapBudget: 1, outcomes: ['TRAP'] }));
  t.like(cut, { reasonCode: 'trap-budget', depth: 201 });
});

test('a finished crawl that is given a path reads its JSON again, once, and takes no chain of cursors for a trap', async (t) => {
  const site = await startSite(t, {
    '/': '<a href="/api?page=1">API</a>',
    '*': ({ url = '', headers }) => {
      const page = Number(/page=(\d+)/.exec(url)?.[1]);
      if (Number.isNaN(page)) return { status: 404 };
      if (headers['if-none-match']) return { status: 304 };
      const next = page < 130 ? `?page=${page + 1}&sort=name&year=2024&pageToken=abc${page}def123` : null;
      return typed(JSON.stringify({ next }), 'application/json', { etag: '"1"' });
    },
  });
  const dir = scratchDir(t);
  await all(crawl({ seeds: site.url(), dir }));
  t.is((await all(crawl({ dir, followJson: '$.next', trapBudget: 1 }))).length, 130);
  await all(crawl({ dir, retries: 1, maxDepth: 500 }));
  t.is(site.paths().length, 132);
});
