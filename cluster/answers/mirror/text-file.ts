// Changes a text in its own charset. Invariant: the file tells a browser its charset, since on disk no header does.
import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import { decodeText } from '../../../src/text/charset.js';
import { bomCharsetOf, cssCharsetOf, xmlCharsetOf } from '../../../src/text/declared-charset.js';
import { metaCharsetOf, PRESCAN_BYTES } from '../../../src/text/meta-prescan.js';

// What may stand before a `<meta>`. One before the doctype would put the page in quirks mode.
const OPENING = /^(?:\s|<!--[\s\S]*?-->|<[!?][^>]*>|<(?:html|head)(?:\s[^>]*)?>){0,100}/i;

/** `change` adds only ASCII. Without a `charset`, the bytes stay as they are, and the browser takes the page's. */
export function changeText(
  body: Buffer,
  type: string,
  charset: string | undefined,
  change: (text: string) => string,
): Buffer {
  if (charset === undefined) return Buffer.from(change(body.toString('latin1')), 'latin1');
  const text = decodeText(body, charset);
  const changed = change(text);
  if (isAscii(body) && text.length === body.length) return Buffer.from(changed);

  const encode = (whole: string): Buffer => (charset === 'utf-8' ? Buffer.from(whole) : iconv.encode(whole, charset));
  if (!bomCharsetOf(body) && iconv.encodingExists(charset) && encode(text).equals(body)) {
    const bytes = encode(changed);
    if (declaredIn(bytes, type) === charset) return bytes;
    if (type === 'text/html' && charset !== 'utf-8') {
      const labelled = encode(changed.replace(OPENING, `$&<meta charset="${charset}">`));
      if (declaredIn(labelled, type) === charset) return labelled;
    }
  }
  // A byte order mark overrules whatever else the text declares.
  return Buffer.from(`\ufeff${changed}`);
}

function declaredIn(bytes: Buffer, type: string): string | undefined {
  const start = bytes.toString('latin1', 0, PRESCAN_BYTES);
  if (type === 'application/xhtml+xml') return xmlCharsetOf(start) ?? 'utf-8';
  if (type === 'text/html') return metaCharsetOf(start);
  return type === 'text/css' ? cssCharsetOf(start) : undefined;
}
