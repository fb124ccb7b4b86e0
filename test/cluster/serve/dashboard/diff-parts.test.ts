import test from 'ava';
import { diffLines } from '../../../../cluster/serve/dashboard/browser/diff-parts.js';

const shown = (...lines: string[]) =>
  diffLines(lines.join('\n')).map(({ sign, before, changed, after }) => `${sign}${before}[${changed}]${after}`);

test('the words that differ are singled out where one line takes the place of another', (t) => {
  t.deepEqual(
    shown('@@ -1,2 +1,2 @@', ' Fares', '-It is 9 euros.', '+It is now 10 euros.', '@@ -9 +9 @@', '-a a', '+a'),
    [' Fares[]', '-It is [9] euros.', '+It is [now 10] euros.', ' …[]', '-a[ a]', '+a[]'],
  );
  t.deepEqual(shown('-a b', '-a c', '+a d'), ['-a b[]', '-a c[]', '+a d[]']);
});
