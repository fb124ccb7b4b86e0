import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const page = (name: string, more = '', description = name) =>
  `<title>${name}</title><meta name="description" content="${description}">${more}<p>Here are some words on the matter of ${name.length}.`;
const canonical = (href: string) => `<link rel="canonical" href="${href}">`;
const alternates = (hrefs: Record<string, string>) =>
  Object.entries(hrefs)
    .map(([lang, href]) => `<link rel="alternate" hreflang="${lang}" href="${href}">`)
    .join('');
const HOSTILE = '&lt;script&gt;alert(1)&lt;/script&gt;\x1b[2J';

test('a report has the figures of a known site, and the audit finds its faults and no others', async (t) => {
  const routes: Routes = {
    '/r1': redirect('/r2'),
    '/r2': redirect('/reached'),
    '/loop1': redirect('/loop2'),
    '/loop2': redirect('/loop1'),
    '/bare': '<p>Nothing but these few plain words here.',
    '/hidden': '<meta name="robots" content="noindex"><p>No title is needed on this page.',
    '/twin1': page(HOSTILE, '<h1>One</h1>', 'same'),
    '/twin2': page(HOSTILE, '<h1>Two</h1>', 'same'),
    '/print': page('home', canonical('/')),
    '/to-gone': page('to-gone', canonical('/gone')),
    '/to-print': page('to-print', canonical('/print')),
    '/to-outside': page('to-outside', canonical('http://a.test/')),
    '/torn': page('torn', canonical('file:///torn') + canonical('/torn') + canonical('/')),
    '/en': page('en', alternates({ 'en-GB': '/en', de: '/de', fr: '/fr', it: '/gone', 'x-default': '/en' })),
    '/de': page('de', alternates({ 'en-UK': '/en' })),
    '/fr': page('fr', alternates({ fr: '/fr', FR: '/gone' })),
    '/app': {
      headers: { 'content-type': 'text/html', 'content-encoding': 'gzip' },
      body: gzipSync(
        '<title>app</title><meta name="description" content="app"><script>go()</script><script src="/moved.js"></script><link rel="stylesheet" href="/a.css">',
      ),
    },
  };
  const outside = linksTo('http://a.test/1', 'http://www.a.test/2', 'http://b.test/');
  routes['/'] = page('home', `<style>p{}</style>${linksTo(...Object.keys(routes))}${outside}`);
  const site = await startSite(t, routes);
  const listed = ['/', '/orphan', '/reached', '/gone'].map((path) => `<url><loc>${site.url(path)}</loc></url>`);
  Object.assign(routes, {
    '/reached': page('reached'),
    '/orphan': page('orphan', linksTo('/orphan')),
    '/moved.js': redirect('/a.js'),
    '/a.js': { headers: { 'content-type': 'text/javascript' }, body: ';'.repeat(997) },
    '/a.css': { headers: { 'content-type': 'text/css' }, body: 'a{color:red}' },
    '/sitemap.xml': { headers: { 'content-type': 'application/xml' }, body: `<urlset>${listed.join('')}</urlset>` },
  });
  const dir = scratchDir(t);
  t.is((await shoal('crawl', site.url('/'), '--dir', dir, '--min-free', '1MB')).code, 0);

  const found: Record<string, string[]> = {};
  for (const { kind, url } of await shoalJson('export', '--table', 'issues', '--dir', dir))
    found[kind] = [...(found[kind] ?? []), new URL(url).pathname];
  t.like(found, {
    'redirect-loop': ['/loop1'],
    'redirect-chain': ['/r1'],
    'missing-title': ['/bare'],
    'repeated-title': ['/twin1', '/twin2'],
    'missing-description': ['/bare'],
    'repeated-description': ['/twin1', '/twin2'],
    'canonical-conflict': ['/torn'],
    'canonical-bad-target': ['/to-gone', '/to-print', '/torn'],
    'hreflang-bad-code': ['/de'],
    'hreflang-conflict': ['/fr'],
    'hreflang-bad-target': ['/en', '/fr'],
    'hreflang-no-self': ['/de'],
    'hreflang-no-return': ['/en'],
    'sitemap-orphan': ['/orphan'],
    'sitemap-bad-entry': ['/gone'],
  });

  const file = join(scratchDir(t), 'report.html');
  const [report] = await shoalJson('report', '--dir', dir, '--html', file, '--limit', '1');
  t.like(report, {
    htmlPages: 16,
    sizes: {
      inlineScript: { max: 4, p50: 0 },
      externalScript: { count: 16, max: 997 },
      inlineStyle: { max: 3 },
      externalStyle: { mean: 0.75 },
    },
    shares: { compressed: { share: 1 / 16 }, over1kBScript: { pages: 1 }, emptyWithoutScript: { pages: 1 } },
    domains: { seen: 3, fetched: 1, linked: 2, mostLinked: [{ domain: 'a.test', pages: 2, links: 3 }] },
    largest: [{ url: site.url('/'), bytes: Buffer.byteLength(routes['/'] as string) }],
  });
  const { severity, fix } = report.issues.find(({ kind }: any) => kind === 'redirect-loop');
  t.is(severity, 'error');
  const html = readFileSync(file, 'utf8');
  t.true(html.includes(`<i>error</i> Redirect loops <b>1</b></summary><p>To mend: ${fix}`));
  t.true(html.includes('&#60;script&#62;alert(1)'));
  t.notRegex(html, /<script|\ssrc=|url\(/);
  const { stdout } = await shoal('report', '--dir', dir);
  t.regex(stdout, /Repeated titles: 2\n.*<script>alert/);
  t.regex(stdout, /Site audit\n {2}\[error\] Redirect loops: 1\n.*\n {4}To mend: Make one/);
  t.false(stdout.includes('\x1b'));
});
