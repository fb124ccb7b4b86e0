// What happened to one page between two of its states.
import { createHash } from 'node:crypto';
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';
import { compared, type History, isGone, isRedirect, isSame, type State } from './history.js';
import { textDiff } from './text-diff.js';
import { hasVersions, isAsset, type TextFilter, type Version, versionOf } from './version.js';

export type Change = Readonly<{
  url: string;
  change: 'added' | 'changed' | 'moved' | 'gone';
  /** Where a page that has moved leads. */
  to?: string;
  /** When the capture that first showed it was made. */
  at: string;
  /** When the copy that it is compared with was made. */
  previousAt?: string;
  /** The same whenever this change is told. It is made of what was fetched, and of nothing that was extracted. */
  id: string;
  diff?: string;
}>;

export type Comparison = TextFilter & Readonly<{ diff?: boolean }>;

const NOTHING: Version = { fingerprint: '', lines: [] };
const SOMETHING: Version = { fingerprint: 'unread' };

/** Between the states at two indices, the first of which may be -1. `undefined` where nothing that matters differs. */
export async function changeBetween(
  history: History,
  [from, until]: readonly [number, number],
  comparison: Comparison,
): Promise<Change | undefined> {
  const { page, states } = history;
  if (isAsset(page.type)) return undefined;
  const after = await history.standingAt(until);
  if (!after || states.indexOf(after) <= from) return undefined;
  let before = await history.standingAt(from);
  // What moved and is now gone is set against its last copy.
  while (before && isGone(after.response) && (await history.targetOf(before)) !== undefined)
    before = await history.standingAt(states.indexOf(before) - 1);
  if (before ? isSame(before, after) : isRespelling(page)) return undefined;

  const to = await history.targetOf(after);
  const [had, has] = [await withCopy(history, before), await withCopy(history, after)];
  if (to === page.url || (!has && to === undefined && !isGone(after.response))) return undefined;
  const [first, second] = had && has ? compared(had, has) : [had?.dom ?? had?.response, has?.dom ?? has?.response];
  const showsDiff = comparison.diff && to === undefined;
  const filter = (first && second) || showsDiff ? comparison : undefined;
  // Both are extracted now, by this version of shoal.
  const old = first ? await readVersion(history, first, filter) : NOTHING;
  const now = second ? await readVersion(history, second, filter) : NOTHING;
  if (!old || !now || old.fingerprint === now.fingerprint) return undefined;
  const change = has ? (had ? 'changed' : 'added') : to === undefined ? 'gone' : 'moved';
  return {
    url: page.url,
    change,
    to,
    at: new Date(after.atMs).toISOString(),
    previousAt: had && new Date(had.atMs).toISOString(),
    id: createHash('sha256')
      .update([page.url, change, after.atMs, after.response.digest].join(' '))
      .digest('hex')
      .slice(0, 32),
    diff: showsDiff && old.lines && now.lines ? textDiff(old.lines, now.lines) : undefined,
  };
}

/** The state itself, if the page had content then. */
async function withCopy(history: History, state: State | undefined): Promise<State | undefined> {
  if (!state || isGone(state.response) || isRedirect(state.response)) return undefined;
  return (await history.targetOf(state)) === undefined ? state : undefined;
}

/** A known page under another query, as a link with a token in it makes on every visit. */
function isRespelling({ url, duplicateOf }: Page): boolean {
  return url.includes('?') && url.split('?')[0] === duplicateOf?.split('?')[0];
}

/** Without a `filter` no text is extracted: any copy differs from none. */
async function readVersion(history: History, capture: Capture, filter?: TextFilter): Promise<Version | undefined> {
  const stored = await history.read(capture);
  // A copy on a lost disk is known only by its digest. A false alarm is better than silence.
  if (!stored) return { fingerprint: capture.digest };
  const { type, charset } = stored.observation;
  const source = { url: history.page.url, type, charset };
  if (filter) return versionOf(stored.body, source, filter);
  return hasVersions(stored.body, source) ? SOMETHING : undefined;
}
