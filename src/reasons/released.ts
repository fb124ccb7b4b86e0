// Stores of format 1, and the shoal that wrote them, give a reason as a sentence. Only this module reads one.
// The patterns are those sentences as released, so they do not follow a change of wording in table.ts.
import type { ReasonCode } from './reason.js';

/** Branded, so that no new code can give a sentence as a reason. */
export type Sentence = string & { readonly isReleased: true };

/** The reasons that shoal acts on, after those that can have them as their cause. */
const SIGNS: readonly (readonly [ReasonCode, RegExp])[] = [
  ['host-given-up', /^Its host kept failing/],
  ['robots-unreadable', /^Its robots\.txt could not be read/],
  ['proxy-unreachable', /The proxy given with \S+ cannot be reached/],
  ['dns-unanswered', /The DNS server gave no answer/],
  ['tls-incomplete-chain', /sent an incomplete chain of certificates/],
  ['challenge', /It is a challenge that only a browser may pass\.$/],
  ['redirect', /^The server answered .*, to \S+\.$/],
  ['max-depth', /^It is deeper than --max-depth/],
  ['max-redirects', /^It lies behind more than \d+ redirects/],
  ['max-pages-per-host', /^Its \w+ has reached --max-pages-per-host/],
];

export function codesInSentence(sentence: string): ReasonCode[] {
  const codes = SIGNS.filter(([, sign]) => sign.test(sentence)).map(([code]) => code);
  return codes.length > 0 ? codes : ['other'];
}

/** A redirect's Location, with its fragment. Empty for any other reason. */
export const targetInSentence = (sentence: string): string =>
  /^The server answered .*, to (\S+)\.$/s.exec(sentence)?.[1] ?? '';
