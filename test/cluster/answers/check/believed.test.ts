// What `check` must not cry wolf at, what it must not miss, and how it says where.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { linesIn } from '../../../../cluster/answers/check/lines.js';
import { rootOf } from '../../../../cluster/answers/check/site-root.js';
import { check } from '../../../../cluster/index.js';
import { scratchDir } from '../../../support/scratch.js';
import { type Ran, shoal, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const findingsOf = ({ stdout }: Ran) => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
const titled = (title: string, body = 'Sorry.') => `<meta charset="utf-8"><title>${title}</title><main>${body}</main>`;

function folderOf(t: ExecutionContext, files: Record<string, string>): string {
  const dir = scratchDir(t);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

test('links for machines pass, pages that stand in for others do not, and the audit agrees', async (t) => {
  const outside = await startSite(
    t,
    {
      '/heavy': titled('Page not found | Shop', 'x '.repeat(40_000)),
      '/manual': titled('404 Not Found - HTTP', 'x '.repeat(40_000)),
    },
    '127.0.0.2',
  );
  const pages: Routes = {
    '/sorry': titled('404 Not Found'),
    '/headed': titled('Blog', '<h1>Oops! That page can’t be found.</h1>'),
    '/german': titled('Seite nicht gefunden – Laden'),
    '/sent-away': redirect('/404.html'),
    '/404.html': titled('Page not found'),
    '/wall': titled('Just a moment...'),
    '/high-wall': { status: 403, body: titled('Attention Required! | Cloudflare') },
    '/article': titled('404 Not Found', `<p>${'What this status means. '.repeat(60)}`),
    '/advice': titled('How to mend a page not found error'),
    '/room': titled('404 | Rooms', '<h1>Room 404</h1>'),
    '/app': '<div id="root"></div><script>start()</script>',
  };
  const site = await startSite(t, {
    ...pages,
    '/xmlrpc.php': { status: 405 },
    '/': `<link rel="pingback" href="/xmlrpc.php"><link rel="EditURI" href="/xmlrpc.php?rsd">
      <link rel="wlwmanifest" href="/wlw.xml"><link rel="https://api.w.org/" href="/wp-json/">
      <link rel="alternate" href="/wp-json/wp/v2/posts/1"><link rel="alternate" href="/services/oembed?url=x">
      <link rel="profile" href="${outside.url('/xfn')}"><link rel="preconnect" href="${outside.url()}">
      <link rel="dns-prefetch" href="${outside.url()}"><link itemprop="availability" href="${outside.url('/InStock')}">
      <link rel="next" href="/lost-next"><link rel="alternate" href="/lost-feed"><form action="/post"></form><p>${'Welcome to this site. '.repeat(20)}</p>
      <meta property="og:image" content="/lost-card.png">
      <script src="/cdn-cgi/scripts/5c5d/email-decode.min.js"></script><img src="/cdn-cgi/image/w=9/lost.png">
      ${linksTo('/cdn-cgi/l/email-protection#1a2b', '#top', '#!/a', '#/a', '#:~:text=a', '#0', '#tab=2', '/app#late', '#lost')}
      ${linksTo(...Object.keys(pages), outside.url('/heavy'), outside.url('/manual'))}`,
  });
  const dir = scratchDir(t);
  const ran = await shoal('check', site.url(), '--dir', dir, '--json', '--allow-net', '127.0.0.2/32');
  const findings = findingsOf(ran).map(({ url, ...rest }) => ({ url: url.replace(site.origin, ''), ...rest }));
  t.deepEqual(Object.fromEntries(findings.map(({ url, verdict }) => [url, verdict])), {
    '/#lost': 'missing-fragment',
    '/lost-next': 'broken',
    '/lost-feed': 'broken',
    '/lost-card.png': 'broken',
    '/cdn-cgi/image/w=9/lost.png': 'broken',
    '/sorry': 'soft-404',
    '/headed': 'soft-404',
    '/german': 'soft-404',
    '/sent-away': 'soft-404',
    [outside.url('/heavy')]: 'soft-404',
    '/wall': 'unverified',
    '/high-wall': 'unverified',
  });
  t.is(
    findings.find(({ url }) => url === '/sorry').reason,
    'The server answered 200, but the page says "404 Not Found".',
  );
  t.deepEqual(outside.paths().sort(), ['/heavy', '/manual']);

  const broken = await shoalJson('sql', "SELECT detail FROM issues WHERE kind LIKE 'broken-%'", '--dir', dir);
  t.deepEqual(broken, [{ detail: `It shows ${site.url('/cdn-cgi/image/w=9/lost.png')}, which answers 404` }]);
});

test('a soft 404 fails no run, and each link that is not asked for has its true cause', async (t) => {
  const site = await startSite(t, {
    '/': linksTo('/sorry', '/logout', '/drafts/a', '/drafts/b'),
    '/sorry': titled('Not found'),
  });
  const flags = ['--header', 'X-Key: k', '--exclude', '/drafts/*'];
  const { code, stderr } = await shoal('check', site.url(), site.url('/#/guide'), ...flags);
  t.is(code, 0);
  t.regex(stderr, /0 broken, 1 soft 404, 4 never asked for/);
  t.regex(stderr, /\/logout: .* --follow-logout/);
  t.regex(stderr, /\/#\/guide: .* --render auto/);
  t.regex(stderr, /\/drafts\/a and 1 more: .* --exclude/);
  t.false(site.paths().includes('/logout'));
});

const BUILT = {
  'index.html': `<meta property="og:image" content="https://site.test/docs/card.png">
<meta name="twitter:image" content="https://site.test/docs/logo.png">
<a href="/guide.html">Guide</a><script src="/_vercel/insights/script.js"></script>`,
  'logo.png': '',
  'guide.html': '<p id="here">',
  'a.css': 'p {\n  background: url(lost.gif) }',
  'blog/index.html': '',
  'blog/post.html': `<link rel="stylesheet" href="../a.css"><a href="../guide.html#here">Guide</a>
<a href="../guide.html#gone">Part</a> <a href="../">Home</a>
<a href="lost.html">Lost</a>`,
};

test('a folder: what leaves the base and a missing og:image are named, with file and line', async (t) => {
  const dir = folderOf(t, BUILT);
  const ran = await shoal('check', dir, '--base-url', 'https://site.test/docs/', '--offline', '--json');
  const findings = findingsOf(ran);
  t.deepEqual(
    findings.map(({ verdict, url, from: [{ file, line }] }) => `${verdict} ${url} ${file.slice(dir.length)}:${line}`),
    [
      'broken https://site.test/docs/blog/lost.html /blog/post.html:3',
      'broken https://site.test/docs/card.png /index.html:1',
      'missing-fragment https://site.test/docs/guide.html#gone /blog/post.html:2',
      'broken https://site.test/docs/lost.gif /a.css:2',
      'unverified https://site.test/guide.html /index.html:3',
    ],
  );
  t.regex(findings.at(-1).reason, /leads out of https:\/\/site.test\/docs\/.* The folder has \/docs\/guide.html/);
  t.is(ran.code, 1);
});

test('one file: only its links, looked up in its site, as annotations with lines', async (t) => {
  const dir = folderOf(t, BUILT);
  const { code, stdout } = await shoal('check', join(dir, 'blog/post.html'), '--offline', '--format', 'github');
  t.deepEqual(stdout.replaceAll(dir, '').match(/^::.*?(?=,title)/gm), [
    '::error file=/blog/post.html,line=3',
    '::warning file=/blog/post.html,line=2',
    '::error file=/a.css,line=2',
  ]);
  t.true(stdout.includes(`on ${dir}/blog/post.html:3  "Lost"`));
  t.is(code, 1);
});

test("a file's site starts below the project's folder, or where it is said to", (t) => {
  const dir = folderOf(t, { 'package.json': '', 'index.html': '', 'dist/index.html': '', 'dist/a/b.html': '' });
  const file = join(dir, 'dist/a/b.html');
  t.is(rootOf(file), join(dir, 'dist'));
  t.is(rootOf(file, dir), dir);
  t.throws(() => rootOf(file, join(dir, 'other')), { message: /is not in/ });
});

test('a line is where the link is, and not where its text first shows', async (t) => {
  const lines = [
    '<!-- <a href="a"> --><script>"<a href=a>"</script><p class="a" title="a">a',
    '<a class="x"',
    '  href=a><a href="b?c&amp;d"><a href="a">',
    '<img srcset="e.png 1x,',
    '  f.png 2x"><style>/* url(g.png) */',
    'p { background: url( g.png ) }</style>',
    `<p style="background: url('h.png')"><meta http-equiv="refresh" content="0; url=i">`,
  ];
  const file = join(folderOf(t, { 'a.html': lines.join('\r\n') }), 'a.html');
  const wanted = { a: 3, 'b?c&d': 3, 'e.png': 4, 'f.png': 5, 'g.png': 6, 'h.png': 7, i: 7 };
  t.deepEqual(Object.fromEntries(await linesIn(file, 'utf-8', new Set([...Object.keys(wanted), 'absent']))), wanted);
});

test('the library checks one file, and gives the lines of its lazy pictures', async (t) => {
  const folder = folderOf(t, {
    'other.html': linksTo('unseen.html'),
    'blog/post.html': `<a href="/other.html">Other</a>
      <img data-original=" /a.png">
      <p data-bg="url(/b.png)">
      <p data-bgset="/c.png [(max-width: 600px)] | /d.png">`,
  });
  const file = join(folder, 'blog/post.html');
  const { findings } = await check({ file, folder, offline: true });
  t.deepEqual(
    findings.map(({ url, from }) => [url, from[0]?.file, from[0]?.line]),
    [
      ['/a.png', file, 2],
      ['/b.png', file, 3],
      ['/c.png', file, 4],
      ['/d.png', file, 4],
    ],
  );
  for (const options of [{ file: folder }, { file, dir: folder }, { file, folder: scratchDir(t) }])
    await t.throwsAsync(check(options), { code: 'BAD_TARGET' });
});
