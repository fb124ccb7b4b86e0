import test from 'ava';
import { afterRedirect, sentTo } from '../../../shards/render/sent.js';
import { parseSelector } from '../../../src/settings/selector-value.js';
import type { Address } from '../../../src/web/url/address.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import { routeStyleOf } from '../../../src/web/url/route.js';

const urls = new UrlReader();
const at = (url: string) => urls.parse(url) as Address;

for (const [href, style, expected] of [
  ['#/b', 'plain', 'http://a.test/#/b'],
  ['#/', 'plain', 'http://a.test/'],
  ['#top', 'plain', 'http://a.test/#/a'],
  ['/app#!b#top', 'plain', 'http://a.test/app#!b'],
  ['#/b?id=3', 'plain', 'http://a.test/#/b?id=3'],
  ['#/b?id=usage', 'with-ids', 'http://a.test/#/b'],
  ['#/?id=usage', 'with-ids', 'http://a.test/'],
  ['http://b.test/#/b', 'plain', 'http://b.test/'],
] as const) {
  test(`on a ${style} route, ${href} leads to ${expected}`, (t) => {
    t.is(urls.routeResolverFor('http://a.test/#/a', style)(href)?.key, expected);
    t.is(urls.parseStored(expected)?.key, expected);
  });
}

test('only a heading that links to its id makes ids anchors', (t) => {
  t.is(routeStyleOf('<h2 id="use"><a href="#/a?id=use" class="anchor">Use</a></h2>'), 'with-ids');
  t.is(routeStyleOf('<h2 id="p3"><a href="#/item?id=3">Tea</a></h2>'), 'plain');
});

test("a script's headers stay on its site and on https, and a redirect drops what a browser would", (t) => {
  const sent = { headers: ['content-type', 'a/b', 'cookie', 'c', 'x-key', 'k'], body: Buffer.from('q') };
  const page = at('https://www.example.com/');
  t.deepEqual(sentTo(at('https://api.example.com/'), page, sent), sent);
  for (const url of ['http://www.example.com/', 'https://example.org/'])
    t.deepEqual(sentTo(at(url), page, sent).headers, ['content-type', 'a/b']);
  t.deepEqual(afterRedirect(sent, 307, true), sent);
  t.deepEqual(afterRedirect(sent, 302, false), { headers: ['x-key', 'k'], body: undefined });
});

test('a selector that a browser would refuse is refused at once', (t) => {
  for (const good of ['button.more', 'a[title="a:contains(b) >"], ul > li:not(.x)', '.md\\:text'])
    t.is(parseSelector(good), good);
  for (const bad of ['', 'a[', 'a >', 'button:contains(More)', 'button:has-text("More")', '//button'])
    t.throws(() => parseSelector(bad), { message: /is not a CSS selector/ }, bad);
});
