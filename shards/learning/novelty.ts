// Whether a variant shows anything that its family has not shown before: a link, or more than a few words.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { saysNofollow } from '../../src/content/links/link.js';
import type { Response } from '../../src/ports/fetcher.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { extended, type Fingerprint } from '../model/fingerprint.js';
import { targetsOf } from '../model/found-links.js';
import type { StoredLinks } from '../model/record.js';
import { nameOf, queryOf } from '../model/variant-family.js';
import { HIDDEN, TAG } from '../policy/content-filter.js';

/** About 6 MB. What is forgotten counts as new, which costs fetches and no page. */
const MAX_PIECES = 100_000;
/** A larger page is taken to be new, and is not read a second time. */
const MAX_PAGE_BYTES = 2 * 1024 * 1024;
/** Less than this is a clock, a counter or "Reply to Ann", unless it is a good share of the page. */
const MIN_NEW_BYTES = 32;
const MIN_NEW_SHARE = 0.1;

/** `varied` are the terms of its query that its canonical lacks. */
export type Variant = Readonly<{ path: string; varied: readonly string[]; links: StoredLinks; response: Response }>;

export class Novelty {
  readonly #shown = new BoundedCache<number, true>(MAX_PIECES);

  /** Remembers what the variant shows, too. */
  isNews(familyName: string, { path, varied, links, response }: Variant): boolean {
    if (response.decodedBytes > MAX_PAGE_BYTES) return true;
    const family = extended({ high: 1, low: 2 }, familyName);
    let hasNewLink = false;
    for (const { hrefs, rel } of targetsOf(links)) {
      if (saysNofollow(rel)) continue;
      for (const href of hrefs) if (!echoes(href, path, varied) && this.#isFirst(family, href)) hasNewLink = true;
    }

    const html = decodeWhole(response.head.headers, Buffer.concat(response.body), MAX_PAGE_BYTES).toString('latin1');
    let bytes = 0;
    let newBytes = 0;
    for (const between of html.replace(HIDDEN, '').split(TAG)) {
      const text = between.trim();
      bytes += text.length;
      if (text !== '' && this.#isFirst(family, text)) newBytes += text.length;
    }
    return hasNewLink || newBytes > Math.min(MIN_NEW_BYTES, bytes * MIN_NEW_SHARE);
  }

  #isFirst(family: Fingerprint, piece: string): boolean {
    const { high, low } = extended(family, piece);
    const key = high * 2 ** 20 + (low >>> 12);
    if (this.#shown.get(key)) return false;
    this.#shown.set(key, true);
    return true;
  }
}

/** A link to a sibling variant, or one that carries the page's own address, as to a login, is new on every variant. */
function echoes(href: string, path: string, varied: readonly string[]): boolean {
  const query = queryOf(href);
  if (!query) return false;
  const isSamePath = URL.parse(query.path, path)?.href === path;
  if (isSamePath) return query.terms.some((term) => varied.some((own) => nameOf(own) === nameOf(term)));
  const values = query.terms.map((term) => term.slice(nameOf(term).length));
  return varied.some((own) => values.some((value) => value.includes(own) || value.includes(encodeURIComponent(own))));
}
