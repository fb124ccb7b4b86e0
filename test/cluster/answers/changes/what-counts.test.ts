import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { comparedTarget } from '../../../../cluster/answers/changes/link-noise.js';
import { versionOf } from '../../../../cluster/answers/changes/version.js';
import { drawn, pdfOf } from '../../../support/pdf.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalHere, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Reply, type Routes, redirect, startSite } from '../../../support/site.js';

const PROSE = '<p>The ferry leaves the quay at nine, and is back before dark on most days of the year.</p>'.repeat(4);
const page = (more = '') => `<html><title>Ferry</title><body><main>${PROSE}${more}</main></body></html>`;

for (const [before, after, isChange] of [
  ['/fares-2026.pdf', '/fares-2027.pdf', true],
  ['/watch?v=dQw4w9WgXcQ', '/watch?v=9bZkp7q19f0', true],
  ['/viewtopic.php?t=12', '/viewtopic.php?t=13', true],
  ['/item?id=9f86d081884c7d659a2f', '/item?id=60303ae22b998861bce3', true],
  ['/guide#tides', '/guide#winds', true],
  ['mailto:a@a.test', 'mailto:b@a.test', true],
  ['/a.pdf?v=1', '/a.pdf?v=2', false],
  ['/a.pdf?1767000000', '/a.pdf?1768000000', false],
  ['/a.3f9a8b7c.pdf', '/a.0c1d2e3f.pdf', false],
  ['/a?x=1&y=2&utm_source=may', '/a?y=2&x=1&fbclid=7', false],
  ['/out?_wpnonce=ab12', '/out?_wpnonce=cd34', false],
  ['/f?X-Amz-Date=1&X-Amz-Signature=a', '/f?X-Amz-Date=2&X-Amz-Signature=b', false],
  ['/get/9f86d081884c7d659a2f/a.zip', '/get/60303ae22b998861bce3/a.zip', false],
  ['#note-1', '#note-2', false],
] as const) {
  test(`a link from ${before} to ${after} is ${isChange ? 'a' : 'no'} change`, (t) => {
    const [a, b] = [before, after].map((href) =>
      comparedTarget(new URL(href, 'http://a.test/p').href, 'http://a.test/p'),
    );
    t.is(a !== b, isChange);
  });
}

const fingerprintOf = async (type: string, body: string | Buffer) =>
  (await versionOf(Buffer.from(body), { url: 'http://a.test/', type }, {}))!.fingerprint;
const feed = (built: string, item: string) =>
  `<rss><channel><lastBuildDate>${built}</lastBuildDate><item>${item}</item></channel></rss>`;

for (const [type, before, after, isChange] of [
  ['text/html', page('<p>caf&eacute;&nbsp;&amp; bar'), page('<p>cafe\u0301\n &#38; b&shy;ar'), false],
  ['text/html', page('<button>Add to basket</button>'), page('<button>Sold out</button>'), true],
  ['text/plain', 'one two\r\nthree', 'one\ntwo  three\n', false],
  [
    'application/json',
    '{"a":1.0,"b":["é"],"generated_at":1}',
    '{ "generated_at":2, "b": ["\\u00e9"],\n"a": 1 }',
    false,
  ],
  ['application/json', '[1,2]', '[2,1]', true],
  ['application/json', '{"id":9007199254740992}', '{"id":9007199254740993}', true],
  [
    'application/rss+xml',
    feed('Mon', '<t a="1" b="2">A &amp; B</t>'),
    feed('Tue', "\n<t b='2' a='1'><![CDATA[A & B]]></t>"),
    false,
  ],
  ['application/rss+xml', feed('Mon', '<pubDate>Mon</pubDate>'), feed('Mon', '<pubDate>Tue</pubDate>'), true],
] as const) {
  test(`${type} that becomes ${JSON.stringify(after.slice(-55))} is ${isChange ? 'a' : 'no'} change`, async (t) => {
    t.is((await fingerprintOf(type, before)) !== (await fingerprintOf(type, after)), isChange);
  });
}

test('a PDF is compared by its text, and by its bytes only where it has none', async (t) => {
  const of = (content: string, trailer = '') => fingerprintOf('application/pdf', pdfOf([content], { trailer }));
  t.is(await of(drawn(['Nine euros'])), await of(drawn(['Nine euros'], { x: 60 }), '/ID [<01> <01>]'));
  t.not(await of(drawn(['Nine euros'])), await of(drawn(['Ten euros'])));
  t.not(await of('0 0 9 9 re f'), await of('0 0 5 5 re f'));
});

const CHALLENGES: Record<string, Reply> = {
  '/waf': { status: 202, headers: { 'x-amzn-waf-action': 'challenge' }, body: '<p>JavaScript is needed' },
  '/anubis': { body: page('<script id="anubis_challenge" type="application/json">{}</script>Wait') },
};
const GLITCHES: Record<string, Reply> = {
  '/empty': { body: '' },
  '/cut': { body: page().slice(0, 150) },
  '/works': { body: '<title>Ferry</title><h1>Down for maintenance</h1>' },
  '/members': redirect('/login?next=/members'),
};
const short = (changes: { change: string; url: string }[]) =>
  changes.map(({ change, url }) => `${change} ${new URL(url).pathname}`).sort();
const json = async (...args: string[]) =>
  (await shoalHere(...args, '--json')).stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));

test('a recrawl tells moves and link targets, keeps its copies through glitches, and believes what lasts', async (t) => {
  const troubled = Object.keys({ ...CHALLENGES, ...GLITCHES });
  const paths = [...troubled, '/old', '/refresh', '/fares', '/recoded', '/blip', '/new'];
  const routes: Routes = Object.fromEntries(paths.map((path) => [path, page(`<p>Walrus of ${path}`)]));
  routes['/'] = linksTo(...paths);
  routes['/fares'] = page('<a href="/fares-2026.pdf">Fares</a>');
  routes['/recoded'] = { body: Buffer.from(page('<p>Café'), 'latin1') };
  const site = await startSite(t, routes);
  const scratch = scratchDir(t);
  const dir = ['--dir', join(scratch, 'crawl')];
  const told = () => json('changes', '--cursor', join(scratch, 'told.db'), ...dir);
  const recrawl = () => shoalJson('recrawl', '--all', ...dir);
  await shoalJson('crawl', site.url(), '--min-free', '1MB', ...dir);

  const good = routes['/blip']!;
  Object.assign(routes, CHALLENGES, GLITCHES, {
    '/old': redirect('/new', 301),
    '/refresh': '<meta http-equiv=refresh content="0; url=/new">',
    '/fares': page('<a href="/fares-2027.pdf">Fares</a>'),
    '/recoded': { headers: { 'content-type': 'text/html; charset=utf-8' }, body: page('<p>Café') },
    '/blip': '<title>Database Error</title>',
  });
  await recrawl();
  const changes = await json('changes', '--diff', ...dir);
  t.deepEqual(short(changes), ['changed /fares', 'moved /old', 'moved /refresh']);
  t.is(changes.find(({ url }) => url.endsWith('/old')).to, site.url('/new'));
  t.regex(changes.find(({ url }) => url.endsWith('/fares')).diff, /^\+Link: .*\/fares-2027\.pdf$/m);
  t.deepEqual(short(await told()), short(changes));
  const exported = await json('export', ...dir);
  for (const path of troubled) {
    t.regex((await shoalHere('cat', site.url(path), ...dir)).stdout, /Walrus/, path);
    t.regex(exported.find(({ url }) => url === site.url(path)).text, /Walrus/, path);
  }
  t.is((await shoalJson('search', 'walrus', '--limit', '50', ...dir)).length, troubled.length + 2);
  const { stderr } = await shoalHere('changes', '--select', '.prize', '--select', 'main', ...dir);
  t.regex(stderr, /^shoal: --select "\.prize" matches nothing[^\n]*\n$/);

  routes['/blip'] = good;
  await recrawl();
  t.deepEqual(await told(), []);
  await recrawl();
  const lasting = ['changed /cut', 'changed /empty', 'changed /works', 'moved /members'];
  t.deepEqual(short(await json('changes', ...dir)), lasting);
  t.deepEqual(short(await told()), lasting);
});

function warcOf(path: string, { status = 200, headers, body = '' }: Reply, hour: number): string {
  const lines = Object.entries({ 'content-type': 'text/html', ...headers }).map((pair) => `${pair.join(': ')}\r\n`);
  const block = `HTTP/1.1 ${status} X\r\n${lines.join('')}\r\n${body}`;
  const date = new Date(Date.UTC(2026, 0, 1, hour)).toISOString();
  const head = `WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: ${date}\r\nWARC-Target-URI: http://a.test${path}`;
  return `${head}\r\nContent-Type: application/http; msgtype=response\r\nContent-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`;
}

test('a history that holds challenges and glitches is read without them, whatever the extractor', async (t) => {
  const scratch = scratchDir(t);
  const dir = ['--dir', join(scratch, 'crawl')];
  const take = async (hour: number, replies: Record<string, Reply>) => {
    const file = join(scratch, `${hour}.warc`);
    writeFileSync(
      file,
      Object.entries(replies).reduce((all, [path, reply]) => all + warcOf(path, reply, hour), ''),
    );
    await shoalJson('import', file, ...dir);
  };
  const since = ['--since', '2026-01-01T00:30:00Z', ...dir];
  const told = (...args: string[]) => json('changes', '--cursor', join(scratch, 'told.db'), ...args, ...since);
  const troubles = { ...CHALLENGES, ...GLITCHES };
  const edition = (text: string, token: number) => ({
    '/edited': { body: page(`<p>${text}`) },
    '/steady': { body: page(`<p class=aside data-token=${token}>Aside`) },
  });
  await take(0, {
    ...Object.fromEntries(Object.keys(troubles).map((path) => [path, { body: page() }])),
    ...edition('A', 0),
  });
  await take(1, { ...troubles, ...edition('B', 1) });
  const first = await told();
  t.deepEqual(short(first), ['changed /edited']);
  for (const path of ['/waf', '/empty']) t.is((await shoalHere('cat', `http://a.test${path}`, ...dir)).stdout, page());

  // Another choice of content gives every page another text, as a new extractor does.
  const other = ['--select', 'main', '--remove', '.aside'];
  t.deepEqual(await json('changes', ...other, ...since), first);
  await take(26, {
    '/waf': { body: page() },
    '/cut': { body: page() },
    '/works': GLITCHES['/works']!,
    ...edition('B', 2),
  });
  t.deepEqual(short(await told(...other)), ['changed /works']);
});
