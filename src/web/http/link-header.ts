// The canonicals and translations that a response names in its Link header (RFC 8288).
import LinkHeader from 'http-link-header';

/** `href` is as written. A translation has a `lang`, and a canonical has none. */
export type HeaderLink = Readonly<{ href: string; lang?: string }>;

export function headerLinks(header: string): HeaderLink[] {
  return referencesIn(header).flatMap(({ uri: href, rel, hreflang, anchor }) => {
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
