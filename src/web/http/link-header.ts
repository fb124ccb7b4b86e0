// The canonicals and translations that a response names in its Link headers (RFC 8288).
import LinkHeader from 'http-link-header';
import type { RawHeaders } from '../../ports/fetcher.js';
import { headerValues } from './headers.js';

/** `href` is as written. A translation has a `lang`, and a canonical has none. */
export type HeaderLink = Readonly<{ href: string; lang?: string }>;

export function headerLinks(headers: RawHeaders): HeaderLink[] {
  return headerValues(headers, 'link')
    .flatMap(referencesIn)
    .flatMap(({ uri: href, rel, hreflang, anchor }) => {
      // With an anchor, the link is another resource's.
      if (anchor !== undefined) return [];
      const relation = rel?.toLowerCase();
      if (relation === 'canonical') return [{ href }];
      // A parameter that is repeated comes as a list.
      const langs = relation === 'alternate' ? [hreflang ?? []].flat() : [];
      return langs.map((lang) => ({ href, lang: lang.trim() }));
    });
}

/** A malformed header names nothing. */
function referencesIn(value: string): LinkHeader.Reference[] {
  try {
    return LinkHeader.parse(value).refs;
  } catch {
    return [];
  }
}
