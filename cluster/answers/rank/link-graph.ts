// What each URL of a crawl is, and which page a link to it reaches, as tables in the schema `graph`.
import { literal } from '../../../shards/tables/duck.js';
import { HTML_TYPES } from '../../client/documents.js';
import type { Tables } from '../../tables/tables.js';

// Longer than any chain that a browser follows. Past it, the chain is taken for a loop.
const MAX_HOPS = 32;

/** From a table of `id` and `next`, where each chain ends. One that does not end has no row. */
const endsOf = (steps: string): string => `
  WITH RECURSIVE chain(id, place, hops) AS (
    SELECT id, next, 1 FROM ${steps}
    UNION ALL
    SELECT chain.id, next, hops + 1 FROM chain JOIN ${steps} step ON step.id = place WHERE hops < ${MAX_HOPS})
  SELECT id, place FROM chain ANTI JOIN ${steps} step ON step.id = place`;

// Ids follow the order of listings, from 1. The id 0 is a URL without a record. A `file` was fetched but is not HTML.
const URLS = `
  CREATE TABLE graph.urls AS
  SELECT row_number() OVER (ORDER BY sort_key)::INTEGER AS id, key, sort_key, host, redirect_key,
    CASE WHEN outcome IN ('QUEUED', 'OVER_LIMIT') THEN 'unread'
      WHEN outcome = 'REDIRECTED' AND redirect_key IS NOT NULL THEN 'redirect'
      WHEN outcome <> 'FETCHED' THEN 'other'
      WHEN type IN (${HTML_TYPES.map(literal)}) THEN 'page'
      ELSE 'file' END AS kind,
    kind = 'page' AND NOT nofollow AS votes
  FROM main.urls`;

// A canonical counts only if it names a fetched page and ends somewhere.
const ENDS = `
  CREATE TABLE graph.redirects AS
  SELECT source.id, coalesce(target.id, 0) AS next
  FROM graph.urls source LEFT JOIN graph.urls target ON target.key = source.redirect_key WHERE source.kind = 'redirect';

  CREATE TABLE graph.landings AS
  SELECT id, key, coalesce(place, id) AS landing FROM graph.urls LEFT JOIN (${endsOf('graph.redirects')}) USING (id);

  CREATE TABLE graph.canonicals AS
  SELECT source.id, target.id AS next
  FROM (FROM page_links WHERE kind = 'canonical') link
    SEMI JOIN (SELECT source_key, min(position) AS position FROM page_links WHERE kind = 'canonical' GROUP BY ALL) first
      USING (source_key, position)
    JOIN graph.urls source ON source.key = link.source_key
    JOIN graph.landings named ON named.key = link.target_key
    JOIN graph.urls target ON target.id = named.landing
  WHERE source.kind = 'page' AND target.kind = 'page' AND source.id <> target.id;

  CREATE TABLE graph.ends AS
  SELECT start.id, key, coalesce(place, landing) AS end_id
  FROM graph.landings start LEFT JOIN (${endsOf('graph.canonicals')}) chain ON chain.id = landing;
  DROP TABLE graph.landings`;

// Many links to one page are one vote, and a page has none for itself. A URL that leads on has its own inlinks too.
const VOTES = `
  CREATE TABLE graph.links AS
  SELECT source.id AS source, target.id AS target, target.end_id
  FROM page_links JOIN graph.urls source ON source.key = source_key JOIN graph.ends target ON target.key = target_key
  WHERE is_vote AND source.votes;

  CREATE TABLE graph.votes AS SELECT DISTINCT source, end_id AS target FROM graph.links WHERE end_id <> source;

  CREATE TABLE graph.inlinks AS
  SELECT target AS id, count(*)::INTEGER AS inlinks
  FROM (FROM graph.votes
    UNION ALL SELECT DISTINCT source, target FROM graph.links WHERE target NOT IN (source, end_id))
  GROUP BY ALL;
  DROP TABLE graph.links`;

// A file is ranked only if a page links to it, which leaves assets out.
const RANKED = `
  CREATE TABLE graph.ranked AS
  SELECT id, host, votes FROM graph.urls JOIN graph.ends USING (id) LEFT JOIN graph.inlinks USING (id)
  WHERE (kind = 'page' AND end_id = id) OR (kind = 'file' AND inlinks > 0)`;

/**
 * While `work` runs, the schema `graph` has `urls` (id, key, sort_key, host, kind), `ends` (id, key, end_id: where its redirects
 * and canonicals lead), `votes` (source, target), `inlinks` (id, inlinks) and `ranked` (id, host, votes).
 */
export async function withLinkGraph<Result>(tables: Tables, work: () => Promise<Result>): Promise<Result> {
  await tables.run(['CREATE SCHEMA graph', URLS, ENDS, VOTES, RANKED].join(';'));
  const result = await work();
  await tables.run('DROP SCHEMA graph CASCADE');
  return result;
}
