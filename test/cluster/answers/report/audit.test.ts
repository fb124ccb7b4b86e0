import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { SKETCH_BITS, shinglesOf, sketchOf } from '../../../../shards/tables/minhash.js';
import { makeCertificate } from '../../../support/certificates.js';
import { crawler } from '../../../support/crawled.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const wordsOn = (topic: string, length = 300) => Array.from({ length }, (_, at) => `${topic}${at}`);

/** A page without a fault, but for what `parts` changes. */
function sound(name: string, parts: Record<string, string> = {}): string {
  const { title = name.padEnd(30, '.'), description = name.padEnd(155, '.'), h1 = '<h1>Head</h1>' } = parts;
  const { more = '', text = wordsOn(name).join(' ') } = parts;
  return `<meta charset="utf-8"><title>${title}</title><meta name="description" content="${description}">${more}<main>${h1}<p>${text}</main>`;
}

/** Each finding as a line, with `origin` left out. */
async function findings(t: ExecutionContext, origin: string, ...flags: string[]): Promise<string[]> {
  const dir = scratchDir(t);
  t.is((await shoal('crawl', `${origin}/`, '--dir', dir, '--min-free', '1MB', '--retries', '0', ...flags)).code, 0);
  const [{ issues }] = await shoalJson('report', '--dir', dir);
  return issues.flatMap(({ kind, examples }: any) =>
    examples.map(({ url, detail }: any) => `${kind} ${url}: ${detail}`.replaceAll(origin, '')),
  );
}

test('each rule on a page finds its fault, and sound pages pass', async (t) => {
  const routes: Routes = {
    '/long': sound('long', { title: 't'.repeat(61), description: 'd'.repeat(156) }),
    '/short': sound('short', { title: 'Short', description: 'Brief' }),
    '/wide': sound('wide', { title: '魚'.repeat(15) }),
    '/headless': sound('headless', { h1: '<h2>Two</h2>' }),
    '/heads': sound('heads', { h1: '<h1>A</h1><h2>B</h2><h3>C</h3><h1>D</h1><h3>E</h3>' }),
    '/marked': sound('marked', { more: '<img src="/a.png"><script type="application/ld+json">{}</script>' }),
    '/thin': sound('thin', { text: 'Few words' }),
    '/hidden': '<meta name="robots" content="noindex"><img src="/a.png">',
    '/one': sound('one'),
    '/one-again': sound('one'),
    '/near': sound('near', { text: wordsOn('one').with(9, 'x').join(' ') }),
    '/print': sound('print', { text: wordsOn('one').join(' '), more: '<link rel="canonical" href="/one">' }),
    '/half': sound('half', { text: [...wordsOn('one', 240), ...wordsOn('half', 60)].join(' ') }),
  };
  routes['/'] = sound('home', { more: linksTo(...Object.keys(routes), '/d1') });
  for (const at of [1, 2, 3, 4]) routes[`/d${at}`] = sound(`d${at}-`, { more: linksTo(`/d${Math.min(at + 1, 4)}`) });
  const found = await findings(t, (await startSite(t, routes)).origin);
  t.deepEqual(
    found.map((line) => line.replace(/(.)\1{20,}/, '…').replace(/about 9\d%/, 'about 9x%')),
    [
      'long-title /long: 61 characters: "…"',
      'short-title /short: 5 characters: "Short"',
      'long-description /long: 156 characters: "…"',
      'short-description /short: 5 characters: "Brief"',
      'missing-h1 /headless: It has no h1',
      'multiple-h1 /heads: It has 2 h1 headings',
      'skipped-heading /heads: An h3 follows an h1',
      'missing-alt /marked: An image has no alt: /a.png',
      'invalid-json-ld /marked: Its JSON-LD has no @context',
      'thin-page /thin: Words of main text: 3',
      'exact-duplicate /one-again: It has the same bytes as /one',
      'near-duplicate /near: Its main text is about 9x% the same as that of /one',
      'near-duplicate /one: Its main text is about 9x% the same as that of /near',
      'deep-page /d4: It is 4 links from a seed',
    ],
  );
});

test('a chain or a loop counts once, and what was not asked for is held against no page', async (t) => {
  const unasked = ['/excluded', '/private', '/to-excluded', 'http://outside.test/gone'];
  const links = linksTo('/gone', '/gone#again', '/to-gone', '/c1', '/c2', '/into-loop', '/busy', ...unasked);
  const site = await startSite(t, {
    '/': sound('home', { more: `${links}<img alt="" src="/gone.png"><script src="/gone.js"></script>` }),
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
    '/busy': { status: 408 },
    '/to-gone': redirect('/gone'),
    '/to-excluded': redirect('/excluded'),
    '/c1': redirect('/c2'),
    '/c2': redirect('/c3'),
    '/c3': redirect('/'),
    '/into-loop': redirect('/l2'),
    '/l1': redirect('/l2'),
    '/l2': redirect('/l1'),
  });
  t.deepEqual(await findings(t, site.origin, '--assets', 'all', '--exclude', '/excluded'), [
    'redirect-loop /l1: /l1 → /l2 → /l1',
    'redirect-chain /c1: 3 redirects: /c1 → /c2 → /c3 → /',
    'broken-link /: It links to /gone, which answers 404',
    'broken-link /: It links to /into-loop, which redirects in a loop',
    'broken-link /: It links to /to-gone, which redirects to /gone, which answers 404',
    'broken-image /: It shows /gone.png, which answers 404',
    'broken-asset /: It loads /gone.js, which answers 404',
    'link-to-redirect /: It links to /c1, which redirects to /',
    'link-to-redirect /: It links to /c2, which redirects to /',
    'link-to-redirect /: It links to /to-excluded, which redirects to /excluded',
  ]);
});

test('an address that is no URL is broken, and an image may lack even a src', async (t) => {
  const links = linksTo('http://a b/', 'http://a b/', 'mailto:a@a.test', 'javascript:go()');
  const more = `${links}<img alt="" src="http://"><script src="http://["></script><img data-src="/late.png">`;
  t.deepEqual(await findings(t, (await startSite(t, { '/': sound('home', { more }) })).origin), [
    'broken-link /: It links to "http://a b/", which is not a valid URL',
    'broken-image /: It shows "http://", which is not a valid URL',
    'broken-asset /: It loads "http://[", which is not a valid URL',
    'missing-alt /: An image has no alt',
  ]);
});

for (const assets of ['code', 'all']) {
  test(`a report vouches for images only where some were fetched: --assets ${assets}`, async (t) => {
    const image = { headers: { 'content-type': 'image/gif' }, body: 'GIF89a' };
    const site = await startSite(t, { '/': '<img src="/a.gif">', '/a.gif': image });
    const { dir } = await crawler(t, site.origin)(site.url(), '--assets', assets);
    const { stdout } = await shoal('report', '--dir', dir);
    t.is(/broken\s+images/.test(stdout), assets === 'all');
    t.is(/No\s+image\s+was\s+fetched/.test(stdout), assets !== 'all');
  });
}

test('canonicals and hreflang count from headers and sitemaps as from markup', async (t) => {
  const linked = (link: string, body: string) => ({ headers: { link }, body });
  const routes: Routes = {
    '/copy': linked('</>; rel="canonical"', '<p>It needs no title.'),
    '/torn': linked('</>; rel=canonical', sound('torn', { more: '<link rel="canonical" href="/torn">' })),
    '/notes': { headers: { 'content-type': 'text/plain', link: '</copy>; rel=canonical' }, body: 'Notes' },
    '/odd': linked('not a link', sound('odd')),
    '/en': linked('</en>; rel=alternate; hreflang=en, </de>; rel=alternate; hreflang=de', sound('en')),
    '/de': sound('de'),
    '/fr': sound('fr'),
  };
  routes['/'] = sound('home', { more: linksTo(...Object.keys(routes)) });
  const site = await startSite(t, routes);
  const alternates = Object.entries({ de: '/de', 'en-UK': '/en', fr: '/fr' }).map(
    ([lang, path]) => `<xhtml:link rel="alternate" hreflang="${lang}" href="${site.url(path)}"/>`,
  );
  const body = `<urlset><url><loc>${site.url('/de')}</loc>${alternates.join('')}</url></urlset>`;
  routes['/sitemap.xml'] = { headers: { 'content-type': 'application/xml' }, body };
  t.deepEqual(await findings(t, site.origin), [
    'canonical-conflict /torn: It names both /torn and /',
    'canonical-bad-target /notes: Its canonical /copy has the canonical /',
    'hreflang-bad-code /de: "en-UK" is not a code such as en or en-GB',
    'hreflang-no-return /de: Its "fr" page /fr does not name it in return',
  ]);
});

test('an https page may link to http, but not load from it', async (t) => {
  const identity = makeCertificate(['127.0.0.1']);
  const ca = join(scratchDir(t), 'ca.pem');
  writeFileSync(ca, identity.cert);
  const more = `${linksTo('http://a.test/')}<img alt="" src="http://a.test/a.png"><img alt="" src="//a.test/b.png">`;
  const server = createServer(identity, (_, response) => {
    response.setHeader('content-type', 'text/html').end(sound('home', { more }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => void server.close().closeAllConnections());
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  t.deepEqual(await findings(t, origin, '--ca', ca, '--no-sitemaps'), [
    'mixed-content /: It loads http://a.test/a.png without TLS',
  ]);
});

test('sketches tell the similarity of short and long texts', (t) => {
  for (const length of [304, 3004, 30_004]) {
    for (const similarity of [0.5, 0.8, 0.95]) {
      const words = wordsOn('w', length);
      const parts = [words, words.slice(0, 4 + Math.round((length - 4) * similarity))];
      const [a, b] = parts.map((part) => BigInt(`0x${sketchOf(shinglesOf(part.join(' '))).toString('hex')}`));
      const told = 1 - (2 * (a! ^ b!).toString(2).replaceAll('0', '').length) / SKETCH_BITS;
      t.true(
        Math.abs(told - similarity) < 0.25 * Math.sqrt(1 - similarity),
        `${length} words: ${told}, not ${similarity}`,
      );
    }
  }
});
