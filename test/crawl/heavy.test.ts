import test from 'ava';
import { crawler, repeated } from '../support/crawled.js';
import { linksTo, startSite } from '../support/site.js';

// More than one step takes.
const LINKS = 1500;
const under = (folder: string) => Array.from({ length: LINKS }, (_, at) => `${folder}${at}`);

test('a heavy page’s links keep their order, though those before them are fetched at once', async (t) => {
  const site = await startSite(t, { '/': linksTo('/first', ...under('/no/'), '/last'), '*': linksTo('/deeper') });
  const { outcomes } = await crawler(t, site.origin)(site.url(), '--exclude', '/no/*', '--no-sitemaps');
  t.deepEqual(site.paths(), ['/', '/first', '/last', '/deeper']);
  t.is(Object.keys(outcomes).length, LINKS + 4);
});

test('a heavy page hands on its cash', async (t) => {
  const site = await startSite(t, {
    '/': linksTo('/light', '/heavy'),
    '/heavy': linksTo(...under('/no/'), '/rich'),
    '/light': linksTo('/poor', '/b'),
    '*': 'page',
  });
  await crawler(t, site.origin)(site.url(), '--exclude', '/no/*', '--order', 'importance', '--max-pages', '4');
  t.deepEqual(site.paths(), ['/', '/light', '/heavy', '/rich']);
});

test('hosts whose pages together overfill the budget are each asked once, and lose no link', async (t) => {
  const home = `<base href="/${'b'.repeat(4000)}/">${linksTo(...under('').slice(0, 400))}<!--${' '.repeat(300_000)}-->`;
  const sites = await Promise.all([1, 2, 3, 4, 5].map((at) => startSite(t, { '/': home }, `127.0.0.${at}`)));
  const { outcomes } = await crawler(t, '')(...sites.map((site) => site.url()), '--max-depth', '0');
  t.is(Object.keys(outcomes).length, 5 * 401);
  t.deepEqual(repeated(sites.flatMap((site) => site.paths().map((path) => site.url(path)))), []);
});
