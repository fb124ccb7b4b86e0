// Loopback hosts get no rest by default, so work that only waits is never seen there. `TEST_DELAY` gives the other
// suites a delay; these are the cases that every run keeps.
import test from 'ava';
import { crawler } from '../support/crawled.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

const sitemap = '<urlset><url><loc>/listed</loc></url></urlset>';

for (const [title, routes, flags, paths] of [
  ['a guess at a sitemap', { '/sitemap.xml': sitemap }, [], ['/listed']],
  [
    'a guess that is redirected',
    { '/sitemap.xml': redirect('/map.xml'), '/map.xml': sitemap },
    [],
    ['/map.xml', '/listed'],
  ],
  ['a guess at the limit on pages', { '/sitemap.xml': sitemap }, ['--max-pages', '1'], []],
  ['a sitemap that robots.txt names', { '/robots.txt': 'Sitemap: /map', '/map': sitemap }, [], ['/map', '/listed']],
  [
    'an asset at the limit on pages',
    { '/': `<script src=/a.js></script>${linksTo('/b')}` },
    ['--max-pages', '1'],
    ['/a.js'],
  ],
] as [string, Routes, string[], string[]][]) {
  test(`a crawl waits out the delay for ${title}, and ends as one without a delay does`, async (t) => {
    const [quick, slow] = await Promise.all(
      ['0', '400ms'].map(async (delay) => {
        const site = await startSite(t, { '/': 'home', '/listed': 'page', ...routes });
        const { outcomes } = await crawler(t, site.origin)(site.url(), '--delay', delay, ...flags);
        t.deepEqual(site.paths(), ['/', ...paths]);
        return { outcomes, asked: site.asked.map(({ path }) => path) };
      }),
    );
    t.deepEqual(slow, quick);
  });
}
