// One question's view of the shards: the map that it began with, and those that it has found missing.
import type { RangeMap, ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type { Reader } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, messageOf, ShoalError } from '../../src/errors.js';
import type { Connection } from './connection.js';

export type OnMissing = (shardId: string, error: unknown) => void;

// A shard that is down, stopping, or not in the directory being read. Any other error, such as a refused token or a
// damaged store, ends the question.
const MISSING_CODES: ReadonlySet<string | undefined> = new Set(['UNREACHABLE', 'STORE_CLOSED', 'NO_STORE']);

export class Survey {
  readonly #connection: Connection;
  readonly #map: RangeMap;
  readonly #onMissing: OnMissing;
  readonly #missing = new Map<string, unknown>();

  constructor(connection: Connection, map: RangeMap, onMissing: OnMissing) {
    this.#connection = connection;
    this.#map = map;
    this.#onMissing = onMissing;
  }

  get shards(): readonly ShardPlace[] {
    return this.#map.shards;
  }

  /** The shards that may have rows of a range. A crawl can stop with them anywhere, since a move is not atomic. */
  withRange(range: number): ShardPlace[] {
    const { holder, source } = this.#map.ranges[range] ?? {};
    return this.shards.filter(({ id }) => !this.#connection.live || id === holder || id === source);
  }

  withDisk(disk: string): ShardPlace[] {
    return this.shards.filter(({ disks }) => disks.includes(disk));
  }

  isMissing(shard: ShardPlace): boolean {
    return this.#missing.has(shard.id);
  }

  /** `undefined` where the shard is missing. It is not asked twice, as each try could take a whole deadline. */
  async ask<T>(shard: ShardPlace, question: (reader: Reader) => Promise<T>): Promise<T | undefined> {
    try {
      return this.isMissing(shard) ? undefined : await question(this.#connection.reader(shard));
    } catch (error) {
      this.#noteMissing(shard, error);
      return undefined;
    }
  }

  /** Ends early where the shard is, or goes, missing. */
  async *stream<T>(shard: ShardPlace, question: (reader: Reader) => AsyncIterable<T>): AsyncIterable<T> {
    try {
      if (!this.isMissing(shard)) yield* question(this.#connection.reader(shard));
    } catch (error) {
      this.#noteMissing(shard, error);
    }
  }

  /** Throws if one of `shards` is missing, so that its silence is not taken for "no". */
  insistOn(shards: readonly ShardPlace[]): void {
    const shard = shards.find((candidate) => this.isMissing(candidate));
    if (!shard) return;
    const cause = this.#missing.get(shard.id);
    const message = `The answer needs shard ${shard.id}, which is missing. ${messageOf(cause)}`;
    throw new ShoalError('UNREACHABLE', 'halted', message, { cause });
  }

  /** Throws if all of `shards` are missing. */
  insistOnAny(shards: readonly ShardPlace[]): void {
    if (shards.every((shard) => this.isMissing(shard))) this.insistOn(shards);
  }

  #noteMissing(shard: ShardPlace, error: unknown): void {
    if (!MISSING_CODES.has(codeOf(error))) throw error;
    this.#missing.set(shard.id, error);
    this.#onMissing(shard.id, error);
  }
}
