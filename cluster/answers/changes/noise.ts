// Text that differs from one fetch to the next while the page says the same: tokens, and the time it was built.
// Invariant: a number or a date is left out only right behind words that say it is one of those.
import { messageOf, ShoalError } from '../../../src/base/errors.js';

const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th|\.)?`;
const TIME_PART = [
  String.raw`\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}T?`,
  String.raw`\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]\.?m\b\.?)?(?: ?(?:Z|UTC|GMT|[ECMP][SD]T|CES?T|BST)\b)?(?: ?[+-]\d\d:?\d\d)?(?: \d{4}\b)?`,
  String.raw`${DAY} (?:of )?${MONTH}(?:,? \d{4})?`,
  String.raw`${MONTH} (?:\d{4}|${DAY}(?![\d:])(?:,? \d{4})?)`,
  String.raw`(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b`,
  String.raw`(?:\d{1,9}(?:\.\d{1,9})?|an?) ?(?:ms|s|(?:millisecond|sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?)\b(?: ago)?`,
  String.raw`today|yesterday|just now|\d{10}(?:\d{3})?\b`,
].join('|');
// Within a sentence, "built in May 1990" and "updated on 3 May" are content.
const STAMP_WORDS = [
  String.raw`\blast[ -](?:updated?|modified|edited|changed?|built|generated|reviewed|published)`,
  String.raw`\b(?:page|site|documentation) (?:was )?(?:updated|modified|(?:re)?built|generated|rendered|served|loaded)`,
  '(?:^|[.|·•(–—-] ?)(?:updated|generated|rendered|(?:re)?built(?= at| on|:)|build (?:date|time)|server time)',
].join('|');
const STAMP = new RegExp(`(${STAMP_WORDS})(?:(?:[ ,:(]|\\b(?:on|at|in)\\b){0,6}(?:${TIME_PART})){1,5}`, 'gi');

const NAMED_TOKEN =
  /\b((?:[cx]srf|nonce|cache[ _-]?buster)(?:[ _-]?token)?|(?:request|session|trace|ray|build|correlation)[ _-]?(?:id|token))(?:["']? ?[:=] ?["']?[\w+/=.-]{4,}| (?=[a-z_-]{0,64}\d)[\w+/=-]{6,})/gi;
// A token may also be a thing with a price, so the word alone is not enough.
const PLAIN_TOKEN = /(token["']? ?[:=]? ?["']?)(?=[a-z_-]{0,64}\d)[\w+/=-]{8,}/gi;
const CACHE_BUSTER = /([?&](?:v|ver|t|ts|_|cb|rev|hash|sid)=)[\w.-]+/gi;
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const LONG_WORD = /[\w+/-]{16,}={0,2}/g;
const CHECKSUM = /\b(?:sha-?\d*|md5|checksum|fingerprint|commit)/i;

/** Hex, or letters and digits that alternate more than those of any name do. */
function looksRandom(word: string): boolean {
  if (/^[\da-f]+$/i.test(word)) return /[a-f]/i.test(word) && /\d/.test(word);
  if (word.length < 20 || !/[a-z]/.test(word)) return false;
  const turns = word.match(/[a-z](?=[A-Z\d])|\d(?=[a-zA-Z])|[A-Z](?=\d)/g)?.length ?? 0;
  return turns >= word.length / (/\d/.test(word) ? 6 : 4);
}

export const withoutRandom = (text: string): string =>
  text.replace(UUID, '').replace(LONG_WORD, (word) => (looksRandom(word) ? '' : word));

/** What is compared of a line. Empty where nothing is left. */
export function withoutNoise(line: string, ignored: readonly RegExp[] = []): string {
  const kept = ignored
    .reduce((text, pattern) => text.replace(pattern, ''), line)
    .replace(STAMP, '$1')
    .replace(NAMED_TOKEN, '$1')
    .replace(PLAIN_TOKEN, '$1')
    .replace(CACHE_BUSTER, '$1')
    .replace(UUID, '');
  return (CHECKSUM.test(kept) ? kept : withoutRandom(kept)).trimEnd();
}

/** A regular expression, with or without the `re:` that other patterns need. */
export function compileIgnored(text: string): RegExp {
  try {
    const source = text.replace(/^re:/, '');
    if (source === '') throw new Error('it is empty');
    return new RegExp(source, 'gi');
  } catch (error) {
    const message = `"${text}" is no regular expression (${messageOf(error)}). Write it like '\\d+ views'.`;
    throw new ShoalError('BAD_PATTERN', 'input', message);
  }
}
