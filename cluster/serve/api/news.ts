// The answers of the routes that say what a recrawl has found.
import { isoTime, parseTime } from '../../../src/base/units.js';
import type { News, Survey } from '../../answers/changes/survey.js';
import type { Rows } from '../../answers/sql/session.js';
import type { Client } from '../../client/client.js';
import { findPage, urlsFor } from '../../client/find-page.js';
import type { CrawlAccess } from './crawl-access.js';
import { pageByOffset, windowOf } from './paging.js';
import { refusal } from './problem.js';
import { filterOf } from './reading.js';
import type { ApiRequest, Served } from './route.js';

export const KINDS = ['added', 'changed', 'moved', 'gone', 'unchecked'] as const;
export const NEWS_COLUMNS = ['url', 'change', 'to', 'at', 'reason'] as const;
const SORTS = ['url', 'change', 'at'] as const;

// So the first rows come at once, however large the crawl.
const STEP_MS = 400;
// For all crawls together. The one that was asked for longest ago gives way.
const MAX_SURVEYS = 4;
// "An hour ago" moves on, and a survey from a time this near to it will do.
const SAME_TIME_MS = 60_000;

type Kept = Readonly<{ access: CrawlAccess; asked: string; stamp: string; survey: Survey }>;
let kept: readonly Kept[] = [];

const surveying = () => import('../../answers/changes/survey.js');

export function news({ access }: Served, { query }: ApiRequest) {
  const [window, isWanted, order] = [windowOf(query), kindTest(query), orderOf(query)];
  return access.read(async (client, missing) => {
    const survey = await surveyFor(access, client, query);
    if (!survey) return { items: [], next: null, since: null, counts: {}, compared: 0, isWhole: true };
    await survey.advance(client, STEP_MS);
    // It has passed over the pages of those shards.
    if (missing.size > 0) kept = kept.filter((each) => each.survey !== survey);
    const { rows, counts, compared, isWhole, truncated, sinceMs } = survey;
    return {
      ...pageByOffset(rows.filter(isWanted).sort(order), window),
      ...{ since: isoTime(sinceMs), counts, compared, isWhole, truncated },
      ...(missing.size > 0 && { missingShards: [...missing] }),
    };
  });
}

/** Read anew and in the crawl's order, so that it has no limit. */
export function newsRows({ access }: Served, query: URLSearchParams): AsyncIterable<Rows> {
  const [isWanted, filter, names] = [kindTest(query), filterOf(query), [...NEWS_COLUMNS]];
  return access.stream(async function* (client) {
    const [{ newsOf }, sinceMs] = await Promise.all([surveying(), sinceOf(client, query)]);
    yield { names, rows: [] };
    if (sinceMs === undefined) return;
    for await (const page of client.pages({ ...filter, after: undefined })) {
      const found = await newsOf(client, page, sinceMs);
      // Also where there is no row, so that the search ends when the caller leaves or the crawl is deleted.
      yield { names, rows: found && isWanted(found) ? [names.map((name) => found[name] ?? null)] : [] };
    }
  });
}

export function pageChange({ access }: Served, { query }: ApiRequest) {
  return access.read(async (client) => {
    const { changeSince } = await import('../../answers/changes/changes.js');
    const page = await findPage(client, urlsFor(query.get('url') as string), 'GET /pages');
    const sinceMs = await sinceOf(client, query);
    const change = sinceMs === undefined ? undefined : await changeSince(client, page, sinceMs, { diff: true });
    return { url: page.url, diff: change?.diff ?? null };
  });
}

/** While the crawl runs, a survey is taken to its end before the next begins, or none would ever end. */
async function surveyFor(access: CrawlAccess, client: Client, query: URLSearchParams): Promise<Survey | undefined> {
  const [{ Survey }, sinceMs, status] = await Promise.all([surveying(), sinceOf(client, query), client.status()]);
  if (sinceMs === undefined) return undefined;
  const filter = filterOf(query);
  const asked = JSON.stringify([query.get('since') || sinceMs, filter.site]);
  const stamp = JSON.stringify([status.state, status.byOutcome, status.rechecks, status.bytes]);
  const old = kept.find((each) => each.access === access && each.asked === asked);
  const isCurrent = old?.stamp === stamp && sinceMs - old.survey.sinceMs < SAME_TIME_MS;
  const isUnderWay = old?.survey.isWhole === false && (status.state === 'running' || old.stamp === stamp);
  const goesOn = isCurrent || isUnderWay || windowOf(query).after !== undefined;
  const now = old && goesOn ? old : { access, asked, stamp, survey: new Survey(sinceMs, filter) };
  kept = [now, ...kept.filter((each) => each !== old)].slice(0, MAX_SURVEYS);
  return now.survey;
}

async function sinceOf(client: Client, query: URLSearchParams): Promise<number | undefined> {
  const typed = query.get('since');
  return typed ? parseTime(typed, Date.now()) : (await client.status()).recrawlStartedAtMs;
}

function kindTest(query: URLSearchParams): (row: News) => boolean {
  const wanted = query.get('change');
  if (!wanted) return () => true;
  if (KINDS.some((kind) => kind === wanted)) return ({ change }) => change === wanted;
  throw refusal('BAD_PARAMETER', `change: Give one of ${KINDS.join(', ')}.`);
}

function orderOf(query: URLSearchParams): (a: News, b: News) => number {
  const typed = query.get('sort');
  if (!typed) return () => 0;
  const field = SORTS.find((name) => name === typed.replace(/^-/, ''));
  if (!field) throw refusal('BAD_PARAMETER', `sort: Give one of ${SORTS.join(', ')}.`);
  const sign = typed.startsWith('-') ? -1 : 1;
  const keyOf = (row: News): string => row[field] ?? '';
  return (a, b) => sign * (Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}
