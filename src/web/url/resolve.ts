// Resolves links as a browser does. Node's parser does the work, but knows no encoding other than UTF-8.
import { escapeLegacyQuery, hasLegacyQueries } from './legacy-query.js';
import { escapeByte } from './percent.js';

const SCHEMES_WITH_LEGACY_QUERIES = new Set(['http:', 'https:', 'ftp:', 'file:']);

/** A link in full, whatever its scheme and with its fragment, or `undefined` if it cannot be parsed. */
export function absoluteUrl(href: string, pageUrl: string, base?: string, charset?: string): string | undefined {
  return resolve(href, baseUrlOf(pageUrl, base, charset)?.href, charset)?.href;
}

/** What a page's links are relative to. A `<base>` that is unparsable, `data:` or `javascript:` is ignored (HTML). */
export function baseUrlOf(pageUrl: string, base: string | undefined, charset: string | undefined): URL | undefined {
  const declared = base === undefined ? undefined : resolve(base, pageUrl, charset);
  if (declared && declared.protocol !== 'data:' && declared.protocol !== 'javascript:') return declared;
  return URL.parse(pageUrl) ?? undefined;
}

export function resolve(href: string, baseUrl: string | undefined, charset: string | undefined): URL | undefined {
  const url = URL.parse(href, baseUrl) ?? undefined;
  if (!url || !hasLegacyQueries(charset) || !SCHEMES_WITH_LEGACY_QUERIES.has(url.protocol)) return url;
  const escaped = escapeLegacyQuery(href, charset);
  return escaped === href ? url : (URL.parse(escaped, baseUrl) ?? undefined);
}

/**
 * Makes an href of a header's value, given as one character for each byte. The bytes' encoding is unknown, and
 * escaping them one by one gives the server back exactly what it sent.
 */
export function locationHref(rawLatin1: string): string {
  return rawLatin1.replace(/[\x80-\xff]/g, (character) => escapeByte(character.charCodeAt(0)));
}
