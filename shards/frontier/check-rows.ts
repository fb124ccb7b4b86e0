// Reads every row of a store, derives again what follows from the records, and says where the store differs.
import { isDeepStrictEqual } from 'node:util';
import { END, type Entry, type Store, scanAll } from '../../src/ports/store.js';
import { type HostRow, queuedOf, scheduleKey } from '../model/host-row.js';
import { isSiteKey, kindOfKey, linksKey, OUTBOX_PREFIX, QUEUE_PREFIX, SPREAD_PREFIX } from '../model/keys.js';
import { type Meta, outboxSize, type Tally } from '../model/meta.js';
import type { UrlRecord } from '../model/record.js';
import type { SiteCounts } from '../policy/budget.js';
import { readMeta } from '../store/read-meta.js';
import { derive } from './derive.js';
import { isTaken } from './site-row.js';

const BATCH_ROWS = 256;

/** Gives an empty list for each batch that it reads, and at the end the faults. A store that moves on has none. */
export async function* checkRows(store: Store, meta: Meta): AsyncIterable<string[]> {
  const census = new Census();
  let absent = 0;
  for await (const rows of scanAll(store, '', END, BATCH_ROWS)) {
    const needed = rows.flatMap((row) => census.count(row));
    absent += (await store.getMany(needed)).filter((value) => value === undefined).length;
    yield [];
  }
  if (!isDeepStrictEqual(await readMeta(store, meta.disk), meta)) return;
  const faults = census.differencesFrom(meta);
  yield absent > 0 ? [`${absent} of its queue entries and lists of links are missing`, ...faults] : faults;
}

class Census {
  readonly #tally: Tally = { byOutcome: {}, byStatus: {}, seedsFetched: 0 };
  /** As if all the records were of one host. */
  readonly #records: HostRow = { pages: 0, refused: 0, lanes: {} };
  readonly #hosts = { pages: 0, refused: 0, queued: 0 };
  readonly #sites = { pages: 0, urls: 0 };
  #taken = 0;
  #entries = 0;
  #offers = 0;

  /** Gives the keys that must be there if this row is. */
  count([key, text]: Entry): string[] {
    if (kindOfKey(key) === 'record') return this.#countRecord(key, JSON.parse(text));
    if (kindOfKey(key) === 'host') return this.#countHost(key, JSON.parse(text));
    if (key.startsWith(QUEUE_PREFIX)) this.#entries++;
    if (key.startsWith(OUTBOX_PREFIX)) this.#offers += (JSON.parse(text) as unknown[]).length;
    if (isSiteKey(key)) {
      const { pages = 0, urls = 0 }: SiteCounts = JSON.parse(text);
      this.#sites.pages += pages;
      this.#sites.urls += urls;
    }
    return [];
  }

  differencesFrom(meta: Meta): string[] {
    const { tally } = meta;
    const byName = (name: 'byOutcome' | 'byStatus') =>
      Object.keys({ ...tally[name], ...this.#tally[name] }).map(
        (key) => [`${key} URLs`, tally[name][key] ?? 0, this.#tally[name][key] ?? 0] as const,
      );
    const queued = queuedOf(this.#records);
    const counts = [
      ...byName('byOutcome'),
      ...byName('byStatus'),
      ['URLs to ask for again', tally.again ?? 0, this.#tally.again ?? 0],
      ['queue entries', this.#entries, queued],
      ['queued URLs of hosts', this.#hosts.queued, queued],
      ['pages of hosts', this.#hosts.pages, this.#records.pages],
      ['refused URLs of hosts', this.#hosts.refused, this.#records.refused],
      ['pages of sites', this.#sites.pages, this.#records.pages],
      ['URLs of sites', this.#sites.urls, this.#taken],
      ['links for other shards', outboxSize(meta), this.#offers],
    ] as const;
    return counts
      .filter(([, counted, found]) => counted !== found)
      .map(([what, counted, found]) => `it counts ${counted} ${what}, and has the rows of ${found}`);
  }

  #countRecord(key: string, record: UrlRecord): string[] {
    const { added } = derive(key, undefined, record, this.#records, this.#tally);
    if (isTaken(record)) this.#taken++;
    const needed = [added?.key, record.unspread && SPREAD_PREFIX + key, record.result?.links && linksKey(key)];
    return needed.filter((other) => typeof other === 'string');
  }

  #countHost(key: string, host: HostRow): string[] {
    this.#hosts.pages += host.pages;
    this.#hosts.refused += host.refused;
    this.#hosts.queued += queuedOf(host);
    return host.dueAtMs === undefined ? [] : [scheduleKey(key.slice('RRRRh'.length), host.dueAtMs)];
  }
}
