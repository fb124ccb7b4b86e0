// Estimates the PageRank that a sample's pages have in the whole site. Each URL of the edge is a node with guessed
// links: some lead back to the pages that link to it, and the rest go where many of the read pages' links go.
import { add, DAMPING } from '../rank/page-rank.js';
import type { SampleGraph } from './graph.js';

// Leaves an error of 0.85 ** 60, far below that of the guesses.
const ITERATIONS = 60;
// These two, and the square in `linkBackChances`, were fitted to the sites that docs/sample.md names.
// An unread page is mostly a leaf, with fewer links than a read one, so its link back weighs more.
const LINK_BACK_WEIGHT = 2;
// A page or two that link to a target show no habit of the site's, so this many of its largest shares are set aside.
const CHANCE_LINKS = 2;

type LinksTo = (source: number, target: number) => boolean;

/** The score of each read page. They sum to 1. With no edge, this is plain PageRank. */
export function scorePages(graph: SampleGraph): Float64Array {
  const { links, nodes } = graph;
  const pages = links.length;
  const linksTo = linkTest(graph);
  const chances = linkBackChances(graph, linksTo);
  const habits = habitsOf(graph, linksTo);
  const linkBackShare = (LINK_BACK_WEIGHT * links.reduce((sum, to) => sum + 1 / Math.max(1, to.length), 0)) / pages;
  const linksBack = new Float64Array(nodes);
  for (const [page, targets] of links.entries()) for (const to of targets) add(linksBack, to, at(chances, page));
  // The part of an unread page's score that is left for the site's habits.
  const onward = linksBack.map((count) => 1 / (1 + linkBackShare * count));

  let scores = new Float64Array(nodes).fill(1 / nodes);
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const next = new Float64Array(nodes);
    for (const [page, targets] of links.entries()) {
      const share = at(scores, page) / targets.length;
      let unread = 0;
      for (const target of targets) {
        add(next, target, share);
        if (target >= pages) unread += at(scores, target) * at(onward, target);
      }
      add(next, page, unread * linkBackShare * at(chances, page));
    }
    let handedOn = 0;
    for (let node = pages; node < nodes; node++) handedOn += at(scores, node) * at(onward, node);
    for (let node = 0; node < nodes; node++) add(next, node, handedOn * at(habits, node));
    // Whoever follows no link, by choice or at a dead end, jumps.
    const jump = (1 - DAMPING * sumOf(next)) / nodes;
    scores = next.map((score) => DAMPING * score + jump);
  }
  const total = sumOf(scores.subarray(0, pages));
  return scores.slice(0, pages).map((score) => score / total);
}

/** The pages from the best down. */
export function bestFirst(scores: Float64Array): number[] {
  return [...scores.keys()].sort((a, b) => at(scores, b) - at(scores, a));
}

/** A chapter's sections link up to it, and the pages in an index do not. Its read targets tell which a page is. */
function linkBackChances({ links }: SampleGraph, linksTo: LinksTo): Float64Array {
  return Float64Array.from(links, (targets, page) => {
    let read = 0;
    let mutual = 0;
    for (const target of targets) {
      if (target < links.length) read++;
      if (linksTo(target, page)) mutual++;
    }
    return (mutual / Math.max(1, read)) ** 2;
  });
}

/** The share of an unread page's other links that each node gets. What no habit explains stays in the edge. */
function habitsOf({ links, nodes }: SampleGraph, linksTo: LinksTo): Float64Array {
  const pages = links.length;
  const inlinks = new Float64Array(nodes);
  for (const targets of links) for (const target of targets) add(inlinks, target, 1);
  const shares = new Float64Array(nodes);
  const largest = new Float64Array(nodes);
  for (const [page, targets] of links.entries()) {
    for (const target of targets) {
      // Links back are counted apart, but for those to the menu, which most pages have.
      if (at(inlinks, target) < pages / 2 && linksTo(target, page)) continue;
      add(shares, target, 1 / targets.length);
      largest[target] = Math.max(at(largest, target), 1 / targets.length);
    }
  }
  const habits = shares.map((share, node) => Math.max(0, share - CHANCE_LINKS * at(largest, node)) / pages);
  const unexplained = 1 - sumOf(habits);
  for (let node = pages; node < nodes; node++) add(habits, node, unexplained / (nodes - pages));
  return habits;
}

function linkTest({ links }: SampleGraph): LinksTo {
  const sorted = links.map((targets) => Int32Array.from(targets).sort());
  return (source, target) => {
    const targets = sorted[source];
    if (!targets) return false;
    let low = 0;
    for (let high = targets.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((targets[middle] as number) < target) low = middle + 1;
      else high = middle;
    }
    return targets[low] === target;
  };
}

const at = (values: Float64Array, index: number): number => values[index] as number;
const sumOf = (values: Float64Array): number => values.reduce((sum, value) => sum + value, 0);
