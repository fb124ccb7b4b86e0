// Which registrable domains the crawl met, and which of them other domains link to most.
import type { Scratch } from '../../../src/base/scratch-db.js';
import type { Document } from '../../client/documents.js';
import { LISTING_KINDS } from './site-tables.js';

type Tally = { fetched: number; pages: number; links: number };
type LinkedDomain = Readonly<{ domain: string; pages: number; links: number }>;
export type DomainFigures = Readonly<{ seen: number; fetched: number; linked: number; mostLinked: LinkedDomain[] }>;

// Past this many domains the tallies go to disk, and are summed at the end.
const MAX_HELD = 50_000;
const SUMS =
  'SELECT domain, sum(fetched) AS fetched, sum(pages) AS pages, sum(links) AS links FROM domains GROUP BY domain';

export class Domains {
  readonly #held = new Map<string, Tally>();

  constructor(private readonly scratch: Scratch) {
    scratch.exec('CREATE TABLE domains (domain TEXT, fetched INTEGER, pages INTEGER, links INTEGER)');
  }

  add({ page, address: own, links }: Document): void {
    this.#tally(own.site).fetched += Number(page.outcome === 'FETCHED');
    const named = new Set<Tally>();
    for (const { address, kind } of links) {
      if (!address || address.site === own.site || LISTING_KINDS.has(kind)) continue;
      const tally = this.#tally(address.site);
      tally.links++;
      named.add(tally);
    }
    for (const tally of named) tally.pages++;
    if (this.#held.size >= MAX_HELD) this.#spill();
  }

  sum(limit: number): DomainFigures {
    this.#spill();
    const counts = `SELECT count(*) AS seen, total(fetched > 0) AS fetched, total(links > 0) AS linked FROM (${SUMS})`;
    const top = `SELECT domain, pages, links FROM (${SUMS}) WHERE links > 0 ORDER BY pages DESC, links DESC, domain LIMIT ${limit}`;
    const [totals] = this.scratch.all<DomainFigures>(counts);
    return { ...(totals as DomainFigures), mostLinked: this.scratch.all(top) };
  }

  #tally(domain: string): Tally {
    const tally = this.#held.get(domain) ?? { fetched: 0, pages: 0, links: 0 };
    this.#held.set(domain, tally);
    return tally;
  }

  #spill(): void {
    for (const [domain, { fetched, pages, links }] of this.#held)
      this.scratch.add('domains', domain, fetched, pages, links);
    this.#held.clear();
  }
}
