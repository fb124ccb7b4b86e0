// What each URL of a crawl is, and so which node a link to it reaches. URLs are known by their `UrlIds` numbers.
import { Column } from './column.js';
import { UrlIds } from './url-ids.js';

// Longer than any chain that a browser follows. Past it, the chain is taken for a loop.
const MAX_HOPS = 32;

/** A `file` was fetched but is not HTML. It is ranked only if a page links to it, which leaves assets out. */
const KINDS = { other: 0, page: 1, file: 2, redirect: 3, unread: 4 } as const;
const KIND_BITS = 3;

export class LinkGraph {
  /** For each host, how many of its URLs wait to be read. */
  readonly unread: number[] = [];
  readonly #hosts = new UrlIds();
  /** The URL's host and its kind. */
  readonly #facts = new Column();
  /** The target of a redirect, or a page's canonical URL. */
  readonly #onward = new Column();

  addPage(id: number, host: string, canonical = 0): void {
    this.#add(id, KINDS.page, this.#hostNumber(host));
    this.#onward.set(id, canonical);
  }

  addFile(id: number, host: string): void {
    this.#add(id, KINDS.file, this.#hostNumber(host));
  }

  addRedirect(id: number, target: number): void {
    this.#add(id, KINDS.redirect, 0);
    this.#onward.set(id, target);
  }

  addUnread(id: number, host: string): void {
    const number = this.#hostNumber(host);
    this.#add(id, KINDS.unread, number);
    this.unread[number] = (this.unread[number] as number) + 1;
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

  #add(id: number, kind: number, host: number): void {
    this.#facts.set(id, (host << KIND_BITS) | kind);
  }

  #hostNumber(host: string): number {
    const number = this.#hosts.add(host) - 1;
    this.unread[number] ??= 0;
    return number;
  }
}
