// Finds the charset that a `<meta>` declares, before the page can be parsed (HTML, "prescan a byte stream").
import { charsetFromWithin } from './declared-charset.js';

/** How far browsers prescan. They act on a later `<meta>` only when their parser meets it. */
export const PRESCAN_BYTES = 1024;

// The start of a comment, of a meta tag, of any other tag, or of a declaration.
const MARKUP = /<(?:(!--)|(meta)[\t\n\f\r /]|(\/?[a-z][^\t\n\f\r >]*)|[!/?])/gi;
// The end of the tag, or an attribute's name with its value in double, single or no quotes.
const ATTRIBUTE =
  /[\t\n\f\r /]*(?:>|([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"?|'([^']*)'?|([^\t\n\f\r >]*)))?)/y;
const CHARSET_IN_CONTENT = /charset[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|([^\t\n\f\r ;]*))/i;
const MENTION = /charset/gi;

/** `start` is the page's first bytes, one character for each. A tag that it cuts short does not count. */
export function metaCharsetOf(start: string): string | undefined {
  let position = 0;
  let mention = -1;
  for (;;) {
    // No declaration can follow the last "charset", which is found far more quickly than the tags are read.
    if (mention < position) {
      MENTION.lastIndex = position;
      if (!MENTION.test(start)) return undefined;
      mention = MENTION.lastIndex;
    }
    MARKUP.lastIndex = position;
    const match = MARKUP.exec(start);
    if (!match) return undefined;
    const [, comment, meta, name] = match;
    if (meta === undefined && name === undefined) {
      // In `<!-->` the opening dashes are the closing ones too.
      position = after(start, comment === undefined ? '>' : '-->', match.index + 2);
      continue;
    }
    const attributes = meta === undefined ? undefined : new Map<string, string>();
    const end = readTag(start, MARKUP.lastIndex, attributes);
    if (end === undefined) return undefined;
    const charset = attributes && charsetOfMeta(attributes);
    if (charset) return charset;
    position = end;
    // To the parser, which judges the later bytes, a `<meta>` inside a script is only text.
    if (position > PRESCAN_BYTES && name?.toLowerCase() === 'script') position = after(start, '</script', position);
  }
}

function after(text: string, mark: string, from: number): number {
  const found = text.indexOf(mark, from);
  return found < 0 ? text.length : found + mark.length;
}

/** Gives the position after the tag, and fills in `attributes`. */
function readTag(text: string, from: number, attributes: Map<string, string> | undefined): number | undefined {
  ATTRIBUTE.lastIndex = from;
  for (let match = ATTRIBUTE.exec(text); match; match = ATTRIBUTE.exec(text)) {
    if (match[1] === undefined) return ATTRIBUTE.lastIndex;
    if (!attributes) continue;
    const name = match[1].toLowerCase();
    if (!attributes.has(name)) attributes.set(name, match[2] ?? match[3] ?? match[4] ?? '');
  }
  return undefined;
}

function charsetOfMeta(attributes: ReadonlyMap<string, string>): string | undefined {
  if (attributes.has('charset')) return charsetFromWithin(attributes.get('charset'));
  if (attributes.get('http-equiv')?.toLowerCase() !== 'content-type') return undefined;
  const match = CHARSET_IN_CONTENT.exec(attributes.get('content') ?? '');
  return charsetFromWithin(match?.[1] ?? match?.[2] ?? match?.[3]);
}
