import test from 'ava';
import { KeyFilter } from '../../../shards/store/key-filter.js';

test('the filter has every key that was added, and few others', (t) => {
  const filter = new KeyFilter();
  const keys = Array.from({ length: 200_000 }, (_, index) => `0001ua.test http://a.test/${index}`);
  for (const key of keys) filter.add(key);
  t.true(keys.every((key) => filter.mayHave(key)));
  t.true(keys.filter((key) => filter.mayHave(`${key}/`)).length < keys.length / 100);
});
