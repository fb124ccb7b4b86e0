import test from 'ava';
import { scratchDir } from '../support/scratch.js';
import { outcomes, shoal, shoalJson } from '../support/shoal.js';
import { linksTo, redirect, startSite } from '../support/site.js';

test('--outside-links asks once for each link out of a finished crawl, and follows only redirects', async (t) => {
  const other = await startSite(
    t,
    {
      '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
      '/': `<script src="/app.js"></script>${linksTo('/further')}`,
      '/moved': redirect('/dead'),
      '/shy': 'Shy',
      '/empty': (_, response) => void response.end(),
      '/further': 'Further',
    },
    '127.0.0.2',
  );
  const out = linksTo(...['/', '/moved', '/empty', '/private', '/skipped'].map(other.url));
  const site = await startSite(t, {
    '/': `${out}${linksTo('/a')}`,
    '/a': `${out}<a rel="nofollow" href="${other.url('/shy')}">Shy</a>`,
    '/sitemap.xml': {
      headers: { 'content-type': 'application/xml' },
      body: `<urlset><url><loc>${other.url('/listed')}</loc></url></urlset>`,
    },
  });
  const dir = scratchDir(t);
  const crawl = (...flags: string[]) => shoalJson('crawl', '--dir', dir, ...flags);
  await crawl(site.url(), '--allow-net', '127.0.0.2', '--exclude', '/skipped', '--max-pages', '2', '--max-depth', '1');
  t.deepEqual(other.asked, []);

  const [status] = await crawl('--outside-links');
  t.like(status, { state: 'finished', pages: 2 });
  t.deepEqual(site.paths(), ['/', '/a']);
  t.deepEqual(other.asked.map(({ path }) => path).sort(), ['/', '/dead', '/empty', '/moved', '/robots.txt', '/shy']);
  t.like(await outcomes(dir, other.origin), {
    '/': 'UNWANTED_TYPE',
    '/empty': 'UNWANTED_TYPE',
    '/dead': 'HTTP_ERROR',
    '/private': 'ROBOTS_DISALLOWED',
    '/listed': 'OUT_OF_SCOPE',
  });
  t.regex((await shoal('show', other.url(), '--dir', dir)).stdout, /only checked/);

  await crawl('--scope', 'web', '--delay', '0', '--max-pages', 'none', '--max-depth', 'none');
  t.like(await outcomes(dir, other.origin), { '/': 'FETCHED', '/further': 'FETCHED' });
});
