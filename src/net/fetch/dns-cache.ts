// Host names to addresses, as the system's resolver finds them, and kept for their TTL.
import { BoundedCache } from '../../base/bounded-cache.js';
import type { Failure } from '../../ports/fetcher.js';
import { dnsUnanswered, noSuchHost } from './failures.js';
import { type Answer, NameServers, wasDeclined } from './name-servers.js';
import { namesToTry, readSystemNames, type SystemNames } from './system-names.js';
import { within } from './within.js';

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

const LOOPBACK = ['127.0.0.1', '::1'];

export type Lookup = Readonly<{ addresses: readonly string[] } | { failure: Failure }>;
/** One that is still open does not expire, so all who ask for a name share one query. */
type Entry = { readonly lookup: Promise<Lookup>; expiresAtMs: number };

export type DnsOptions = Readonly<{ servers?: readonly string[]; names?: SystemNames; monotonicMs?: () => number }>;

export class DnsCache {
  readonly #servers: NameServers;
  readonly #entries = new BoundedCache<string, Entry>(MAX_NAMES);
  readonly #names: SystemNames;
  readonly #monotonicMs: () => number;

  constructor({ servers, names = readSystemNames(), monotonicMs = () => performance.now() }: DnsOptions) {
    this.#servers = new NameServers(servers);
    this.#names = names;
    this.#monotonicMs = monotonicMs;
  }

  /** Never rejects. The addresses alternate between the families, IPv4 first. */
  async lookup(host: string): Promise<Lookup> {
    const name = host.replace(/\.$/, '');
    const local = this.#names.hosts.get(name) ?? (/(^|\.)localhost$/.test(name) ? LOOPBACK : undefined);
    if (local !== undefined) return { addresses: local };

    const known = this.#entries.get(host);
    if (known !== undefined && known.expiresAtMs > this.#monotonicMs()) return known.lookup;

    const lookup = this.#search(host).then((found) => {
      entry.expiresAtMs = this.#monotonicMs() + found.ttlMs;
      return found.lookup;
    });
    const entry: Entry = { lookup, expiresAtMs: Infinity };
    this.#entries.set(host, entry);
    return lookup;
  }

  close(): void {
    this.#servers.close();
  }

  async #search(host: string): Promise<{ lookup: Lookup; ttlMs: number }> {
    let trouble: string | undefined;
    let isSilent = false;
    for (const name of namesToTry(host, this.#names)) {
      // Each search domain would cost another timeout.
      if (isSilent && name !== host) continue;
      const answer = await this.#askBothFamilies(name);
      isSilent = answer.trouble !== undefined && !wasDeclined(answer);
      // A search domain that is out of order must not keep every dead name on the web from being called dead.
      if (name === host || !host.includes('.')) trouble ??= answer.trouble;
      if (answer.records.length === 0) continue;
      const ttlMs = Math.min(MAX_TTL_MS, ...answer.records.map(({ ttl }) => Math.max(ttl * 1000, MIN_TTL_MS)));
      const addresses = answer.records.map(({ address }) => address);
      return { lookup: { addresses }, ttlMs: answer.trouble === undefined ? ttlMs : MIN_TTL_MS };
    }
    if (trouble === undefined) return { lookup: { failure: noSuchHost(host) }, ttlMs: NO_SUCH_HOST_TTL_MS };
    return { lookup: { failure: dnsUnanswered(host, trouble) }, ttlMs: UNANSWERED_TTL_MS };
  }

  async #askBothFamilies(name: string): Promise<Answer> {
    const asked4 = this.#servers.ask(name, 'resolve4');
    const asked6 = this.#servers.ask(name, 'resolve6');
    const v4 = await asked4;
    const v6 = (await (v4.records.length > 0 ? within(IPV6_GRACE_MS, asked6) : asked6)) ?? { records: [] };
    const records: Answer['records'][number][] = [];
    for (let i = 0; i < MAX_ADDRESSES; i++) records.push(...v4.records.slice(i, i + 1), ...v6.records.slice(i, i + 1));
    return { records, trouble: v4.trouble ?? (records.length === 0 ? v6.trouble : undefined) };
  }
}
