// The verdicts on a crawl's links: find where each ends, ask for what the crawl did not, and judge. The crawl is only
// read, and of it only the tables.
import { literal } from '../../../shards/tables/duck.js';
import { shown } from '../../../src/reasons/reason.js';
import type { Address } from '../../../src/web/url/address.js';
import type { Client } from '../../client/client.js';
import { HTML_TYPES } from '../../client/documents.js';
import { openTables, type Tables, type TablesOptions } from '../../tables/tables.js';
import { type About, type Sources, withSources } from './sources.js';
import { addProbed, type End, findEnds, IS_UNASKED, MAX_REDIRECTS, type Reroute } from './targets.js';
import { type LinkVerdict, UNASKED, verdictOn } from './verdict.js';

type Why = Pick<End, 'reason' | 'reasonCode'>;
type Found = Pick<End, 'outcome' | 'status' | keyof Why> &
  Readonly<{
    /** With its fragment only where that is what is missing. As written where it is no URL. */
    url: string;
    verdict: LinkVerdict;
    /** Where its redirects ended. */
    finalUrl: string | null;
  }>;
export type Finding = Found & Readonly<Sources>;

/** `links` counts distinct targets; each is also in `ignored` or `unasked`, or was judged. */
export type Tally = Record<LinkVerdict | 'pages' | 'links' | 'ignored' | 'unasked', number>;

/** `isOwn` says that it has a seed's origin. */
export type Ask = Readonly<{ address: Address; isOwn: boolean; needsBody: boolean }>;

type CheckOptions = Pick<TablesOptions, 'onProgress' | 'signal'> &
  Readonly<{
    /** Gets each URL of a link's redirects, and a missing fragment with its URL. */
    ignores?: (url: string) => boolean;
    accepts?: (status: number) => boolean;
    /** Takes a link to another URL than it names. */
    reroute?: Reroute;
    /** Asks for what the crawl did not, and gives the crawl that has the answers. `asks` can be read again. */
    probe?: (asks: () => AsyncIterable<Ask>) => Promise<Client | undefined>;
  }>;

export const newTally = (): Tally => ({
  pages: 0,
  links: 0,
  broken: 0,
  'missing-fragment': 0,
  unverified: 0,
  ignored: 0,
  unasked: 0,
});

const PAGES = `SELECT count(*) AS pages FROM urls WHERE outcome = 'FETCHED' AND type IN (${HTML_TYPES.map(literal)})`;

const ASKS = `
  SELECT endUrl, passed, isOwn, endFragment <> '' AS needsBody FROM ends WHERE ${IS_UNASKED}
  ORDER BY endKey, key, fragment`;

// After HTML's "the indicated part of the document". GitHub and its kin prefix the ids of a user's text, and a script
// of theirs finds them. A key's first row stands for all of it, so of the others only the missing fragments are read.
const TO_JUDGE = `
  WITH sought AS (
    SELECT DISTINCT endKey, endFragment, isProbed, coalesce(try(url_decode(endFragment)), endFragment) AS name FROM ends
    SEMI JOIN page_ids ON page_ids.key = endKey AND is_probed = isProbed WHERE outcome = 'FETCHED' AND endFragment <> ''),
  present AS (
    FROM (SELECT *, unnest([endFragment, name, 'user-content-' || name]) AS id FROM sought)
    SEMI JOIN (SELECT key AS endKey, is_probed AS isProbed, unnest(ids) AS id FROM page_ids) USING (endKey, isProbed, id))
  SELECT ends.*, name IS NOT NULL AS isMissing
  FROM ends LEFT JOIN (FROM sought ANTI JOIN present USING (endKey, endFragment)) USING (endKey, endFragment)
  QUALIFY isMissing OR rank() OVER (PARTITION BY key ORDER BY fragment) = 1
  ORDER BY key, fragment`;

/** In the order of their URLs. Without `probe` it makes no request. `tally` is whole once the last has been read. */
export async function* checkLinks(
  client: Client,
  options: CheckOptions = {},
  tally = newTally(),
): AsyncIterable<Finding> {
  const { onProgress, signal, reroute } = options;
  const reading: TablesOptions = { onProgress, signal, needs: 'facts' };
  const tables = await openTables(client, reading);
  try {
    Object.assign(tally, ...(await tables.all(PAGES)));
    await findEnds(tables, reroute);
    const probed = await options.probe?.(() => asksOf(tables, options));
    if (probed) await addProbed(tables, probed, reroute, reading);
    yield* withSources(tables, judge(tables, options, tally));
  } finally {
    await tables.close();
  }
}

function isIgnored({ passed, endUrl }: Pick<End, 'passed' | 'endUrl'>, { ignores }: CheckOptions): boolean {
  return ignores !== undefined && [...(passed ?? []), endUrl].some((url) => ignores(url));
}

async function* asksOf(tables: Tables, options: CheckOptions): AsyncIterable<Ask> {
  for await (const end of tables.stream<Pick<End, 'passed' | 'endUrl'> & Omit<Ask, 'address'>>(ASKS)) {
    const address = tables.urls.parse(end.endUrl);
    if (address && !isIgnored(end, options)) yield { address, isOwn: end.isOwn, needsBody: end.needsBody };
  }
}

async function* judge(tables: Tables, options: CheckOptions, tally: Tally): AsyncIterable<About<Found>> {
  function about(end: End, verdict: LinkVerdict, url: string, { reason, reasonCode }: Why): About<Found> {
    tally[verdict]++;
    const { key, outcome, status } = end;
    const found = {
      url,
      verdict,
      outcome,
      status,
      reason,
      reasonCode,
      finalUrl: end.endKey === key ? null : end.endUrl,
    };
    return { found, key, fragment: verdict === 'missing-fragment' ? end.fragment : null };
  }

  // The rows of one key differ only in their fragments.
  let target: Readonly<{ key: string; url: string; isAlive: boolean }> | undefined;
  for await (const end of tables.stream<End & { isMissing: boolean }>(TO_JUDGE)) {
    if (end.key !== target?.key) {
      const state = stateOf(end, options);
      target = { key: end.key, url: end.url, isAlive: state === 'alive' };
      tally.links++;
      if (state === 'ignored' || state === 'unasked') tally[state]++;
      else if (state !== 'alive') yield about(end, state, end.url, whyOf(end));
    }
    if (!target.isAlive || !end.isMissing || isIgnored(end, options)) continue;
    const whole = end.fragment === '' ? target.url : `${target.url}#${end.fragment}`;
    if (!options.ignores?.(whole))
      yield about(end, 'missing-fragment', whole, shown(['missing-fragment', end.endFragment]));
  }
}

function stateOf(end: End, options: CheckOptions) {
  if (isIgnored(end, options)) return 'ignored';
  if (UNASKED.includes(end.outcome)) return 'unasked';
  return end.status !== null && options.accepts?.(end.status) ? 'alive' : verdictOn(end, end.isOwn && !end.isProbed);
}

function whyOf(end: End): Why {
  if (end.isEndless) return shown(['endless-redirects', MAX_REDIRECTS]);
  return end.outcome === 'INVALID_URL' ? shown(['invalid-url']) : end;
}
