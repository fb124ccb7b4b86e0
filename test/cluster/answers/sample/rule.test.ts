import test from 'ava';
import { exactScores, generateSite } from '../../../../bench/sample-site.js';
import { firstPages, partOf } from '../../../../cluster/answers/sample/graph.js';
import { agreementOf, decide } from '../../../../cluster/answers/sample/rule.js';
import { bestFirst, scorePages } from '../../../../cluster/answers/sample/scores.js';

const round = (pages: number, edge: number, agreement?: number) => ({ pages, scored: pages, edge, agreement });

// biome-ignore format: a line a case
for (const [title, rounds, maxPages, decision] of [
  ['starts small', [], undefined, { size: 100 }],
  ['starts within --max-pages', [], 30, { size: 30 }],
  ['grows while the top changes', [round(100, 400), round(125, 370, 0.9)], undefined, { size: 157 }],
  ['stops once the top stays', [round(100, 400), round(125, 370, 0.92)], undefined, { stop: 'stable' }],
  ['doubles while only hubs agree', [round(100, 2000), round(200, 5000, 1)], undefined, { size: 400 }],
  ['stops on an endless site', [round(2000, 1e6), round(2500, 2e6, 1)], undefined, { stop: 'stable' }],
  ['distrusts a round that was cut short', [round(100, 400), round(101, 399, 1)], 101, { stop: 'max-pages' }],
  ['stops at the end of the site', [round(7, 0)], undefined, { stop: 'whole-site' }],
] as const) test(`a sample ${title}`, (t) => t.deepEqual(decide(rounds, maxPages), decision));

test('agreement is about the top 50, in any order', (t) => {
  const pages = [...Array(80).keys()];
  t.is(agreementOf(pages, pages.slice(0, 50).reverse()), 1);
  t.is(agreementOf(pages, pages.slice(5)), 0.9);
  t.is(agreementOf([1], [1, 2]), 0.5);
});

test('a smaller sample keeps what must be in it, and what that needs in turn', (t) => {
  const needs: Record<number, number[]> = { 1: [5], 5: [7, 1], 9: [8], 3: [4] };
  t.deepEqual(
    firstPages(2, [9], (page) => needs[page] ?? []),
    [0, 1, 5, 7, 8, 9],
  );
});

test('with no edge the scores are PageRank', async (t) => {
  const links = generateSite(400, 1).map((targets, page) => (page % 7 === 3 ? [] : targets));
  const exact = await exactScores(links);
  t.true(scorePages({ links, nodes: 400 }).every((score, page) => Math.abs(score - exact[page]!) < 1e-6));
});

test('a chapter whose read sections link back is credited with its unread ones, and an index is not', (t) => {
  const sections = Array.from({ length: 40 }, (_, at) => 3 + at);
  const links = [[1, 2], sections, sections, ...sections.map(() => [0, 2])];
  const { graph } = partOf({ links, nodes: links.length }, [0, 1, 2, 3, 4]);
  const scores = scorePages(graph);
  t.is(bestFirst(scores)[0], 2);
  t.true(scores[2]! > 2 * scores[1]!);
});
