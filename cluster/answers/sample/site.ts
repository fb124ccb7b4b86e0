// Reads what a crawl knows of its site into a `SampleGraph`. Links count as they do in `shoal rank`.
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { documentsOf, EVERY_PAGE } from '../../client/documents.js';
import { LinkGraph } from '../rank/link-graph.js';
import type { SampleGraph } from './graph.js';

export type Site = Readonly<{
  graph: SampleGraph;
  /** Of each node. */
  urls: readonly string[];
  /** The nodes that the URLs asked for by name end at. */
  must: readonly number[];
  /** For each read page, the nodes of its canonical and hreflang targets. */
  needs: readonly (readonly number[])[];
  /** URLs that belong in the sample, and wait to be read. */
  owed: readonly string[];
}>;

type Read = Readonly<{ id: number; url: string; atMs: number; votes: Int32Array; needs: number[] }>;

export async function readSite(client: Client, mustUrls: readonly string[]): Promise<Site> {
  const reader = new UrlReader(await client.catalog.getSettings({}));
  const graph = new LinkGraph(reader);
  const { ids } = graph;
  const read: Read[] = [];
  const edge: { id: number; url: string; isQueued: boolean }[] = [];
  const recorded = new Set<number>();
  for await (const document of documentsOf(client, EVERY_PAGE, { links: true })) {
    const { page, address, links } = document;
    const { url } = address;
    const id = graph.add(document) || ids.add(address.key);
    recorded.add(id);
    const isQueued = page.outcome === 'QUEUED';
    if (graph.is(id, 'unread')) edge.push({ id, url, isQueued });
    if (page.outcome !== 'FETCHED') continue;

    const isHtml = graph.is(id, 'page');
    const votes = Int32Array.from(isHtml ? graph.votesOf(document) : []);
    const needs: number[] = [];
    for (const { address: to, kind, hreflang } of isHtml ? links : []) {
      if (to && (kind === 'canonical' || (kind === 'alternate' && hreflang))) needs.push(ids.add(to.key));
    }
    read.push({ id, url, atMs: page.history[0]?.atMs ?? page.fetchedAtMs ?? 0, votes, needs });
  }

  const linked = new Set<number>();
  for (const { votes } of read) for (const id of votes) linked.add(graph.endOf(id));
  const pages = read
    .filter(({ id }) => (graph.is(id, 'page') ? graph.endOf(id) === id : linked.has(id)))
    .sort((a, b) => a.atMs - b.atMs);
  const nodes = [...pages, ...edge];
  const nodeOf = new Map(nodes.map(({ id }, node) => [id, node]));
  const nodesOf = (targets: Iterable<number>, but?: number): number[] => {
    const ends = new Set(Array.from(targets, (id) => graph.endOf(id)));
    return [...ends].flatMap((id) => (id === but ? [] : (nodeOf.get(id) ?? [])));
  };

  const mustIds = mustUrls.map((url) => ids.add(reader.parse(url)?.key ?? url));
  const wanted = nodesOf([...mustIds, ...read.flatMap(({ needs }) => needs)]);
  const waiting = wanted.flatMap((node) => edge[node - pages.length] ?? []).filter(({ isQueued }) => isQueued);
  return {
    graph: { links: pages.map(({ id, votes }) => Int32Array.from(nodesOf(votes, id))), nodes: nodes.length },
    urls: nodes.map(({ url }) => url),
    must: nodesOf(mustIds),
    needs: pages.map(({ id, needs }) => nodesOf(needs, id)),
    owed: [...waiting.map(({ url }) => url), ...mustUrls.filter((_, at) => !recorded.has(mustIds[at] as number))],
  };
}
