import { gzipSync } from 'node:zlib';
import test from 'ava';
import { byUrl, crawler } from '../support/crawled.js';
import { shoalJson } from '../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

const xml = (body: string | Buffer) => ({ headers: { 'content-type': 'application/xml' }, body });
const urlset = (...urls: string[]) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;
const index = (...urls: string[]) =>
  xml(`<sitemapindex>${urls.map((url) => `<sitemap><loc>${url}</loc></sitemap>`).join('')}</sitemapindex>`);

test('the sitemaps that robots.txt names are read in every form, once they are wanted', async (t) => {
  const routes: Routes = { '*': 'page', '/': linksTo('/linked', '/unlisted') };
  const site = await startSite(t, routes);
  Object.assign(routes, {
    '/robots.txt': `Sitemap: ${site.url('/index')}\nSitemap: /gone`,
    '/gone': { status: 404 },
    '/index': index('/index', '/loose', '/packed', '/text', '/feed', '/i1'),
    '/i1': index('/i2'),
    '/i2': index('/i3'),
    '/i3': index('/i4'),
    '/loose': `\n<?xml version="1.0"?><urlset><url><loc> <![CDATA[${site.url('/a?b&c')}]]> </loc></url>
      <url><loc>/linked</loc><lastmod>2024-03-01</lastmod></url></urlset>`,
    '/packed': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(gzipSync(urlset('/b', 'http://away.test/'))) },
    '/text': { headers: { 'content-type': 'text/plain' }, body: site.url('/c') },
    '/feed': xml('<rss><item><link>/linked</link><pubDate>2 Mar 2024 00:00 GMT</pubDate></item></rss>'),
  });
  const crawl = crawler(t, site.origin);
  await crawl(site.url(), '--no-sitemaps');
  t.deepEqual(site.paths(), ['/', '/linked', '/unlisted']);

  const { outcomes, pages } = await crawl('--sitemaps', '--max-pages', '7');
  const sitemaps = ['/index', '/i1', '/i2', '/i3', '/loose', '/packed', '/text', '/feed'];
  const FETCHED = ['/', '/linked', '/unlisted', '/a?b&c', '/b', '/c', ...sitemaps];
  t.deepEqual(outcomes, byUrl({ FETCHED, HTTP_ERROR: ['/gone'], TRAP: ['/i4'], OUT_OF_SCOPE: ['http://away.test/'] }));
  t.like(pages['/linked'], { inSitemap: true, lastmod: '2024-03-02T00:00:00.000Z', via: site.url() });
  t.like(pages['/b'], { inSitemap: true, lastmod: null, depth: 1 });
  t.like(pages['/unlisted'], { inSitemap: false });
  t.false(site.asked.some(({ path }) => path === '/sitemap.xml'));
});

for (const [title, reply] of Object.entries({
  'an error': { status: 503 },
  'a page': linksTo('/never'),
  'a redirect to a login': redirect('/login'),
})) {
  test(`a guess that gets ${title} costs one request, and leaves no trace`, async (t) => {
    const site = await startSite(t, { '/': 'home', '/sitemap.xml': reply });
    const { outcomes, dir } = await crawler(t, site.origin)(site.url(), '--max-pages', '1');
    t.deepEqual(outcomes, { '/': 'FETCHED' });
    t.deepEqual(
      site.asked.map(({ path }) => path),
      ['/robots.txt', '/', '/sitemap.xml'],
    );
    t.like((await shoalJson('status', '--dir', dir))[0], { state: 'finished', fetched: 1, failed: 0 });
  });
}

test('a feed can be a seed, and --sitemap names one more', async (t) => {
  const feed = xml('<feed><entry><link href="/post"/></entry></feed>');
  const site = await startSite(t, { '*': 'page', '/feed': feed, '/map': xml(urlset('/a')) });
  await crawler(t, site.origin)(site.url('/feed'), '--sitemap', site.url('/map'));
  t.deepEqual(site.paths().sort(), ['/a', '/feed', '/map', '/post']);
});

test('--sitemap is read when it is added to a finished crawl whose seed is no page', async (t) => {
  const site = await startSite(t, { '/data': xml('<data/>'), '/a': 'page', '/map': xml(urlset('/a')) });
  const crawl = crawler(t, site.origin);
  await crawl(site.url('/data'));
  await crawl('--sitemap', site.url('/map'));
  t.deepEqual(site.paths(), ['/data', '/map', '/a']);
});

test('a guessed sitemap of 50,000 URLs and 50 MB is read to its end', async (t) => {
  const entry = (at: number) => `<url><loc>/p${at}</loc><note>${'x'.repeat(960)}</note></url>`;
  const body = `<urlset>${Array.from({ length: 50_000 }, (_, at) => entry(at)).join('')}</urlset>`;
  const site = await startSite(t, { '*': 'page', '/sitemap.xml': xml(body) });
  const { outcomes } = await crawler(t, site.origin)(site.url(), '--include', '/p49999');
  t.true(body.length > 50e6);
  t.is(Object.keys(outcomes).length, 50_002);
  t.deepEqual(site.paths(), ['/', '/p49999']);
});
