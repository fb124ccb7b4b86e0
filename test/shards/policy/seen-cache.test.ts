import test from 'ava';
import { extended } from '../../../shards/model/fingerprint.js';
import { SeenCache } from '../../../shards/policy/seen-cache.js';

test('a link is hidden only at the depth at which it was offered, or deeper', (t) => {
  const seen = new SeenCache('salt');
  const link = extended(seen.root, 'http://a.test/');
  const hiddenAt = () => [0, 1, 2, 3].filter((depth) => seen.has(link, depth));
  t.deepEqual(hiddenAt(), []);
  seen.add(link, 2);
  t.deepEqual(hiddenAt(), [2, 3]);
  seen.add(link, 0);
  t.deepEqual(hiddenAt(), [0, 1, 2, 3]);
});

test('a fingerprint depends on the salt, and on where its parts are cut', (t) => {
  const of = (salt: string, ...parts: string[]) => JSON.stringify(parts.reduce(extended, new SeenCache(salt).root));
  const all = [of('s', 'ab', 'c'), of('t', 'ab', 'c'), of('s', 'a', 'bc'), of('s', 'abc'), of('s', 'abc', '')];
  t.is(new Set(all).size, all.length);
});

test('past its size it forgets old links, and never claims one that it was not given', (t) => {
  const seen = new SeenCache('salt');
  const link = (n: number) => extended(seen.root, `/${n}`);
  const known = (from: number) => Array.from({ length: 10_000 }, (_, n) => seen.has(link(from + n), 1)).filter(Boolean);
  for (let n = 0; n < 3_000_000; n++) seen.add(link(n), 1);
  t.is(known(2_990_000).length, 10_000);
  t.true(known(0).length < 1000);
  t.is(known(3_000_000).length, 0);
});
