// The seeds in one line of a list, or in one cell of a table.
import { type Judged, judgeSeed, unpadded } from './seed-url.js';

const WHOLE_URL = /^https?:\/\//i;
// A dotted name that ends in letters, an IP address, localhost, or any name with a port.
const BARE_HOST =
  /^(\/\/)?([\p{L}\p{M}\p{N}_.-]+\.(xn--[\w-]+|[\p{L}\p{M}]{2,})\.?|\d+(\.\d+){3}|\[[\da-f:.]+\]|localhost|[a-z][\w-]*(?=:\d))(:\d+)?([/?#]|$)/iu;

// What lists, mail and spreadsheets put around a URL. The last group of each is the URL.
const WRAPPINGS: readonly RegExp[] = [
  /^(?:[-*•]|\d+[.)]?)\s+(.+)$/,
  /^=HYPERLINK\("([^"]+)"/i,
  /^\[[^\]]*\]\((\S+)\)$/,
  /^<(.+)>[,;]?$/,
  /^=?["“'‘](.*)["”'’][,;]?$/s,
  /^["'](.+)$/,
];

function unwrapped(cell: string): string {
  let text = unpadded(cell);
  if (WHOLE_URL.test(text)) return text;
  for (const wrapping of WRAPPINGS) text = wrapping.exec(text)?.[1]?.trim() ?? text;
  return text;
}

/** How surely a cell holds a seed: 2 for a whole URL, 1 for a bare host name, 0 for anything else. */
export function seedLikeness(cell: string): 0 | 1 | 2 {
  const text = unwrapped(cell);
  if (WHOLE_URL.test(text)) return 2;
  return BARE_HOST.test(text) && judgeSeed(text).url !== undefined ? 1 : 0;
}

/** `delimited` says that the cell's ends are known, so that a space inside it belongs to the URL. */
export function seedsIn(cell: string, delimited: boolean): Judged[] {
  const text = unwrapped(cell);
  if (!/[\s,;]/.test(text)) return [judgeCell(text)];
  const uncommented = unwrapped(text.replace(/\s#.*/, ''));
  const words = uncommented.split(/(?<![\s,;])[,;]*\s+/);
  const [first = '', second] = words;
  if (second === undefined) return joinedSeeds(first).map(judgeCell);
  if (words.every((word) => seedLikeness(word) === 2) || words.every((word) => seedLikeness(word) === 1)) {
    return words.map((word) => judgeCell(unwrapped(word)));
  }
  if (seedLikeness(first) === 0) return [{ why: NOT_A_URL }];
  // What follows is a note if the URL has plainly ended, and more of the URL if it goes on like a path.
  const hasEnded = /^(https?:\/\/)?[^/]*$|\/$/i.test(first) || /^(\t|\s\s)/.test(uncommented.slice(first.length));
  if (hasEnded) return words.filter((word, index) => index === 0 || WHOLE_URL.test(word)).map(judgeCell);
  if (delimited || /^["“]/.test(cell) || /\S(\/|\.[a-z]{2,4})$/i.test(uncommented)) return [judgeCell(uncommented)];
  return [{ why: 'it has a space in it. Write a space in a URL as %20, or put " # " before a note.' }];
}

/** Splits `a.com,b.com`. A comma in a path or query is part of the URL, unless another whole URL follows a path. */
function joinedSeeds(text: string): string[] {
  const parts = text.split(/[,;]/).filter((part) => part !== '');
  const isList = parts.every((part, index) => {
    const isLast = index === parts.length - 1;
    return seedLikeness(part) > 0 && (isLast || !part.includes('?')) && (WHOLE_URL.test(part) || !text.includes('/'));
  });
  return isList && parts.length > 0 ? parts : [text];
}

const NOT_A_URL = 'it is not a URL. Write it like https://example.com/, or start the line with # to leave it out.';

/** On the command line `intranet` is a host. In a file, such a word is far more often a heading or "N/A". */
function judgeCell(text: string): Judged {
  const judged = judgeSeed(text);
  return judged.url === undefined || /^https?:/i.test(text) || BARE_HOST.test(text) ? judged : { why: NOT_A_URL };
}
