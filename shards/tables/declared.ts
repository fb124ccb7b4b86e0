// The canonicals and translations that are named outside a page's markup: in its Link headers, and in sitemaps.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { PROSE_TYPES } from '../../src/content/read/types.js';
import { headerLinks } from '../../src/web/http/link-header.js';
import { SitemapReader } from '../../src/web/sitemap/reader.js';
import type { UrlReader } from '../../src/web/url/reader.js';

export const DECLARED_TYPE = 'STRUCT(page_key VARCHAR, lang VARCHAR, is_code BOOLEAN, url VARCHAR, key VARCHAR)[]';

/** The page with `page_key` has `url` as its translation into `lang`; or, without a `lang`, as its canonical. */
type Declared = Readonly<{ page_key: string; lang?: string; is_code?: boolean; url: string; key?: string }>;
type KeyOf = (url: string) => string | undefined;

// A language, then perhaps a script, then perhaps a region.
const LANGUAGE_TAG = /^([a-z]{2,3})(?:-[a-z]{4})?(?:-([a-z]{2}|\d{3}))?$/;
const LANGUAGES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
const REGIONS = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
// Unicode has names for these, but ISO 3166 gives them to no country.
const RESERVED_REGIONS = new Set(['uk', 'eu', 'un']);

export function isHreflangCode(written: string): boolean {
  const tag = written.toLowerCase();
  const [, language, region] = LANGUAGE_TAG.exec(tag) ?? [];
  if (!language || !LANGUAGES.of(language)) return tag === 'x-default';
  return !region || (!RESERVED_REGIONS.has(region) && REGIONS.of(region.toUpperCase()) !== undefined);
}

/** `header` is the value of the Link header of the page at `pageUrl`. */
export function declaredInHeader(header: string | undefined, pageUrl: string, keyOf: KeyOf): Declared[] | undefined {
  return header ? declared(pageUrl, headerLinks(header), pageUrl, keyOf) : undefined;
}

/** Servers label sitemaps as anything, but only pages and style sheets have links besides sitemaps and feeds. */
export function mayBeSitemap({ outcome, links, type = '' }: Page): boolean {
  return outcome === 'FETCHED' && links > 0 && type !== 'text/css' && !PROSE_TYPES.includes(type);
}

/** Its entries' translations as JSON, if it has any. */
export function declaredInSitemap(body: Buffer, url: string, urls: UrlReader): string | undefined {
  const reader = new SitemapReader(true);
  reader.write(body);
  const resolve = urls.resolverFor(url);
  const all = (reader.end()?.entries ?? []).flatMap(({ href, alternates }) =>
    alternates ? declared(href, alternates, url, (each) => resolve(each)?.key) : [],
  );
  return all.length > 0 ? JSON.stringify(all) : undefined;
}

function declared(
  pageUrl: string,
  links: readonly Readonly<{ href: string; lang?: string }>[],
  base: string,
  keyOf: KeyOf,
): Declared[] {
  const pageKey = keyOf(pageUrl);
  return links.flatMap(({ href, lang }) => {
    const url = URL.parse(href, base)?.href;
    if (!pageKey || !url) return [];
    return {
      page_key: pageKey,
      lang,
      is_code: lang === undefined ? undefined : isHreflangCode(lang),
      url,
      key: keyOf(url),
    };
  });
}
