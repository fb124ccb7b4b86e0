import test from 'ava';
import { hashOf } from '../../../shards/store/key-filter.js';
import { TextCache } from '../../../shards/store/text-cache.js';
import { seededRandom } from '../../support/random.js';

test('a text is given back as it was last set, or not at all, while others come and go', (t) => {
  const cache = new TextCache(8 * 1024);
  const model = new Map<string, string>();
  const random = seededRandom(1);
  const answers = { given: 0, forgotten: 0 };
  for (let step = 0; step < 20_000; step++) {
    const key = `key ${random.below(60)}`;
    const known = cache.get(key);
    if (known !== undefined && known !== model.get(key)) t.fail(`${key} is ${known} in step ${step}`);
    if (model.has(key)) answers[known === undefined ? 'forgotten' : 'given']++;

    const changed = `key ${random.below(60)}`;
    const text = random.pick(['', 'a', 'é', '€', '😀']).repeat(random.below(80)) + step;
    if (random.below(10) === 0) {
      cache.delete(changed);
      model.delete(changed);
    } else {
      cache.set(changed, text);
      model.set(changed, text);
      if (cache.get(changed) !== text) t.fail(`${changed} was not kept in step ${step}`);
    }
  }
  t.true(answers.given > 1000 && answers.forgotten > 1000);
});

test('a text that is in use outlasts the others', (t) => {
  const cache = new TextCache(64 * 1024);
  const text = 'x'.repeat(1000);
  for (let at = 0; at < 1000; at++) {
    cache.set(`${at}`, text);
    cache.get('0');
  }
  t.deepEqual([cache.get('0'), cache.get('1')], [text, undefined]);
});

test('a key never gets the text of another with the same hash', (t) => {
  const byHash = new Map<number, string>();
  const random = seededRandom(2);
  let key = '';
  while ((byHash.get(hashOf(key)) ?? key) === key) {
    byHash.set(hashOf(key), key);
    key = `${1e9 + random.below(1e9)}`;
  }
  const twin = byHash.get(hashOf(key))!;
  const cache = new TextCache(8 * 1024);
  cache.set(key, 'first');
  t.is(cache.get(twin), undefined);
  cache.set(twin, 'second');
  t.deepEqual([cache.get(key), cache.get(twin)], [undefined, 'second']);
});

test('a text that is too long to keep still replaces the one before', (t) => {
  const cache = new TextCache(1024 * 1024);
  cache.set('key', 'short');
  cache.set('key', 'x'.repeat(70_000));
  t.is(cache.get('key'), undefined);
});
