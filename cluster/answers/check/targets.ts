// What a crawl's links name, and where each of those ends, as tables.
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import { MAX_LINKS_PER_PAGE } from '../../../src/content/links/scanned.js';
import type { Client } from '../../client/client.js';
import { createFrom } from '../../tables/bulk.js';
import { type Tables, type TablesOptions, withTables } from '../../tables/tables.js';
import { IS_FOR_MACHINES, IS_HOSTS_OWN } from './for-machines.js';
import { STAND_INS } from './stand-ins.js';
import { type Answer, UNASKED } from './verdict.js';

/** As many as browsers follow. */
export const MAX_REDIRECTS = 20;

export type Reroute = (url: string) => string;

/** A row of `ends`: a target with one fragment, and the answer at the end of its redirects. */
export type End = Answer &
  Readonly<{
    /** The href as written, like `url`, where that is no URL. */
    key: string;
    url: string;
    /** Empty where no element is needed. */
    fragment: string;
    endKey: string;
    endUrl: string;
    endFragment: string;
    /** The URLs that redirected. */
    passed: readonly string[] | null;
    isEndless: boolean;
    reason: string | null;
    reasonCode: string | null;
    /** The end has a seed's origin. */
    isOwn: boolean;
    /** A probe asked for it, which has none of the user's credentials. */
    isProbed: boolean;
    /** What the page there seems to be, in place of the one that was asked for, and the words that say so. */
    standIn: 'soft-404' | 'challenge-page' | null;
    standInWords: string | null;
  }>;

export const IS_UNASKED = `outcome IN (${UNASKED.map(literal)})`;

// What follows `:~:` is text for the browser to find, and `#top` always works. Scripts read the rest: routes (`#/`, `#!`),
// parameters (`#page=2`), and the `#0` or `#_` of a link that is only a button.
const neededPart = (fragment: string): string =>
  `regexp_replace(split_part(${fragment}, ':~:', 1), '(?is)^([/!?].*|[\\w.-]+=.*|[0_]|(t|%[57]4)(o|%[46]f)(p|%[57]0))$', '')`;

// A refresh is a navigation of its own, and takes no fragment along. A `next_fragment` of NULL keeps the link's.
const answersIn = (isProbed: boolean): string => `
  SELECT key, url, outcome, status, reason, reason_code, coalesce(cause_code, reason_code) AS cause_code,
    redirect_key AS next, redirect_to AS next_url, ${isProbed} AS is_probed,
    ${neededPart("if(coalesce(status, 0) < 300, '', redirect_fragment)")} AS next_fragment,
    stand_in.code AS stand_in, stand_in.words AS stand_in_words
  FROM urls LEFT JOIN (${STAND_INS}) stand_in USING (key)`;

// A page that is empty without its script has its ids only in a browser.
const idsIn = (isProbed: boolean): string => `
  SELECT key, ids, ${isProbed} AS is_probed FROM contents JOIN (SELECT key, may_be_shell FROM urls WHERE NOT truncated) USING (key)
  WHERE is_html AND is_read AND NOT (needs_script AND coalesce(may_be_shell, false))`;

// A link of another scheme, such as mailto:, is left out. The pictures for previews come after a page's links.
const namedLinks = (isFolder: boolean): string => `
  CREATE VIEW named_links AS FROM (
    SELECT source_key, source_url, position, href, target_key, target_url, fragment, is_invalid, text FROM page_links
    WHERE (target_key IS NOT NULL OR is_invalid) AND NOT ${IS_FOR_MACHINES}
    UNION ALL
    SELECT key, url, ${MAX_LINKS_PER_PAGE}, image.href, image.key, image.url, NULL, false, ''
    FROM (SELECT key, url, unnest(share_images) AS image FROM contents))
  WHERE NOT ${isFolder ? IS_HOSTS_OWN : false}`;

const LINKS = `
  CREATE VIEW checked_links AS
  SELECT coalesce(rerouted.key, target_key, href) AS key, coalesce(rerouted.url, target_url, href) AS url,
    CASE WHEN fragment IS NULL OR is_invalid THEN '' ELSE ${neededPart('fragment')} END AS fragment,
    is_invalid, source_key, source_url, position, href, text
  FROM named_links LEFT JOIN rerouted ON rerouted.named = target_url`;

// Of a key's spellings, the one that a listing of the crawl comes upon first is shown. A seed is a target too.
const TARGETS = `
  CREATE TABLE places AS
  SELECT key, row_number() OVER (ORDER BY sort_key) << 32 AS place FROM urls 
  WHERE links > 0 OR depth = 0 OR outcome = 'FETCHED';

  CREATE TABLE targets AS
  SELECT key, fragment, url, is_invalid FROM (
    SELECT link.key, fragment, url, is_invalid, min(place + position) AS place
    FROM checked_links link JOIN places ON places.key = source_key GROUP BY ALL
    UNION ALL
    SELECT key, '', url, false, place + 0xffffffff FROM urls JOIN places USING (key) WHERE depth = 0 AND via IS NULL)
  QUALIFY rank() OVER (PARTITION BY key, fragment ORDER BY place) = 1;
  DROP TABLE places`;

// A URL has no record where it was rerouted, or where a limit dropped it. Endless redirects end where they began.
const ENDS = `
  CREATE OR REPLACE TABLE redirects AS
  SELECT answers.key, answers.url, coalesce(rerouted.key, next) AS next, next_fragment
  FROM answers LEFT JOIN rerouted ON rerouted.named = next_url WHERE next IS NOT NULL;

  CREATE OR REPLACE TABLE chains AS
  WITH RECURSIVE chain(start, next, fragment, passed) AS (
    SELECT key, next, next_fragment, [url] FROM redirects
    UNION ALL
    SELECT start, step.next, coalesce(next_fragment, fragment), list_append(passed, url)
    FROM chain JOIN redirects step ON step.key = chain.next WHERE len(passed) <= ${MAX_REDIRECTS})
  SELECT start, fragment, passed, len(passed) > ${MAX_REDIRECTS} AS is_endless, if(is_endless, start, next) AS end_key
  FROM chain WHERE is_endless OR next NOT IN (SELECT key FROM redirects);

  CREATE OR REPLACE TABLE ends AS
  SELECT target.key, target.url, target.fragment, coalesce(end_key, target.key) AS endKey,
    coalesce(answer.url, end_key, target.url) AS endUrl, coalesce(chains.fragment, target.fragment) AS endFragment,
    passed, coalesce(is_endless, false) AS isEndless,
    CASE WHEN is_invalid THEN 'INVALID_URL' WHEN is_endless THEN 'TOO_MANY_REDIRECTS'
      ELSE coalesce(answer.outcome, 'OUT_OF_SCOPE') END AS outcome,
    status, reason, reason_code AS reasonCode, cause_code AS causeCode, coalesce(is_probed, false) AS isProbed,
    stand_in AS standIn, stand_in_words AS standInWords,
    regexp_extract(coalesce(end_key, target.key), '^https?://[^/]+') IN (SELECT origin FROM urls WHERE depth = 0) AS isOwn
  FROM targets target LEFT JOIN chains ON start = target.key
    LEFT JOIN answers answer ON answer.key = coalesce(end_key, target.key)`;

/** Makes `ends`, the view `checked_links`, and the view `page_ids`, with the ids of each page that was read whole. */
export async function findEnds(tables: Tables, reroute: Reroute | undefined): Promise<void> {
  await tables.run(`CREATE VIEW answers AS ${answersIn(false)}; CREATE VIEW page_ids AS ${idsIn(false)}`);
  await tables.run(namedLinks(reroute !== undefined));
  await noteRerouted(tables, reroute);
  await tables.run([LINKS, TARGETS, ENDS].join(';'));
}

const probedFiles = ({ scratchFolder }: Tables): string[] =>
  ['answers', 'ids'].map((name) => literal(join(scratchFolder, `probed-${name}.parquet`)));

/** Copies what the probe's crawl found to where `addProbed` reads it. */
export async function saveProbed(tables: Tables, probed: Client, options: TablesOptions): Promise<void> {
  const [answers, ids] = probedFiles(tables);
  await withTables(
    probed,
    (its) => its.run(`COPY (${answersIn(true)}) TO ${answers}; COPY (${idsIn(true)}) TO ${ids}`),
    options,
  );
}

/** A probe's redirect can lead back into the crawl, whose own answer stands: it was had with the user's credentials. */
export async function addProbed(tables: Tables, reroute: Reroute | undefined): Promise<void> {
  const [answers, ids] = probedFiles(tables);
  await tables.run(`
    DROP TABLE ends;
    CREATE TABLE probed AS FROM read_parquet(${answers}) ANTI JOIN (FROM urls WHERE NOT ${IS_UNASKED}) USING (key);
    CREATE OR REPLACE VIEW answers AS FROM (${answersIn(false)}) ANTI JOIN probed USING (key) UNION ALL FROM probed;
    CREATE OR REPLACE VIEW page_ids AS ${idsIn(false)} UNION ALL FROM read_parquet(${ids})`);
  await noteRerouted(tables, reroute);
  await tables.run(ENDS);
}

function noteRerouted(tables: Tables, reroute: Reroute | undefined): Promise<void> {
  async function* rows(): AsyncIterable<string[]> {
    if (!reroute) return;
    const sql =
      'SELECT * FROM (SELECT target_url AS named FROM named_links UNION SELECT next_url FROM answers) WHERE named NOTNULL';
    for await (const { named } of tables.stream<{ named: string }>(sql)) {
      const address = tables.urls.parse(reroute(tables.urls.parse(named)?.url ?? named));
      if (address && address.url !== named) yield [named, address.key, address.url];
    }
  }
  return createFrom(tables, 'rerouted', 'named VARCHAR, key VARCHAR, url VARCHAR', rows());
}
