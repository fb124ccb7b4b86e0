// Learns which query variants only repeat their canonical page, and refuses more of them.
// A family is kept in memory until it has had a run of stale variants. From then on it is in its origin's row too, so
// that its refusals outlast a restart or a move.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { isRun, type Link } from '../../src/content/links/link.js';
import type { Response } from '../../src/ports/fetcher.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl } from '../../src/web/url/resolve.js';
import type { Change } from '../frontier/change.js';
import type { Conclusion } from '../model/conclusion.js';
import { leadingClaim, type Refusal, type UrlRecord } from '../model/record.js';
import {
  afterFetch,
  type Family,
  longestRunOf,
  queryOf,
  resembles,
  staleRunFor,
  variedIn,
} from '../model/variant-family.js';
import { trap } from '../policy/traps.js';
import { Novelty } from './novelty.js';

const MIN_STALE_RUN = 20;
const TRAP_BUDGET_PER_STALE = 50;
/** A family that is forgotten is learned again, at the cost of another run. */
const MAX_IN_MEMORY = 2000;
const MAX_STORED_PER_ORIGIN = 64;

const nameOf = ({ path, fixed }: Pick<Family, 'path' | 'fixed'>): string => `${path}?${fixed.join('&')}`;

export class Variants {
  readonly #families = new BoundedCache<string, Family>(MAX_IN_MEMORY);
  readonly #novelty = new Novelty();

  /** Learns from a URL's first answer. */
  note(change: Change, address: Address, conclusion: Conclusion, response: Response | undefined): void {
    const query = queryOf(address.key);
    const { observation, links } = conclusion;
    if (!query || (observation.outcome !== 'FETCHED' && observation.outcome !== 'REDIRECTED')) return;
    const canonical = canonicalOf(change, address, conclusion);
    const stored = change.origin(address)?.families ?? [];
    const remembered = (fixed: readonly string[]) => this.#families.get(nameOf({ path: query.path, fixed }));

    // A URL that looked like a variant and was none shows that its parameter matters.
    const lookalikes = new Map<string, Family>();
    for (const family of [...stored, remembered([]), ...query.terms.map((term) => remembered([term]))]) {
      if (family && family.canonical !== canonical && resembles(query, family)) lookalikes.set(nameOf(family), family);
    }
    for (const family of lookalikes.values()) this.#keep(change, address, afterFetch(family, query, true));
    if (canonical === undefined || !links || !response) return;

    const fixed = (queryOf(canonical)?.terms ?? []).filter((term) => query.terms.includes(term));
    const blank: Family = { canonical, path: query.path, fixed, tried: [], staleValues: [], staleMixes: 0 };
    const varied = variedIn(query, blank);
    if (varied.length === 0) return;
    const known = stored.find((family) => nameOf(family) === nameOf(blank)) ?? remembered(fixed);
    const isNews = this.#novelty.isNews(canonical, { path: query.path, varied, links, response });
    this.#keep(change, address, afterFetch(known?.canonical === canonical ? known : blank, query, isNews));
  }

  #keep(change: Change, address: Address, family: Family): void {
    this.#families.set(nameOf(family), family);
    const stored = change.origin(address)?.families ?? [];
    const others = stored.filter((each) => nameOf(each) !== nameOf(family));
    const isStale = longestRunOf(family) >= MIN_STALE_RUN;
    if (!isStale && others.length === stored.length) return;
    const families = isStale ? [...others, family].slice(-MAX_STORED_PER_ORIGIN) : others;
    change.reviseOrigin(address, { families });
  }
}

/** For a page that is about to be asked for the first time. */
export function variantRefusal(change: Change, address: Address, record: UrlRecord): Refusal | undefined {
  const families = change.origin(address)?.families;
  const query = families && queryOf(address.key);
  const { trapBudget, render } = change.rules.settings;
  // Seeds and sitemaps ask for a URL by name, and a browser may make different pages of the same HTML.
  if (!query || record.result || record.listed || leadingClaim(record).depth === 0 || render !== 'never')
    return undefined;
  const limit = Math.max(MIN_STALE_RUN, Math.ceil(trapBudget / TRAP_BUDGET_PER_STALE));
  const family = families.find((each) => staleRunFor(query, each) >= limit);
  if (!family) return undefined;
  return trap(['query-variants', limit, family.canonical]);
}

/** Its duplicate key. */
function canonicalOf({ rules }: Change, address: Address, { observation, links }: Conclusion): string | undefined {
  const link = links?.found.find((item): item is Link => !isRun(item) && item.kind === 'canonical');
  const url = link && absoluteUrl(link.href, address.url, links?.base, observation.charset);
  return url === undefined ? undefined : rules.urls.parse(url)?.key;
}
