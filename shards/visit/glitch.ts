// Answers that claim success, and look like a server's bad moment when set beside the good copy.
//
// Invariant: a doubt only delays. An answer that stays is believed, so a wrong guess here hides no change for good.
import type { Response } from '../../src/ports/fetcher.js';
import type { Reason } from '../../src/reasons/reason.js';
import { decodeText } from '../../src/text/charset.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { DAY_MS } from '../model/change-rate.js';
import type { Observation } from '../model/conclusion.js';
import { HIDDEN, TAG } from '../policy/content-filter.js';

/** The answer is believed at this check in a row, or at any that comes this long after the first. */
const DOUBTED_CHECKS = 3;
const DOUBTED_MS = DAY_MS;

export const hasLasted = (checks: number, spanMs: number): boolean => checks >= DOUBTED_CHECKS || spanMs >= DOUBTED_MS;

// A larger body is not read again. It is no notice, and only the connection can show that it was cut.
const MAX_READ_BYTES = 2 * 1024 * 1024;
// A notice says little. Inside a site's own frame, it has the menus' words too.
const MAX_BARE_CHARS = 400;
const MAX_FRAMED_CHARS = 3000;

const TROUBLE = new RegExp(
  [
    '(?:under|for|scheduled|undergoing|site) maintenance|maintenance (?:mode|in progress)|^maintenance\\b',
    'temporarily (?:unavailable|down|offline)|service (?:is )?unavailable|be (?:right )?back (?:soon|shortly)|ll be (?:right )?back',
    '(?:server|database|application|fatal|internal|unexpected) error|error (?:has )?occurred|error establishing|critical error',
    '^(?:error|oops)\\W*(?:\\d{3}\\b|[|–—-]|$)|something went wrong|bad gateway|gateway time-?out|try again (?:later|in a)',
    'too many (?:requests|connections)|access denied|request (?:rejected|blocked|unsuccessful)|(?:404|page) not found',
    'just a moment|checking your browser|you are (?:a )?human|are you a (?:ro)?bot|^(?:please )?(?:log|sign) ?in\\b',
    'wartungs(?:arbeiten|modus)|en maintenance|en mantenimiento|in manutenzione|em manutenção|メンテナンス中|维护中',
  ].join('|'),
  'i',
);
const HEADING = /<h1\b[^<>]*>(.{0,300}?)<\/h1/is;
const DETOUR =
  /(?:^|[/.])(?:(?:wp-)?log[_-]?[io]n|sign[_-]?in|sso|o?auth2?|authorize|errors?|50[0-4]|maintenance|unavailable|offline|sorry|captcha|challenge|consent|waiting-?room)(?:[/.]|$)/i;

/** Why `found` should not replace `good` at first sight, if there is a cause. */
export function glitchIn(url: string, good: Observation, found: Observation, response: Response): Reason | undefined {
  if (good.outcome !== 'FETCHED') return undefined;
  if (found.redirectTo !== undefined)
    return isDetour(url, found.redirectTo, found.status) ? ['detour', found.redirectTo] : undefined;
  if (found.outcome !== 'FETCHED') return undefined;
  const sign = signIn(good, found, response);
  return sign && ['glitch', sign];
}

function signIn(good: Observation, found: Observation, { head, body }: Response) {
  const [had, has] = [good.bytes ?? 0, found.bytes ?? 0];
  const decoded = (): Buffer => decodeWhole(head.headers, Buffer.concat(body), MAX_READ_BYTES);
  if (found.truncated && !good.truncated) return 'cut short';
  if (has === 0) return had > 0 ? 'empty' : undefined;
  if (found.status === 202 && good.status !== 202) return 'a notice';
  if (found.family === 'pdf' && has < had && has <= MAX_READ_BYTES && !decoded().includes('%%EOF', -1024))
    return 'cut short';
  const isRetitled = found.title !== good.title;
  const isRetyped = found.family !== good.family;
  if (found.charset === undefined || has > MAX_READ_BYTES || !(has < had || isRetitled || isRetyped)) return undefined;

  const source = decodeText(decoded(), found.charset).trim();
  if (has < had && !isRetyped && isUnfinished(source, found, has < had * 0.9)) return 'cut short';
  const isHtml = found.family === 'html';
  const text = isHtml ? wordsOf(source) : source;
  const isHalved = has < had / 2;
  if (text === '') return isHalved && !good.mayBeShell ? 'empty' : undefined;
  if (text.length > MAX_FRAMED_CHARS) return undefined;
  if (isRetyped && isHtml) return 'a notice';

  const isBare = text.length <= MAX_BARE_CHARS;
  // In any language: the title is another, and next to nothing is left.
  if (isBare && isRetitled && has < had / 5 && had > 5 * MAX_BARE_CHARS) return 'a notice';
  if (isBare && isHalved && found.family === 'json' && /^\{\s*"errors?"\s*:/.test(text)) return 'a notice';
  if (TROUBLE.test(good.title ?? '')) return undefined;
  const said = [
    found.title ?? '',
    isRetitled || has < had * 0.8 ? wordsOf(HEADING.exec(source)?.[1] ?? '') : '',
    isBare && (isRetitled || isRetyped || isHalved) ? text : '',
  ];
  return said.some((words) => TROUBLE.test(words)) ? 'a notice' : undefined;
}

const wordsOf = (html: string): string => html.replace(HIDDEN, ' ').replace(TAG, ' ').replace(/\s+/g, ' ').trim();

/** HTML may leave its end tags out, so there their lack counts only if much else is missing. */
function isUnfinished(source: string, { family }: Observation, hasShrunk: boolean): boolean {
  if (family === 'json') return /^[[{]/.test(source) && !isJson(source) && !source.split(/\n+/).every(isJson);
  if (family !== 'html' && family !== 'xml') return false;
  if (/^<[a-z/][^>]*$/i.test(source.slice(source.lastIndexOf('<')))) return true;
  const root = (family === 'xml' ? /<(rss|feed|urlset|sitemapindex)[\s>]/ : /<(html|body)[\s>]/i).test(source);
  return root && hasShrunk && !/<\/(?:html|body|rss|feed|urlset|sitemapindex)\s*>/i.test(source);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** To a login or error page; or, for the time being, to the home page or to one that is told the way back. */
function isDetour(url: string, target: string, status: number | undefined): boolean {
  const [from, to] = [new URL(url), new URL(target)];
  const namesTrouble = ({ hostname, pathname }: URL): boolean =>
    DETOUR.test(pathname) || (from.hostname !== to.hostname && DETOUR.test(hostname.split('.')[0] ?? ''));
  if (namesTrouble(to) && !namesTrouble(from)) return true;
  if (status === 301 || status === 308 || to.pathname === from.pathname) return false;
  const leadsBack = (value: string): boolean =>
    value.includes('/') && URL.parse(value, url)?.pathname === from.pathname;
  return to.href === `${from.origin}/` || [...to.searchParams.values()].some(leadsBack);
}
