import test from 'ava';
import { isLoopbackHost, RANGE_COUNT, rangeOf, SUFFIX_LIST_VERSION, siteOf } from '../../../../src/web/url/site.js';

for (const [host, site] of [
  ['example.com', 'example.com'],
  ['a.b.example.com', 'example.com'],
  ['www.example.com.', 'example.com'],
  ['news.bbc.co.uk', 'bbc.co.uk'],
  ['docs.ann.github.io', 'ann.github.io'],
  ['co.uk', 'co.uk'],
  ['www.shop.test', 'shop.test'],
  ['-a_b.example.com', 'example.com'],
  ['intranet.', 'intranet'],
  ['192.0.2.1', '192.0.2.1'],
  ['[2001:db8::1]', '[2001:db8::1]'],
] as const) {
  test(`the site of ${host} is ${site}`, (t) => t.is(siteOf(host), site));
}

test('ranges never change, since stored keys start with them', (t) => {
  t.deepEqual(['example.com', '127.0.0.1', 'localhost', '[::1]', 'bbc.co.uk'].map(rangeOf), [435, 191, 746, 422, 622]);
});

test('similar names spread evenly over the ranges', (t) => {
  const counts = new Array(RANGE_COUNT).fill(0);
  for (let i = 0; i < 100 * RANGE_COUNT; i++) counts[rangeOf(`site${i}.com`)]++;
  t.true(Math.min(...counts) > 55 && Math.max(...counts) < 145);
});

test('the suffix list has a version', (t) => t.regex(SUFFIX_LIST_VERSION, /^\d+\.\d+\.\d+$/));

test('loopback hosts are known by name', (t) => {
  const loopback = ['localhost', 'localhost.', 'a.localhost', '127.0.0.1', '127.9.8.7', '[::1]'];
  const others = ['notlocalhost', 'localhost.example.com', '127.example.com', '128.0.0.1', '[::2]'];
  t.deepEqual([...loopback, ...others].filter(isLoopbackHost), loopback);
});
