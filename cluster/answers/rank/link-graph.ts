// What each URL of a crawl is, and so which node a link to it reaches. URLs are known by their `UrlIds` numbers.
import { isVote } from '../../../src/content/links/votes.js';
import type { UrlReader } from '../../../src/web/url/reader.js';
import { type Document, HTML_TYPES } from '../../client/documents.js';
import { Column } from './column.js';
import { UrlIds } from './url-ids.js';

// Longer than any chain that a browser follows. Past it, the chain is taken for a loop.
const MAX_HOPS = 32;

/** A `file` was fetched but is not HTML. It is ranked only if a page links to it, which leaves assets out. */
const KINDS = { other: 0, page: 1, file: 2, redirect: 3, unread: 4 } as const;
const KIND_BITS = 3;

export class LinkGraph {
  readonly ids = new UrlIds();
  /** For each host, how many of its URLs wait to be read. */
  readonly unread: number[] = [];
  readonly #hosts = new UrlIds();
  /** The URL's host and its kind. */
  readonly #facts = new Column();
  /** The target of a redirect, or a page's canonical URL. */
  readonly #onward = new Column();

  constructor(private readonly urls: UrlReader) {}

  /** Gives the URL's number, or 0 where a link to it leads nowhere. */
  add({ page, address: { key, host }, links }: Document): number {
    if (page.outcome === 'QUEUED' || page.outcome === 'OVER_LIMIT') {
      const number = this.#hostNumber(host);
      this.unread[number] = (this.unread[number] as number) + 1;
      return this.#set(key, KINDS.unread, number);
    }
    const target = page.outcome === 'REDIRECTED' && page.redirectTo ? this.urls.parse(page.redirectTo) : undefined;
    if (target) return this.#set(key, KINDS.redirect, 0, target.key);
    if (page.outcome !== 'FETCHED') return 0;
    if (!HTML_TYPES.includes(page.type ?? '')) return this.#set(key, KINDS.file, this.#hostNumber(host));
    const canonical = links.find((link) => link.kind === 'canonical')?.address;
    return this.#set(key, KINDS.page, this.#hostNumber(host), canonical?.key);
  }

  /** The URLs that a page votes for, each once. */
  votesOf({ page, links }: Document): number[] {
    const targets = new Set<number>();
    for (const { address, kind, rel } of page.nofollow ? [] : links) {
      if (address && isVote(kind, rel)) targets.add(this.ids.add(address.key));
    }
    return [...targets];
  }

  is(id: number, kind: keyof typeof KINDS): boolean {
    return (this.#facts.get(id) & ((1 << KIND_BITS) - 1)) === KINDS[kind];
  }

  hostOf(id: number): number {
    return this.#facts.get(id) >>> KIND_BITS;
  }

  /** Where redirects and canonicals lead. A canonical counts only if it names a fetched page and ends somewhere. */
  endOf(id: number): number {
    const landed = this.#afterRedirects(id);
    let page = landed;
    for (let hops = 0; hops < MAX_HOPS; hops++) {
      if (!this.is(page, 'page')) return page;
      const canonical = this.#afterRedirects(this.#onward.get(page));
      if (canonical === page || !this.is(canonical, 'page')) return page;
      page = canonical;
    }
    return landed;
  }

  #afterRedirects(id: number): number {
    let end = id;
    for (let hops = 0; this.is(end, 'redirect'); hops++) {
      if (hops === MAX_HOPS) return id;
      end = this.#onward.get(end);
    }
    return end;
  }

  #set(key: string, kind: number, host: number, onwardKey?: string): number {
    const id = this.ids.add(key);
    this.#facts.set(id, (host << KIND_BITS) | kind);
    if (onwardKey !== undefined) this.#onward.set(id, this.ids.add(onwardKey));
    return id;
  }

  #hostNumber(host: string): number {
    const number = this.#hosts.add(host) - 1;
    this.unread[number] ??= 0;
    return number;
  }
}
