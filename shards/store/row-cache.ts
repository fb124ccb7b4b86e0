// The rows that the write buffer keeps in memory beside its uncommitted ones: only the kinds that are read again soon.
//
// Any link may need the rows of its host and its site, and every host that is being fetched has read records ahead. So
// very many of those are kept, as JSON outside V8's heap. Each row that is kept as an object makes every collection of
// the old generation longer.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { isSiteKey, kindOfKey } from '../model/keys.js';
import { TextCache } from './text-cache.js';

// About 90,000 hosts with their sites, and 33,000 records.
const HOST_BYTES = 48 * 1024 * 1024;
const RECORD_BYTES = 16 * 1024 * 1024;
// A visit reads its record three times. With so few, they die young.
const RECORDS_IN_USE = 1024;
const ORIGIN_ROWS = 30_000;
// Most rows are a few hundred bytes. The few large ones, such as a long robots.txt, get a small cache of their own.
const SMALL_ROW_BYTES = 2048;
const LARGE_ROWS = 128;
const ABSENT = '';

/** The row or its JSON, and `null` if it is known to be absent. */
type Row = object | string | null;

export class RowCache {
  readonly #hosts = new TextCache(HOST_BYTES);
  readonly #records = new TextCache(RECORD_BYTES);
  readonly #inUse = new BoundedCache<string, object>(RECORDS_IN_USE);
  /** robots.txt files and cookies, which each request reads. */
  readonly #small = new BoundedCache<string, Row>(ORIGIN_ROWS);
  readonly #large = new BoundedCache<string, Row>(LARGE_ROWS);

  get(key: string): Row | undefined {
    const texts = this.#textsFor(key);
    if (texts) {
      const record = texts === this.#records ? this.#inUse.get(key) : undefined;
      if (record) return record;
      const json = texts.get(key);
      return json === ABSENT ? null : json;
    }
    const row = this.#small.get(key);
    return row === undefined ? this.#large.get(key) : row;
  }

  /** `json` must be the row's latest. */
  parse(key: string, json: string): object {
    const row: object = JSON.parse(json);
    if (kindOfKey(key) === 'record' && json.length <= SMALL_ROW_BYTES) this.#inUse.set(key, row);
    return row;
  }

  loaded(key: string, row: Row, json = ABSENT): void {
    const kind = kindOfKey(key);
    if (kind === 'robots' || kind === 'cookies') {
      const isSmall = json.length <= SMALL_ROW_BYTES;
      (isSmall ? this.#large : this.#small).delete(key);
      (isSmall ? this.#small : this.#large).set(key, row);
    } else this.#textsFor(key)?.set(key, json);
  }

  /** A record that has been written is done with, or waits in a long queue. */
  written(key: string, row: Row, json: string | undefined): void {
    if (kindOfKey(key) !== 'record') {
      this.loaded(key, row, json);
      return;
    }
    this.#records.delete(key);
    this.#inUse.delete(key);
  }

  #textsFor(key: string): TextCache | undefined {
    const kind = kindOfKey(key);
    if (kind === 'record') return this.#records;
    return kind === 'host' || isSiteKey(key) ? this.#hosts : undefined;
  }
}
