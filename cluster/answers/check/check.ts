// The verdicts on a crawl's links: find where each ends, ask for what the crawl did not, and judge. The crawl is only
// read, and of it only the tables.
import { literal } from '../../../shards/tables/duck.js';
import { type Reason, shown } from '../../../src/reasons/reason.js';
import type { Address } from '../../../src/web/url/address.js';
import type { Client } from '../../client/client.js';
import { HTML_TYPES } from '../../client/documents.js';
import { openTables, type Tables, type TablesOptions } from '../../tables/tables.js';
import { type About, type FindLines, type Sources, saveFindings, withSources } from './sources.js';
import { NAMES_ERROR_PAGE } from './stand-ins.js';
import { addProbed, type End, findEnds, IS_UNASKED, MAX_REDIRECTS, type Reroute, saveProbed } from './targets.js';
import { type LinkVerdict, UNASKED, verdictOn } from './verdict.js';

// A check also crawls, and reads a second crawl's tables. Past these, DuckDB works in TMPDIR.
const MEMORY_MB = 250;
const RESTING_MB = 48;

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

/** `isOwn` says that it has a seed's origin, and `reasonCode` why the crawl did not ask. */
export type Ask = Readonly<{ address: Address; isOwn: boolean; needsBody: boolean; reasonCode: string | null }>;

type CheckOptions = Pick<TablesOptions, 'onProgress' | 'signal'> &
  Readonly<{
    /** Gets each URL of a link's redirects, and a missing fragment with its URL. */
    ignores?: (url: string) => boolean;
    accepts?: (status: number) => boolean;
    /** Takes a link to another URL than it names. */
    reroute?: Reroute;
    /** Why a link that was never asked for is `unverified`, where it should be named and not only counted. */
    doubts?: (url: string) => Reason | undefined;
    /** Hears of each of the others. */
    onUnasked?: (url: string, ask: Omit<Ask, 'needsBody'>) => void;
    findLines?: FindLines;
    /** Asks for what the crawl did not, and gives the crawl that has the answers. `asks` can be read again. */
    probe?: (asks: () => AsyncIterable<Ask>) => Promise<Client | undefined>;
  }>;

export const newTally = (): Tally => ({
  pages: 0,
  links: 0,
  broken: 0,
  'missing-fragment': 0,
  'soft-404': 0,
  unverified: 0,
  ignored: 0,
  unasked: 0,
});

const PAGES = `SELECT count(*) AS pages FROM urls WHERE outcome = 'FETCHED' AND type IN (${HTML_TYPES.map(literal)})`;

const ASKS = `
  CREATE TABLE asks AS
  SELECT endUrl, passed, isOwn, reasonCode, endFragment <> '' AS needsBody FROM ends WHERE ${IS_UNASKED}
  ORDER BY endKey, key, fragment`;

// After HTML's "the indicated part of the document". GitHub and its kin prefix the ids of a user's text, and a script
// of theirs finds them, as it does the lines of a source file. A key's first row stands for all of it, so of the others only the missing fragments are read.
const TO_JUDGE = `
  WITH sought AS (
    SELECT DISTINCT endKey, endFragment, isProbed, coalesce(try(url_decode(endFragment)), endFragment) AS name FROM ends
    SEMI JOIN page_ids ON page_ids.key = endKey AND is_probed = isProbed WHERE outcome = 'FETCHED' AND endFragment <> ''
      AND (isOwn OR NOT regexp_full_match(endFragment, 'L\\d+(C\\d+)?(-L?\\d+(C\\d+)?)?'))),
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
  const reading: TablesOptions = { onProgress, signal, needs: 'facts', memoryMb: MEMORY_MB };
  const tables = await openTables(client, reading);
  try {
    Object.assign(tally, ...(await tables.all(PAGES)));
    await findEnds(tables, reroute);
    if (await askForTheRest(tables, options, reading)) await addProbed(tables, reroute);
    yield* withSources(tables, judge(tables, options, tally), options.findLines);
  } finally {
    await tables.close();
  }
}

/** The same verdicts, with no request, left in `tables` as `saveFindings` describes. */
export async function defineFindings(tables: Tables): Promise<void> {
  await findEnds(tables, undefined);
  await saveFindings(tables, judge(tables, {}, newTally()));
}

/** Says whether anything was asked for. Meanwhile `tables` rest on disk, and leave the memory to the probe. */
async function askForTheRest(tables: Tables, options: CheckOptions, reading: TablesOptions): Promise<boolean> {
  if (!options.probe) return false;
  await tables.run(`${ASKS}; SET memory_limit = '${RESTING_MB}MiB'`);
  const probed = await options.probe(() => asksOf(tables, options));
  if (probed) await saveProbed(tables, probed, reading);
  await tables.run(`DROP TABLE asks; SET memory_limit = '${MEMORY_MB}MiB'`);
  return probed !== undefined;
}

function isIgnored({ passed, endUrl }: Pick<End, 'passed' | 'endUrl'>, { ignores }: CheckOptions): boolean {
  return ignores !== undefined && [...(passed ?? []), endUrl].some((url) => ignores(url));
}

async function* asksOf(tables: Tables, options: CheckOptions): AsyncIterable<Ask> {
  for await (const end of tables.stream<Pick<End, 'passed' | 'endUrl'> & Omit<Ask, 'address'>>('FROM asks')) {
    const address = tables.urls.parse(end.endUrl);
    const { isOwn, needsBody, reasonCode } = end;
    if (address && !isIgnored(end, options)) yield { address, isOwn, needsBody, reasonCode };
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
      const doubt = state === 'unasked' ? options.doubts?.(end.endUrl) : undefined;
      if (doubt) yield about(end, 'unverified', end.url, shown(doubt));
      else if (state === 'ignored' || state === 'unasked') tally[state]++;
      else if (state !== 'alive') yield about(end, state, end.url, whyOf(end, state));
      const address = state === 'unasked' && !doubt ? tables.urls.parse(end.endUrl) : undefined;
      if (address) options.onUnasked?.(end.endUrl, { address, isOwn: end.isOwn, reasonCode: end.reasonCode });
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
  if (end.status !== null && options.accepts?.(end.status)) return 'alive';
  if (end.standIn === 'challenge-page' && !end.isEndless) return 'unverified';
  const verdict = verdictOn(end, end.isOwn && !end.isProbed);
  return verdict === 'alive' && end.standIn === 'soft-404' && !NAMES_ERROR_PAGE.test(end.url) ? 'soft-404' : verdict;
}

function whyOf(end: End, verdict: LinkVerdict): Why {
  const isNews = end.standIn === 'soft-404' ? verdict === 'soft-404' : end.causeCode !== 'challenge';
  if (end.standIn && isNews) return shown([end.standIn, end.status ?? 0, end.standInWords ?? '']);
  if (end.isEndless) return shown(['endless-redirects', MAX_REDIRECTS]);
  return end.outcome === 'INVALID_URL' ? shown(['invalid-url']) : end;
}
