// PageRank by power iteration, over links that are streamed and never held.
//
// The unread pages of a host are one node, its edge. Links to them keep their share, so that a page whose links
// mostly leave the crawl does not pour all it has into the few that stay. The edge gives part of its score back to the
// pages that link to it, hands on the rest as the host's average read page does, and is left out of the result.
// With nothing unread, this is plain PageRank.
import { estimateReturns } from './returns.js';

export const DAMPING = 0.85;
// The sum of all changes in a round. Each round shrinks it by DAMPING or better, so 150 rounds are always enough.
const TOLERANCE = 1e-10;

/** Whole rows, one after another: a source, how many targets it has, and those targets. */
type Rows = Iterable<Int32Array> | AsyncIterable<Int32Array>;

/** Nodes are the pages, from 0, and then the edge of each host. */
export type Graph = Readonly<{
  hostOfPage: ArrayLike<number>;
  /** For each host, how many of its URLs wait to be read. */
  unread: readonly number[];
  rows(): Rows;
}>;

/** The score of each page. They sum to 1. */
export async function pageRank(graph: Graph): Promise<Float64Array> {
  const { hostOfPage, unread, rows } = graph;
  const pages = hostOfPage.length;
  if (pages === 0) return new Float64Array(0);
  const read = new Float64Array(unread.length);
  for (let page = 0; page < pages; page++) add(read, hostOfPage[page] as number, 1);
  const returns = await estimateReturns(graph, read);
  const jump = new Float64Array(pages + unread.length).fill(1);
  jump.set(unread, pages);
  normalise(jump);

  let scores = jump.slice();
  let next = new Float64Array(jump.length);
  const heldBy = (page: number): number => {
    const host = hostOfPage[page] as number;
    const handedOn = (scores[pages + host] as number) * (1 - (returns.ofHost[host] as number));
    return (scores[page] as number) + handedOn / (read[host] as number);
  };
  for (let change = 1; change > TOLERANCE; ) {
    let followed = 0;
    for await (const block of rows()) followed += follow(block, heldBy, next);
    for (let page = 0; page < pages; page++) {
      const edge = pages + (hostOfPage[page] as number);
      const returned = DAMPING * (scores[edge] as number) * (returns.toPage[page] as number);
      add(next, page, returned);
      followed += returned;
    }
    change = 0;
    for (let node = 0; node < next.length; node++) {
      // Whoever follows no link, by choice or at a dead end, jumps.
      add(next, node, (1 - followed) * (jump[node] as number));
      change += Math.abs((next[node] as number) - (scores[node] as number));
    }
    [scores, next] = [next, scores.fill(0)];
  }
  return normalise(scores.subarray(0, pages));
}

/** Gives the total that it has handed on. */
function follow(block: Int32Array, heldBy: (page: number) => number, next: Float64Array): number {
  let followed = 0;
  for (let at = 0; at < block.length; ) {
    const given = DAMPING * heldBy(block[at++] as number);
    const count = block[at++] as number;
    if (count > 0) followed += given;
    for (const end = at + count; at < end; at++) add(next, block[at] as number, given / count);
  }
  return followed;
}

export function add(values: Float64Array, index: number, amount: number): void {
  values[index] = (values[index] as number) + amount;
}

function normalise<Values extends Float64Array>(values: Values): Values {
  const total = values.reduce((sum, value) => sum + value, 0);
  for (let at = 0; at < values.length; at++) values[at] = (values[at] as number) / total;
  return values;
}
