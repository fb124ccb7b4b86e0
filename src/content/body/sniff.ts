// What a body is, from its first bytes and its header together. This follows the MIME Sniffing Standard, except that
// plain evidence beats a wrong header: a PDF labelled text/html is a PDF, and an error page labelled image/png is HTML.
import { decodeText } from '../../text/charset.js';
import { bomCharsetOf } from '../../text/declared-charset.js';
import type { ContentType } from '../../web/http/content-type.js';
import { type Family, TEXT_FAMILIES } from '../../web/http/family.js';
import { type Signature, signatureOf } from './signatures.js';
import { familyOf } from './type-family.js';

/** Enough for an XML prologue and the root element after it. Later bytes never change the answer. */
export const SNIFF_BYTES = 512;

export type Evidence = Readonly<{ url: string; declared?: ContentType; noSniff: boolean; bytes: Buffer }>;

const BINARY = 'application/octet-stream';
const UNKNOWN_TYPES = new Set(['unknown/unknown', 'application/unknown']);
const DOWNLOAD_TYPES = new Set([BINARY, 'binary/octet-stream', 'application/force-download', 'application/x-download']);
const TYPES_BY_EXTENSION = new Map([
  ['css', 'text/css'],
  ['js', 'text/javascript'],
  ['mjs', 'text/javascript'],
  ['json', 'application/json'],
  ['csv', 'text/csv'],
  ['tsv', 'text/tab-separated-values'],
  ['txt', 'text/plain'],
  ['md', 'text/markdown'],
]);

const HTML_DOCUMENT = /^\s*<(?:!doctype\s+html|html)[\s>]/i;
const HTML_FRAGMENT = /^\s*<(?:!--|(?:head|body|title|meta|script|style|iframe|table|div|font|h1|a|b|br|p)[\s>])/i;
const XML_DOCUMENT = /^\s*<(?:\?xml|(?:svg|rss|feed|urlset|sitemapindex)[\s>])/;
const XML_ROOT = /<([a-z][\w:.-]*)/i;
const JSON_DOCUMENT = /^\s*(?:\{\s*["}]|\[\s*(?:["{[\]]|-?[\d.]+\s*,))/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the standard's "binary data bytes".
const BINARY_BYTES = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/g;
// Compressed data has about 50 of those bytes in 512. A few strays do not stop a labelled text from being one.
const MAX_STRAY_BYTES = 15;

export function isText(family: Family): boolean {
  return (TEXT_FAMILIES as readonly Family[]).includes(family);
}

/** The essence of the body's MIME type, or `undefined` where there is neither a header nor a byte. */
export function sniffType(evidence: Evidence): string | undefined {
  const { declared, bytes } = evidence;
  const label = declared && !UNKNOWN_TYPES.has(declared.essence) ? declared.essence : undefined;
  if (bytes.length === 0) return label;
  const signature = signatureOf(bytes);
  if (signature) return withSignature(signature, label);
  if (label === 'text/html') return label;

  const text = startOf(evidence);
  const binaryBytes = text.match(BINARY_BYTES)?.length ?? 0;
  const mayBeHtml = !evidence.noSniff;
  if (label === undefined || DOWNLOAD_TYPES.has(label)) {
    const evident = markupType(text, mayBeHtml) ?? (binaryBytes > 0 ? BINARY : typeByExtension(evidence.url));
    return evident ?? (JSON_DOCUMENT.test(text) ? 'application/json' : (label ?? 'text/plain'));
  }
  // Markup sent as plain text is meant to be read as source, so it stays text.
  if (label === 'text/plain') return binaryBytes > MAX_STRAY_BYTES ? BINARY : (typeByExtension(evidence.url) ?? label);
  if (label === 'text/xml' || label === 'application/xml') return typeByXmlRoot(text) ?? label;
  return mayBeHtml && !isText(familyOf(label)) && HTML_DOCUMENT.test(text) ? 'text/html' : label;
}

function withSignature({ type, container }: Signature, label: string | undefined): string {
  if (!container || label === undefined || DOWNLOAD_TYPES.has(label)) return type;
  return isText(familyOf(label)) ? type : label;
}

function startOf({ bytes, declared }: Evidence): string {
  const charset = bomCharsetOf(bytes) ?? (/^utf-16/i.test(declared?.label ?? '') ? declared?.label : undefined);
  return charset ? decodeText(bytes.subarray(0, SNIFF_BYTES), charset) : bytes.toString('latin1', 0, SNIFF_BYTES);
}

function markupType(text: string, mayBeHtml: boolean): string | undefined {
  if (XML_DOCUMENT.test(text)) return typeByXmlRoot(text) ?? 'text/xml';
  return mayBeHtml && (HTML_DOCUMENT.test(text) || HTML_FRAGMENT.test(text)) ? 'text/html' : undefined;
}

function typeByXmlRoot(text: string): string | undefined {
  const root = XML_ROOT.exec(text)?.[1];
  return root === 'html' ? 'application/xhtml+xml' : root === 'svg' ? 'image/svg+xml' : undefined;
}

/** CSS, JavaScript and CSV have no signature, so where the header does not name them only the URL can. */
function typeByExtension(url: string): string | undefined {
  const extension = /\.(\w+)$/.exec(URL.parse(url)?.pathname ?? '')?.[1];
  return extension === undefined ? undefined : TYPES_BY_EXTENSION.get(extension.toLowerCase());
}
