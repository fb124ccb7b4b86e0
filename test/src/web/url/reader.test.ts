import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import test from 'ava';
import type { KeyRules } from '../../../../src/web/url/address.js';
import { LinkBase } from '../../../../src/web/url/link-base.js';
import { UrlReader } from '../../../../src/web/url/reader.js';
import { absoluteUrl, locationHref } from '../../../../src/web/url/resolve.js';
import { conformanceJson, conformanceTest } from '../../../support/conformance.js';
import { seededRandom } from '../../../support/random.js';

const ORIGIN = 'http://example.com';
const PAGE = `${ORIGIN}/d/p.html`;
const newReader = (rules: Partial<KeyRules> = {}) => new UrlReader({ stripParams: [], ignoreQuery: false, ...rules });
const keyOf = (path: string, rules?: Partial<KeyRules>) =>
  newReader(rules)
    .parse(ORIGIN + path)!
    .key.slice(ORIGIN.length);

/** What is requested for an absolute URL, worked out without the reader. */
function requested(absolute: string | undefined) {
  if (!absolute || !/^https?:/.test(absolute)) return undefined;
  return Object.assign(new URL(absolute), { hash: '', username: '', password: '' }).href;
}

test('an address has no credentials, fragment or default port', (t) => {
  t.deepEqual(newReader().parse('HTTPS://ann:pw@WWW.Example.com:443/a?utm_source=x#top'), {
    url: 'https://www.example.com/a?utm_source=x',
    key: 'https://www.example.com/a',
    origin: 'https://www.example.com',
    host: 'www.example.com',
    path: '/a?utm_source=x',
    site: 'example.com',
    range: 435,
  });
});

test('what is unparsable or not the web gives no address, and stops no other link', (t) => {
  const resolve = newReader().resolverFor(PAGE, undefined, 'utf-8');
  for (const href of ['http://[your-server]/', 'mailto:a@example.com', 'javascript:x()', 'blob:http://a.test/1']) {
    t.is(resolve(href), undefined);
  }
  t.is(resolve('/ok')?.path, '/ok');
});

test('a request keeps its spelling', (t) => {
  const resolve = newReader().resolverFor(PAGE, undefined, 'utf-8');
  for (const href of ['/100%', '/i.php?/topic/7/&z=1&a', '/a%2Fb/50%25', '/%7e?b=1&a=2&gclid=3', '/a?']) {
    t.is(resolve(href)?.path, href);
  }
});

for (const [path, key] of [
  ['/%7eann/caf%c3%a9', '/~ann/caf%C3%A9'],
  ['/a?', '/a'],
  ['/a?UTM_Source=x&id=1&fbclid=y&&', '/a?id=1'],
  ['/a?b=1&a=2', '/a?a=2&b=1'],
  ['/a?x[y]=1', '/a?x%5By%5D=1'],
] as const) {
  test(`${path} has the key ${key}`, (t) => t.is(keyOf(path), key));
}

test('URLs that may be different pages keep different keys', (t) => {
  const paths = `/a /A /a/ //a /a/index.html /a/b /a%2Fb /a%%32Fb /100% /100%25 /?a /?a= /?a=1&a=2 /?a=2&a=1 /?q=a+b
    /?q=a%2Bb /?/x&/y /?/y&/x /?ref=1 /?a=1%26b=2 /?a=1&b=2 /`.split(/\s+/);
  t.is(new Set(paths.map((path) => keyOf(path))).size, paths.length);
});

test('the rules strip named parameters, or the whole query', (t) => {
  t.is(keyOf('/a?sid=1&side=2&é=3', { stripParams: ['sid', 'é'] }), '/a?side=2');
  t.is(keyOf('/a?b=1', { ignoreQuery: true }), '/a');
});

for (const [base, url] of [
  ['/shop/', `${ORIGIN}/shop/item`],
  ['//cdn.test', 'http://cdn.test/item'],
  ['http://[', `${ORIGIN}/d/item`],
  ['javascript:void(0)', `${ORIGIN}/d/item`],
  ['ftp://a.test/', undefined],
] as const) {
  test(`under <base href="${base}"> a link leads to ${url}`, (t) => {
    t.is(newReader().resolverFor(PAGE, base, 'utf-8')('item')?.url, url);
  });
}

for (const [charset, href, expected] of [
  ['windows-1252', '/é?q=é€#é', '/%C3%A9?q=%E9%80#%C3%A9'],
  ['windows-1252', '/?q=Ж😀', '/?q=%26%231046%3B%26%23128512%3B'],
  ['windows-1252', '/#?é', '/#?%C3%A9'],
  ['windows-1251', '/?q=Да', '/?q=%C4%E0'],
  ['shift_jis', '/?q=表あ', '/?q=%95\\%82%A0'],
  ['iso-2022-jp', '/?q=あい', '/?q=%1B$B$%22$$%1B(B'],
  ['utf-16le', '/?q=é', '/?q=%C3%A9'],
] as const) {
  test(`on a page in ${charset}, ${href} is ${expected}`, (t) => {
    t.is(absoluteUrl(href, PAGE, undefined, charset), ORIGIN + expected);
  });
}

test('a link of another scheme is printed, in UTF-8', (t) => {
  t.is(absoluteUrl('mailto:a@b.test?subject=é', PAGE, undefined, 'windows-1252'), 'mailto:a@b.test?subject=%C3%A9');
});

test('a Location keeps its bytes, whatever their encoding', (t) => {
  const follow = (raw: string) => absoluteUrl(locationHref(raw), PAGE, undefined, undefined);
  t.is(follow('/caf\xC3\xA9'), `${ORIGIN}/caf%C3%A9`);
  t.is(follow('/caf\xE9'), `${ORIGIN}/caf%E9`);
  t.is(follow('//b\xC3\xBCcher.test/'), 'http://xn--bcher-kva.test/');
});

test('one URL is one address, however it is written', (t) => {
  const reader = newReader();
  const resolve = reader.resolverFor(PAGE, undefined, 'utf-8');
  const page = reader.parse(PAGE);
  t.truthy(page);
  for (const href of ['', '#a', 'p.html#b', '/d/p.html', '../d/p.html', PAGE]) t.deepEqual(resolve(href), page);
});

test('memory stays bounded, and no cached string keeps its page alive', (t) => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const heapBytes = () => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const reader = newReader();
  const before = heapBytes();
  for (let i = 0; i < 3000; i++) reader.resolverFor(PAGE, undefined, 'utf-8')(`/${i}/${'x'.repeat(10_000)}`);
  for (let i = 0; i < 60; i++) {
    const page = `/a-link-of-some-length/${i}/`.padEnd(1_000_000, 'x');
    reader.resolverFor(PAGE, undefined, 'utf-8')(page.slice(0, 40));
  }
  t.true(heapBytes() - before < 25_000_000);
  t.truthy(reader.parse(PAGE));
});

test('the cached resolver agrees with the uncached one', (t) => {
  const seed = 1;
  const { pick, below } = seededRandom(seed);
  const origins = ['http://a.test', 'https://a.test', 'http://u:p@b.test:81'];
  const paths = ['/', '/d/', '/d/p', '/d/q?x=/y/', '/d/q?', '/e/f/g#h/i'];
  const bases = [undefined, undefined, undefined, '', '../', '?é', '//c.test/d/r', 'ftp://a.test/d/', 'about:blank'];
  const pieces = [...'//\\??# \t\n\0aé.:', '..', 'http:', 'HTTPS:', 'http://', 'ht\ttp:', 'b.test', '%2e', 'x:'];
  const reader = newReader();
  const faults = [];
  for (let page = 0; page < 1500; page++) {
    const context = [pick(origins) + pick(paths), pick(bases), pick(['utf-8', 'windows-1252', 'koi8-r'])] as const;
    const resolve = reader.resolverFor(...context);
    for (let link = 0; link < 40; link++) {
      const href = Array.from({ length: below(5) }, () => pick(pieces)).join('');
      const address = resolve(href);
      const agrees = address?.url === requested(absoluteUrl(href, ...context));
      if (!agrees || /[^!-~]/.test(address?.key ?? '')) faults.push({ href, context, address });
    }
  }
  t.deepEqual(faults.slice(0, 3), [], `seed ${seed}`);
});

conformanceTest('URLs parse as web-platform-tests expect', (t) => {
  // The exceptions: Node 20's parser refuses these invalid Punycode labels, which the standard has come to accept.
  const invalidPunycode = /xn--pokxncvks|^https:\/\/xn--\/$/i;
  const all = conformanceJson('url/wpt/urltestdata.json');
  const cases = all.filter(({ input }: any) => !invalidPunycode.test(input));
  t.is(all.length - cases.length, 7);
  const reader = newReader();
  for (const { input, base, href } of cases) {
    const address = base === null ? reader.parse(input) : reader.resolverFor(base, undefined, 'utf-8')(input);
    t.is(address?.url, requested(href), input);
    if (base !== null) t.is(absoluteUrl(input, base, undefined, 'utf-8'), href, input);
  }
});

conformanceTest("keys match crawler-commons' where the policies agree", (t) => {
  const exceptions = {
    'a server may tell `//` from `/`': [123, 124, 125, 126, 127, 128],
    'only absolute http and https URLs with a host are addresses': [135, 136, 138, 139, 176, 178, 179, 185, 186],
    'a stray `%` is not `%25` to most servers': [149, 156, 164, 167, 168],
    'a key has the origin of its URL, trailing dot included': [182],
    'a server may tell `b=` from `b`': [202, 205],
    'a parameter without a name or a value may be a route, which is neither moved nor dropped': [204, 210, 211],
  };
  const reader = newReader();
  const differing = conformanceJson('url/normalizer/cases.json')
    .filter(({ input, expected }: any) => (reader.parse(input)?.key ?? null) !== expected)
    .map(({ id }: any) => Number(id.split(':')[1]));
  const expected = Object.values(exceptions).flat();
  t.deepEqual(
    differing,
    expected.sort((a, b) => a - b),
  );
});

test('a plainly written link has the address that the parser gives it', (t) => {
  const random = seededRandom(7);
  const starts = ['', '', '/', '//', 'http://', 'https://', 'https://a.test', 'http://www.a.test/', 'HTTP://a.test/'];
  const plain = ['a', 'b.c', 'test', '/', '/', '.', '..', '-', '1', '_', '~', '+', ',', '=', '@', 'A'];
  const odd = ['xn--', '0x', ':', ':80', '%2e', '%41', '?', ';jsessionid=1', '\\', ' ', '\n', '|', '^', 'é', '#'];
  const bases = [PAGE, 'https://u:p@a.test:8/%7e/', 'http://[::1]:81//d/?q/', 'http://1.2.3.4', 'ftp://a.test/d/'];
  const [quick, parsing] = [newReader(), newReader()];
  for (let round = 0; round < 40_000; round++) {
    const pieces = Array.from({ length: random.below(7) }, () => random.pick(random.below(10) === 0 ? odd : plain));
    const href = random.pick(starts) + pieces.join('');
    const base = new LinkBase(PAGE, random.pick(bases), 'utf-8');
    const url = base.resolve(href);
    const address = quick.linkFrom(base, href);
    const isSame = JSON.stringify(address) === JSON.stringify(parsing.addressOf(url));
    if (!isSame || (address && address.host !== url?.hostname)) t.fail(`${href} under ${base.contexts}`);
  }
  t.pass();
});
