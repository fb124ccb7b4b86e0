// The link graph of a sample. Nodes are the read pages, in the order of their fetches, and then the edge: the URLs that
// are known and wait to be read.
export type SampleGraph = Readonly<{
  /** For each read page, the nodes that it votes for, each once and never itself. */
  links: readonly (readonly number[] | Int32Array)[];
  /** Read pages and edge together. */
  nodes: number;
}>;

/** What a crawl of only `pages` would have seen. `original` gives each of its nodes' number in `graph`. */
export function partOf(graph: SampleGraph, pages: readonly number[]): { graph: SampleGraph; original: number[] } {
  const original = [...pages];
  const indexes = new Map(pages.map((page, index) => [page, index]));
  const indexOf = (node: number): number => {
    if (!indexes.has(node)) indexes.set(node, original.push(node) - 1);
    return indexes.get(node) as number;
  };
  const links = pages.map((page) => Int32Array.from(graph.links[page] ?? [], indexOf));
  return { graph: { links, nodes: original.length }, original };
}

/** The first `count` pages, those of `must`, and whatever any of these needs beside it. */
export function firstPages(count: number, must: Iterable<number>, needs: (page: number) => Iterable<number>): number[] {
  const pages = new Set([...Array(count).keys(), ...must]);
  // A set's iterator also visits what is added on the way.
  for (const page of pages) for (const needed of needs(page)) pages.add(needed);
  return [...pages].sort((a, b) => a - b);
}
