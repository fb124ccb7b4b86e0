// Host names to addresses. Queries go through c-ares, which keeps any number open at once: `dns.lookup` would put
// them on the small thread pool, where a few dead names make every live one wait.
import { Resolver } from 'node:dns/promises';
import { BoundedCache } from '../bounded-cache.js';
import type { Failure } from '../ports/fetcher.js';
import { briefly, dnsUnanswered, noSuchHost } from './failures.js';
import { readSystemNames, type SystemNames } from './system-names.js';

/** At about 200 bytes each. The least recently used are looked up again. */
const MAX_NAMES = 50_000;
/** A shorter TTL would mean a query for each page, and a longer one would miss a move. */
export const MIN_TTL_MS = 30_000;
export const MAX_TTL_MS = 60 * 60_000;
export const NO_SUCH_HOST_TTL_MS = 5 * 60_000;
/** Short, so that a request's retry asks the server again. */
export const UNANSWERED_TTL_MS = 2000;
/** Some servers never answer AAAA queries, so IPv4 addresses wait only this long for them (RFC 8305 §3). */
const IPV6_GRACE_MS = 50;
/** For each family. Nobody waits for more to be tried. */
const MAX_ADDRESSES = 4;

const DEFINITE_ERRORS = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);
const LOOPBACK = ['127.0.0.1', '::1'];

export type Lookup = Readonly<{ addresses: readonly string[] } | { failure: Failure }>;
type Entry = Readonly<{ lookup: Lookup; expiresAtMs: number }>;
/** `trouble` is set when the server did not say whether there are addresses. */
type Answer = Readonly<{ records: readonly { address: string; ttl: number }[]; trouble?: string }>;

export type DnsOptions = Readonly<{ server?: string; names?: SystemNames; monotonicMs?: () => number }>;

export class DnsCache {
  readonly #resolver = new Resolver({ timeout: 2500, tries: 3 });
  readonly #entries = new BoundedCache<string, Entry>(MAX_NAMES);
  readonly #open = new Map<string, Promise<Lookup>>();
  readonly #names: SystemNames;
  readonly #monotonicMs: () => number;
  #closed = false;

  constructor({ server, names = readSystemNames(), monotonicMs = () => performance.now() }: DnsOptions) {
    if (server !== undefined) this.#resolver.setServers([server]);
    this.#names = names;
    this.#monotonicMs = monotonicMs;
  }

  /** Never rejects. The addresses alternate between the families, IPv4 first. */
  async lookup(host: string): Promise<Lookup> {
    const name = host.replace(/\.$/, '');
    const local = this.#names.hosts.get(name) ?? (/(^|\.)localhost$/.test(name) ? LOOPBACK : undefined);
    if (local !== undefined) return { addresses: local };

    const entry = this.#entries.get(host);
    if (entry !== undefined && entry.expiresAtMs > this.#monotonicMs()) return entry.lookup;

    let open = this.#open.get(host);
    if (open === undefined) {
      open = this.#search(host).then(({ lookup, ttlMs }) => {
        this.#entries.set(host, { lookup, expiresAtMs: this.#monotonicMs() + ttlMs });
        this.#open.delete(host);
        return lookup;
      });
      this.#open.set(host, open);
    }
    return open;
  }

  close(): void {
    this.#closed = true;
    this.#resolver.cancel();
  }

  async #search(host: string): Promise<{ lookup: Lookup; ttlMs: number }> {
    const searched = host.includes('.') ? [] : this.#names.search.map((domain) => `${host}.${domain}`);
    let trouble: string | undefined;
    for (const name of [...searched, host]) {
      const answer = await this.#askBothFamilies(name);
      trouble ??= answer.trouble;
      if (answer.records.length === 0) continue;
      const ttlMs = Math.min(MAX_TTL_MS, ...answer.records.map(({ ttl }) => Math.max(ttl * 1000, MIN_TTL_MS)));
      const addresses = answer.records.map(({ address }) => address);
      return { lookup: { addresses }, ttlMs: answer.trouble === undefined ? ttlMs : MIN_TTL_MS };
    }
    if (trouble === undefined) return { lookup: { failure: noSuchHost(host) }, ttlMs: NO_SUCH_HOST_TTL_MS };
    return { lookup: { failure: dnsUnanswered(host, trouble) }, ttlMs: UNANSWERED_TTL_MS };
  }

  async #askBothFamilies(name: string): Promise<Answer> {
    const asked4 = this.#ask(name, 'resolve4');
    const asked6 = this.#ask(name, 'resolve6');
    const v4 = await asked4;
    const v6 = await (v4.records.length > 0 ? withinGrace(asked6) : asked6);
    const records: Answer['records'][number][] = [];
    for (let i = 0; i < MAX_ADDRESSES; i++) records.push(...v4.records.slice(i, i + 1), ...v6.records.slice(i, i + 1));
    return { records, trouble: v4.trouble ?? (records.length === 0 ? v6.trouble : undefined) };
  }

  /** c-ares repeats a query that times out. One that the server fails is repeated here, once. */
  async #ask(name: string, query: 'resolve4' | 'resolve6', mayRepeat = true): Promise<Answer> {
    if (this.#closed) return { records: [], trouble: 'ECANCELLED' };
    try {
      return { records: await this.#resolver[query](name, { ttl: true }) };
    } catch (error) {
      const code = briefly(error);
      if (code === 'ESERVFAIL' && mayRepeat) return this.#ask(name, query, false);
      return DEFINITE_ERRORS.has(code) ? { records: [] } : { records: [], trouble: code };
    }
  }
}

function withinGrace(asked: Promise<Answer>): Promise<Answer> {
  return new Promise((resolve) => {
    // The immediate lets an answer be read that arrived while the event loop was busy.
    const timer = setTimeout(() => setImmediate(resolve, { records: [] }), IPV6_GRACE_MS);
    void asked.then((answer) => {
      clearTimeout(timer);
      resolve(answer);
    });
  });
}
