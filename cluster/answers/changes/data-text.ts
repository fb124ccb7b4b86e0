// JSON and XML in one spelling, a line for each value, so that the same data written differently compares equal.
import { decodeHTML } from 'entities/decode';

// At the top of a document, these say when or how fast the answer was made.
const STAMP_KEY =
  /^(?:(?:generated|built|rendered|fetched)(?:[_-]?(?:at|on))?|(?:last[_-]?)?build[_-]?(?:date|time)|server[_-]?time|timestamp|took)$/i;
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** One document, or one on each line. What is neither stays as it is. */
export function jsonText(text: string): string {
  for (const documents of [[text], text.split('\n').filter((line) => line.trim() !== '')]) {
    try {
      return documents.map(respelled).join('\n');
    } catch {}
  }
  return text;
}

function respelled(json: string): string {
  // A double cannot tell neighbouring 64-bit ids apart.
  const value: unknown = JSON.parse(json.replace(STRING_OR_LONG_INTEGER, (it) => (it[0] === '"' ? it : `"${it}"`)));
  const sorted = (_: string, inner: unknown): unknown => {
    if (typeof inner !== 'object' || inner === null || Array.isArray(inner)) return inner;
    const entries = Object.entries(inner).filter(([key]) => inner !== value || !STAMP_KEY.test(key));
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return JSON.stringify(value, sorted, 2);
}

// Each part runs to the end of the text if it is not closed, so that no text is searched twice.
const XML_PART = /<!\[CDATA\[(.*?)(?:\]\]>|$)|<!--.*?(?:-->|$)|<[?!][^>]*>?|<(\/?)([^\s<>/]+)([^<>]*)>|([^<]+)/gs;
const ATTRIBUTE = /\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
// A feed's own dates. Those of its entries count.
const FEED_STAMP = /^(?:channel|feed) (?:lastBuildDate|pubDate|updated|dc:date|generator)$/;

export function xmlText(xml: string): string {
  const lines: string[] = [];
  const open: string[] = [];
  let text = '';
  const add = (line: string): void => {
    if (!FEED_STAMP.test(open.slice(-2).join(' '))) lines.push(line);
  };
  for (const [, data, slash, name, rest = '', plain] of xml.matchAll(XML_PART)) {
    text += data ?? decodeHTML(plain ?? '');
    if (name === undefined) continue;
    if (text.trim() !== '') add(`${open.at(-1) ?? ''}: ${text.trim()}`);
    text = '';
    if (!slash) {
      open.push(name);
      const attributes = [...rest.matchAll(ATTRIBUTE)].map(([, key, a, b]) => `${key}="${decodeHTML(a ?? b ?? '')}"`);
      add(`<${[name, ...attributes.sort()].join(' ')}>`);
    }
    if (slash || rest.endsWith('/')) open.pop();
  }
  return [...lines, text].join('\n');
}
