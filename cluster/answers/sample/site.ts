// Reads what a crawl knows of its site into a `SampleGraph`. Links count as they do in `shoal rank`.
import type { Client } from '../../client/client.js';
import { type Tables, withTables } from '../../tables/tables.js';
import { withLinkGraph } from '../rank/link-graph.js';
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

// The read pages in the order of their first fetches, and then the edge.
const NODES = `
  CREATE TABLE graph.nodes AS
  SELECT id, url, outcome, (row_number() OVER (ORDER BY kind = 'unread', at_ms, id) - 1)::INTEGER AS node
  FROM graph.urls JOIN (
    SELECT key, url, outcome,
      if(outcome = 'FETCHED', coalesce((history_json ->> '$[0].atMs')::DOUBLE, fetched_at_ms, 0), 0) AS at_ms
    FROM main.urls) USING (key)
  WHERE kind = 'unread' OR id IN (SELECT id FROM graph.ranked)`;

const VOTES = `
  SELECT source.node AS source, target.node AS target
  FROM graph.votes vote JOIN graph.nodes source ON source.id = vote.source JOIN graph.nodes target ON target.id = vote.target
  ORDER BY ALL`;

// A page that is not itself a node, as its canonical stands for it, still has needs.
const NEEDS = `
  SELECT source.node AS source, target.node AS target
  FROM page_links link JOIN graph.urls page ON page.key = source_key JOIN graph.ends ON ends.key = target_key
    JOIN graph.nodes target ON target.id = end_id LEFT JOIN graph.nodes source ON source.id = page.id
  WHERE page.kind = 'page' AND (link.kind = 'canonical' OR (link.kind = 'alternate' AND hreflang <> ''))
  GROUP BY page.id, source.node, target.node ORDER BY page.id, min(position)`;

const NAMED = `
  SELECT key, node FROM graph.ends LEFT JOIN graph.nodes ON nodes.id = end_id WHERE key IN (SELECT unnest($1))`;

export function readSite(client: Client, mustUrls: readonly string[]): Promise<Site> {
  return withTables(client, (tables) => withLinkGraph(tables, () => siteIn(tables, mustUrls)), { needs: 'links' });
}

async function siteIn(tables: Tables, mustUrls: readonly string[]): Promise<Site> {
  await tables.run(NODES);
  const nodes = await tables.all<{ url: string; outcome: string }>(
    'SELECT url, outcome FROM graph.nodes ORDER BY node',
  );
  const pages = nodes.filter(({ outcome }) => outcome === 'FETCHED');
  const links = pages.map((): number[] => []);
  for await (const batch of tables.batches<{ source: number; target: number }>(VOTES)) {
    for (const { source, target } of batch) links[source]?.push(target);
  }

  const keyOf = (url: string): string => tables.urls.parse(url)?.key ?? url;
  const named = await tables.all<{ key: string; node: number | null }>(NAMED, [mustUrls.map(keyOf)]);
  const nodeOf = new Map(named.map(({ key, node }) => [key, node]));
  const wanted = new Set(mustUrls.flatMap((url) => nodeOf.get(keyOf(url)) ?? []));
  const must = [...wanted];
  const needs = pages.map((): number[] => []);
  for await (const { source, target } of tables.stream<{ source: number | null; target: number }>(NEEDS)) {
    wanted.add(target);
    if (source !== null && source !== target) needs[source]?.push(target);
  }
  const waiting = [...wanted].flatMap((node) => nodes[node] ?? []).filter(({ outcome }) => outcome === 'QUEUED');
  return {
    graph: { links, nodes: nodes.length },
    urls: nodes.map(({ url }) => url),
    must,
    needs,
    owed: [...waiting.map(({ url }) => url), ...mustUrls.filter((url) => !nodeOf.has(keyOf(url)))],
  };
}
