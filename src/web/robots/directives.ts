// What a page itself asks of crawlers, in `X-Robots-Tag` headers and `<meta name="robots">`. The strictest wins.
import type { RawHeaders } from '../../ports/fetcher.js';
import { headerValues } from '../http/headers.js';

/** A `<meta name content>` whose name, here in lower case, is `robots` or `shoal`. */
export type MetaRobots = Readonly<{ name: string; content: string }>;
type PageDirectives = { noindex: boolean; nofollow: boolean };

const OUR_NAMES = new Set(['robots', 'shoal', '*']);
// Any other word before a colon names a crawler.
const DIRECTIVES_WITH_VALUE = new Set(['max-snippet', 'max-image-preview', 'max-video-preview', 'unavailable_after']);

export function pageDirectives(headers: RawHeaders, metaRobots: readonly MetaRobots[]): PageDirectives {
  const words = headerValues(headers, 'x-robots-tag').flatMap(wordsForUs);
  const metaWords = metaRobots.flatMap(({ name, content }) => (OUR_NAMES.has(name) ? wordsForUs(content) : []));
  const says = (word: string): boolean => words.includes(word) || metaWords.includes(word);
  return { noindex: says('noindex') || says('none'), nofollow: says('nofollow') || says('none') };
}

/** A crawler's name holds until the next name: in `a: noindex, nofollow, b: none`, two words are for `a`. */
function wordsForUs(list: string): string[] {
  const words: string[] = [];
  let isForUs = true;
  for (const item of list.toLowerCase().split(/[,;]/)) {
    let [name, rest] = splitName(item);
    if (name !== undefined && !DIRECTIVES_WITH_VALUE.has(name)) {
      isForUs = OUR_NAMES.has(name);
      [name, rest] = splitName(rest);
    }
    // The `none` in `max-image-preview: none` is a value, not a directive.
    if (isForUs && name === undefined) for (const word of rest.split(/\s+/)) words.push(word);
  }
  return words;
}

function splitName(item: string): [name: string | undefined, rest: string] {
  const found = /^\s*([a-z*][\w-]*)\s*:/.exec(item);
  return found ? [found[1], item.slice(found[0].length)] : [undefined, item];
}
