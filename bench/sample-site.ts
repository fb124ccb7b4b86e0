// A generated site, as a list of each page's links: a front page, 12 sections in every page's menu, topics of about 100
// articles listed 25 to a page, and articles that cite others. Citations follow Zipf's law, and ignore the topics.

import { pageRank } from '../cluster/answers/rank/page-rank.js';
import { seededRandom } from '../test/support/random.js';

const SECTIONS = 12;
const TOPIC_PAGES = 104;
const LIST_PAGES = 4;

export function generateSite(pages: number, seed: number): number[][] {
  const random = seededRandom(seed);
  const menu = Array.from({ length: 1 + SECTIONS }, (_, page) => page);
  const links = Array.from({ length: pages }, () => new Set(menu));
  const link = (from: number, to: number) => links[from]?.add(to);
  const articles: { page: number; luck: number }[] = [];
  for (let topic = menu.length; topic < pages; topic += TOPIC_PAGES) {
    link(1 + Math.floor(random.next() * SECTIONS), topic);
    for (let page = topic + 1; page < Math.min(pages, topic + TOPIC_PAGES); page++) {
      link(page, topic);
      if (page < topic + LIST_PAGES) {
        link(page - 1, page);
        continue;
      }
      link(topic + (page % LIST_PAGES), page);
      articles.push({ page, luck: random.next() });
    }
  }
  articles.sort((a, b) => a.luck - b.luck);
  for (const { page } of articles) {
    for (let cited = 2 + Math.floor(random.next() * 12); cited > 0; cited--) {
      link(page, articles[Math.floor(articles.length ** random.next()) - 1]?.page ?? 0);
    }
  }
  return links.map((targets, page) => [...targets].filter((target) => target !== page));
}

/** The PageRank of each page of a whole site. */
export async function exactScores(links: readonly (readonly number[])[]): Promise<Float64Array> {
  const scores = new Float64Array(links.length);
  const nodes = links.map((targets) => [0, targets.length, 0, 0]);
  const pairs = links.map((targets, page) => targets.flatMap((target) => [page, target]));
  for await (const [page, score] of pageRank({ nodes: () => nodes, links: () => pairs }, links.length))
    scores[page] = score;
  return scores;
}
