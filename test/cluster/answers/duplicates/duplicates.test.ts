import test from 'ava';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';

const wordsOn = (topic: string) => Array.from({ length: 204 }, (_, at) => `${topic}${at}`);
const plain = (words: string[]) => ({ headers: { 'content-type': 'text/plain' }, body: words.join(' ') });

test('near-duplicates are grouped through their pairs, with their exact similarity, the largest group first', async (t) => {
  const words = wordsOn('w');
  const edited = (...places: number[]) => plain(words.map((word, at) => (places.includes(at) ? 'x' : word)));
  const routes: Routes = {
    '/a': edited(),
    '/b': edited(20, 60, 100, 140),
    // It is near to both, which are not near to each other.
    '/c': edited(20, 60),
    '/far': edited(10, 50, 90, 130, 170),
    '/empty': plain([' ']),
    '/blank': plain(['  ']),
  };
  for (let copy = 0; copy < 70; copy++) routes[`/copy${copy}`] = plain(wordsOn('c'));
  const site = await startSite(t, { ...routes, '/': linksTo(...Object.keys(routes)) });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir, '--min-free', '1MB');

  const [copies, chain, ...others] = await shoalJson('duplicates', '--dir', dir);
  t.deepEqual(others, []);
  t.like(copies, { size: 70, similarity: 1 });
  const [a, b, c] = ['/a', '/b', '/c'].map((path) => site.url(path));
  const similarity = 190 / 210;
  t.deepEqual(chain, {
    size: 3,
    similarity,
    pages: [
      { url: a, similarity, nearest: c },
      { url: b, similarity, nearest: c },
      { url: c, similarity, nearest: a },
    ],
    pairs: [
      { a, b: c, similarity },
      { a: b, b: c, similarity },
    ],
  });
});
