// URLs that look like part of an endless space. Honest sites have some of each kind, so none is refused for its looks:
// each kind has a budget (budget.ts).
//
// Invariant: a kind follows from the URL and its claim, and from no setting, so that stored counts stay true.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { hasMoreSlashes, namesIn } from './traps.js';

export type Suspicion = 'session' | 'facets' | 'calendar' | 'path' | 'deep';

// An archive's index leads to any day in a few links. Only "next" and "previous" lead further.
const CALENDAR_DEPTH = 8;
const DEEP_DEPTH = 100;
const MIN_FACETS = 3;
const MAX_PLAIN_SEGMENTS = 16;

const SESSION = /[?&;/](?:[\w.-]{0,30}(?:sess|token|sid)[\w.-]{0,30}[=/-]|s=|\(S\()[\w%.~-]{8,}/i;
const DATE = String.raw`\d{4}(?:[-/_.]W?\d\d?){1,2}|\d\d?[-/.]\d\d?[-/.]\d{4}|(?:19|2\d)\d\d(?:0[1-9]|1[0-2])[0-3]\d`;
// A date that a title follows is a post's, and not a calendar's.
const DATED_PATH = new RegExp(String.raw`(?:^|\D)(?:${DATE})(?:/(?:index|day|week|month|list))?(?:\.[a-z]{3,4}|/)?$`);
const DATED_QUERY = new RegExp(
  String.raw`=(?:${DATE})(?:$|[&T])|[?&](?:y|yr|(?:\w{0,20}_)?(?:year|month|week|day|date))=-?\d`,
  'i',
);
const CALENDAR_WORD = /calend[ae]r|kalender/i;
// These name a document or a page of it, and do not narrow a list.
const NOT_A_FACET = /^(?:[\w-]*id|p|t|pg|page|paged|start|offset|limit)=\d*$/i;

export function suspicionOf(url: string, claim: Pick<Claim, 'depth' | 'via' | 'named'>): Suspicion | undefined {
  const { depth, via, named } = claim;
  if (depth === 0 || via === undefined) return undefined;
  const byDepth = depth > DEEP_DEPTH ? 'deep' : undefined;
  // The user has asked for such links, and an API's cursors look like session ids, facets and dates.
  if (named) return byDepth;
  const path = pathOf(url);
  if (hasNewSession(path, via)) return 'session';
  if (changesFacets(path, via)) return 'facets';
  if (depth > CALENDAR_DEPTH && isDated(path)) return 'calendar';
  if (wanders(path)) return 'path';
  return byDepth;
}

const pathOf = (url: string): string => url.slice(url.indexOf('/', 'https://'.length));

/** One id that is handed from page to page makes no URL twice. A new one on each page does. */
function hasNewSession(path: string, via: string): boolean {
  const session = SESSION.exec(path)?.[0].slice(1);
  // Words and plain numbers are a conference's sessions or a story's id.
  if (session === undefined || !/[=/(-](?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,}[\w%.~-]*$/i.test(session)) return false;
  return !via.includes(session) && SESSION.test(pathOf(via));
}

/** Whether the link leads from a list to the same list under another choice of several filters. */
function changesFacets(path: string, via: string): boolean {
  const mark = path.indexOf('?');
  if (mark < 0) return false;
  const facets = facetsIn(path.slice(mark + 1));
  if (facets.length < MIN_FACETS) return false;
  const from = pathOf(via);
  if (!from.startsWith(path.slice(0, mark + 1))) return false;
  const before = facetsIn(from.slice(mark + 1));
  if (facets.length > before.length) return before.length >= MIN_FACETS - 1;
  const known = new Set(before);
  return facets.some((facet) => !known.has(facet));
}

const facetsIn = (query: string): string[] => query.split(/[&,|]|%2C|%7C/i).filter((term) => !NOT_A_FACET.test(term));

function isDated(path: string): boolean {
  if (DATED_PATH.test(path.split('?', 1)[0] as string) || DATED_QUERY.test(path)) return true;
  return CALENDAR_WORD.test(path) && /\d/.test(path);
}

/** Several relative links that each work anywhere give very many paths before any one name repeats too often. */
function wanders(path: string): boolean {
  if (!hasMoreSlashes(path, 2)) return false;
  const names = namesIn(path);
  if (names.length - new Set(names).size >= 2) return true;
  return hasMoreSlashes(path.split('?', 1)[0] as string, MAX_PLAIN_SEGMENTS);
}
