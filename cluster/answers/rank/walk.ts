// Numbers the link graph for `pageRank`, and estimates what the unread part of a crawl does with its score.
//
// The unread pages of a host are one node, its edge. Links to them keep their share, so that a page whose links
// mostly leave the crawl does not pour all it has into the few that stay. The edge gives part of its score back to the
// pages that link to it, and hands on the rest as the host's average read page does. A chapter's sections link up to
// it, while the pages in an index do not link to the index; how many of a page's read targets link back tells the two
// apart. With nothing unread, this is plain PageRank.
import { numbersOf } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';
import type { Walk } from './page-rank.js';

// These two, and the square below, were fitted to the three manuals that docs/links.md reports on. A link back weighs
// more than one link of an average page, since leaves have fewer links and pass score among themselves first.
const LINK_BACK_WEIGHT = 6;
const MAX_RETURNED = 0.9;

/** Threads add in any order, which would show in the last digits of a sum of doubles. */
const exactSum = (value: string): string => `sum((${value})::DECIMAL(38, 18))::DOUBLE`;

// A host's URLs have adjacent ids, so its edge comes just before its pages. An edge has no id.
const NODES = `
  CREATE TABLE graph.nodes AS
  SELECT (row_number() OVER (ORDER BY place, id NULLS FIRST) - 1)::INTEGER AS node, id, host, votes, unread
  FROM (
    SELECT id AS place, id, host, votes, 0 AS unread FROM graph.ranked
    UNION ALL
    SELECT min(id), NULL, host, false, count(*) FILTER (kind = 'unread') AS unread
    FROM graph.urls GROUP BY host HAVING unread > 0);

  CREATE TABLE graph.steps AS
  SELECT source.node AS source, target.node AS target, target.is_edge
  FROM graph.votes vote JOIN graph.nodes source ON source.id = vote.source JOIN (
    SELECT id, node, false AS is_edge FROM graph.nodes WHERE unread = 0
    UNION ALL
    SELECT url.id, node, true FROM graph.urls url JOIN graph.nodes USING (host) WHERE kind = 'unread' AND unread > 0
  ) target ON target.id = vote.target;
  DROP TABLE graph.votes`;

const RETURNS = `
  CREATE TABLE graph.pages AS
  SELECT page.node, page.host, page.votes, count(target) AS degree, count(*) FILTER (NOT is_edge) AS to_read,
    count(*) FILTER (target = edge.node) AS to_edge
  FROM graph.nodes page LEFT JOIN (FROM graph.nodes WHERE unread > 0) edge USING (host)
    LEFT JOIN graph.steps ON source = page.node
  WHERE page.unread = 0 GROUP BY ALL;

  CREATE TABLE graph.links_back AS
  SELECT node, to_edge * (count(*) / to_read) ** 2 AS links_back
  FROM graph.pages JOIN graph.steps step ON step.source = node
    SEMI JOIN (FROM graph.steps WHERE target IN (SELECT node FROM graph.pages WHERE to_edge > 0)) back
      ON back.source = step.target AND back.target = step.source
  WHERE to_edge > 0 AND NOT step.is_edge GROUP BY node, to_edge, to_read;

  CREATE TABLE graph.hosts AS
  SELECT host, count(*) AS read, ${exactSum('coalesce(links_back, 0)')} AS all_back,
    ${exactSum('page.votes::INTEGER / greatest(1, degree)')} AS link_shares,
    least(${MAX_RETURNED}, ${LINK_BACK_WEIGHT} * least(1, all_back / unread) * link_shares / read) AS returned
  FROM graph.pages page LEFT JOIN graph.links_back USING (node) JOIN (SELECT host, unread FROM graph.nodes WHERE unread > 0) USING (host)
  GROUP BY host, unread`;

const NODE_ROWS = `
  SELECT unread::DOUBLE, coalesce(degree, 0)::DOUBLE, coalesce((1 - returned) / read, 0),
    coalesce(returned * links_back / nullif(all_back, 0), 0)
  FROM graph.nodes LEFT JOIN (SELECT node, degree FROM graph.pages) USING (node)
    LEFT JOIN graph.links_back USING (node) LEFT JOIN graph.hosts USING (host)
  ORDER BY node`;

/** Within `withLinkGraph`. It adds `graph.nodes`, which has the `id` of each `node`. */
export async function walkOf(tables: Tables): Promise<Walk> {
  await tables.run(`${NODES}; ${RETURNS}`);
  return {
    nodes: () => numbersOf(tables, NODE_ROWS),
    links: (blockNodes) =>
      numbersOf(tables, `SELECT source, target FROM graph.steps ORDER BY target // ${blockNodes}, source`),
  };
}
