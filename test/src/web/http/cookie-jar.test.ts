import test from 'ava';
import {
  cookieHeader,
  MAX_COOKIE_BYTES,
  MAX_COOKIE_HEADER_BYTES,
  MAX_JAR_BYTES,
  MAX_JAR_COOKIES,
  storeCookies,
} from '../../../../src/web/http/cookie-jar.js';

const NOW_MS = Date.UTC(2026, 0, 1);
const PAGE = 'http://www.example.com/d/p';
const SECURE_PAGE = 'https://www.example.com/d/p';

type Case = { title: string; set: string[]; from?: string; to?: string; laterMs?: number; sent: string | undefined };
const CASES: Case[] = [
  { title: 'come back to their page', set: ['a=1', 'b=caf\xC3\xA9'], sent: 'a=1; b=caf\xC3\xA9' },
  { title: 'may lack a name', set: ['token'], sent: 'token' },
  { title: 'stay in their folder', set: ['a=1', 'b=2; Path=/'], to: 'http://www.example.com/dd', sent: 'b=2' },
  { title: 'go longest path first', set: ['a=1; Path=/', 'b=2'], sent: 'b=2; a=1' },
  { title: 'keep their place when replaced', set: ['a=1', 'b=2', 'a=3'], sent: 'a=3; b=2' },
  {
    title: 'reach other hosts by Domain',
    set: ['a=1', 'b=2; Domain=.Example.com'],
    to: 'http://x.www.example.com/d/',
    sent: 'b=2',
  },
  { title: 'cannot name a foreign domain', set: ['a=1; Domain=ample.com'], to: 'http://ample.com/d/', sent: undefined },
  { title: 'cannot name a public suffix', set: ['a=1; Domain=co.uk'], from: 'http://a.co.uk/', sent: undefined },
  {
    title: 'cannot name a private suffix',
    set: ['a=1; Domain=github.io'],
    from: 'http://a.github.io/',
    sent: undefined,
  },
  { title: 'may name their own single label', set: ['a=1; Domain=localhost'], from: 'http://localhost/', sent: 'a=1' },
  {
    title: 'may name a whole address only',
    set: ['a=1; Domain=127.0.0.1', 'b=2; Domain=0.0.1'],
    from: 'http://127.0.0.1/',
    sent: 'a=1',
  },
  { title: 'that are secure stay on https', set: ['a=1; Secure', 'b=2'], from: SECURE_PAGE, to: PAGE, sent: 'b=2' },
  { title: 'that are secure cannot come over http', set: ['a=1; Secure'], to: SECURE_PAGE, sent: undefined },
  {
    title: 'must live up to their prefix',
    set: ['__Secure-a=1', '__Host-b=2; Secure', '__Host-c=3; Secure; Path=/'],
    from: SECURE_PAGE,
    sent: '__Host-c=3',
  },
  {
    title: 'expire',
    set: ['a=1; Max-Age=60', 'b=2; Max-Age=61', 'c=3; Expires=Thu, 01 Jan 2026 00:00:30 GMT'],
    laterMs: 60_000,
    sent: 'b=2',
  },
  { title: 'prefer Max-Age to Expires', set: ['a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT'], sent: 'a=1' },
  { title: 'can outlive any number', set: [`a=1; Max-Age=${'9'.repeat(400)}`], sent: 'a=1' },
  { title: 'can be deleted', set: ['a=1', 'a=; Max-Age=0'], sent: undefined },
  { title: 'with control bytes are dropped', set: ['a=\x01', 'b=x\x7F', 'c=3'], sent: 'c=3' },
  { title: 'that are too large are dropped', set: [`a=${'x'.repeat(MAX_COOKIE_BYTES)}`], sent: undefined },
];

for (const { title, set, from = PAGE, to = from, laterMs = 0, sent } of CASES) {
  test(`cookies ${title}`, (t) => {
    const saved = JSON.stringify(storeCookies([], from, set, NOW_MS));
    t.is(cookieHeader(JSON.parse(saved), to, NOW_MS + laterMs), sent);
  });
}

test('the jar is the same array exactly when nothing changed', (t) => {
  const jar = Object.freeze(storeCookies([], SECURE_PAGE, ['a=1', 's=1; Secure'], NOW_MS));
  for (const set of [[], ['a=1'], ['b=; Max-Age=0'], ['b=1; Domain=com'], ['s=2'], ['']]) {
    t.is(storeCookies(jar, PAGE, set, NOW_MS + 1), jar, set.join());
  }
  t.not(storeCookies(jar, PAGE, ['a=2'], NOW_MS), jar);
});

test('a full jar drops its oldest cookies, and the header stays short', (t) => {
  const fill = (value: string) =>
    storeCookies(
      [],
      PAGE,
      Array.from({ length: 150 }, (_, i) => `c${i}=${value}`),
      NOW_MS,
    );
  const many = fill('1');
  t.deepEqual([many.length, many.at(-1)?.name], [MAX_JAR_COOKIES, 'c149']);
  const large = fill('x'.repeat(3000));
  t.is(large.length, Math.floor(MAX_JAR_BYTES / 3000));
  t.true(cookieHeader(large, PAGE, NOW_MS)!.length <= MAX_COOKIE_HEADER_BYTES);
});

test('a cookie from elsewhere that cannot be sent is left out', (t) => {
  const cookie = { name: 'a', domain: 'www.example.com', hostOnly: true, path: '/', secure: false };
  const jar = ['x\r\nX: y', '\u20AC', 'fine'].map((value) => ({ ...cookie, value }));
  t.is(cookieHeader(jar, PAGE, NOW_MS), 'a=fine');
});
