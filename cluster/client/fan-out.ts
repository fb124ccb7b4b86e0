// One question's view of the shards: the map that it began with, and those that it has found missing.
import type { RangeMap, ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type { Reader } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, ignoring, messageOf, ShoalError } from '../../src/base/errors.js';
import type { Connection } from './connection.js';

export type OnMissing = (shardId: string, error: unknown) => void;

// A shard that is down, stopping, damaged, or not in the directory being read. Any other error, such as a refused
// token, ends the question.
const MISSING_CODES: ReadonlySet<string | undefined> = new Set([
  'UNREACHABLE',
  'STORE_CLOSED',
  'STORE_DAMAGED',
  'NO_STORE',
]);

// A frozen shard takes a call and never answers. After this long, the catalog is asked whether it still hears from it.
const DOUBT_MS = 3000;

export class FanOut {
  readonly #missing = new Map<string, unknown>();

  constructor(
    private readonly connection: Connection,
    private readonly map: RangeMap,
    private readonly onMissing: OnMissing,
  ) {}

  get shards(): readonly ShardPlace[] {
    return this.map.shards;
  }

  /** The id of each range's holder. */
  get holders(): string[] {
    return this.map.ranges.map(({ holder }) => holder);
  }

  /**
   * The shards that may have rows of a range, in the order that rows travel: who asks them in turn misses none.
   * A crawl can stop with rows anywhere, since a move is not atomic.
   */
  withRange(range: number): ShardPlace[] {
    const { holder, source } = this.map.ranges[range] ?? {};
    if (!this.connection.live) return [...this.shards];
    return [source, holder].flatMap((wanted) => this.shards.filter(({ id }) => id === wanted));
  }

  /** The ranges whose rows may have gone from one shard to another since the question began. */
  async movedRanges(): Promise<number[]> {
    if (!this.connection.live) return [];
    const now = await this.#mapNow();
    return this.map.ranges.flatMap(({ holder, source }, range) => {
      const later = now.ranges[range];
      return source !== undefined || later?.source !== undefined || later?.holder !== holder ? [range] : [];
    });
  }

  async hasChangedHands(range: number): Promise<boolean> {
    return (await this.#mapNow()).ranges[range]?.holder !== this.map.ranges[range]?.holder;
  }

  withDisk(disk: string): ShardPlace[] {
    return this.shards.filter(({ disks }) => disks.includes(disk));
  }

  isMissing(shard: ShardPlace): boolean {
    return this.#missing.has(shard.id);
  }

  /** `undefined` where the shard is missing. It is not asked twice, as each try could take a whole deadline. */
  async ask<T>(shard: ShardPlace, question: (reader: Reader) => Promise<T>): Promise<T | undefined> {
    if (this.isMissing(shard)) return undefined;
    try {
      return await this.#unlessSilent(shard, question(this.connection.reader(shard)));
    } catch (error) {
      this.#noteMissing(shard, error);
      return undefined;
    }
  }

  /** Ends early where the shard is, or goes, missing. */
  async *stream<T>(shard: ShardPlace, question: (reader: Reader) => AsyncIterable<T>): AsyncIterable<T> {
    if (this.isMissing(shard)) return;
    let parts: AsyncIterator<T> | undefined;
    try {
      parts = question(this.connection.reader(shard))[Symbol.asyncIterator]();
      for (;;) {
        const part = await this.#unlessSilent(shard, parts.next());
        if (part.done) return;
        yield part.value;
      }
    } catch (error) {
      this.#noteMissing(shard, error);
    } finally {
      // A silent shard's stream cannot end before its deadline, or before the connection is closed.
      const ended = parts?.return?.().catch(() => {});
      if (!this.isMissing(shard)) await ended;
    }
  }

  /** Throws if one of `shards` is missing, so that its silence is not taken for "no". */
  insistOn(shards: readonly ShardPlace[]): void {
    const shard = shards.find((candidate) => this.isMissing(candidate));
    if (!shard) return;
    const cause = this.#missing.get(shard.id);
    if (codeOf(cause) === 'STORE_DAMAGED') throw cause;
    const message = `The answer needs shard ${shard.id}, which is missing. ${messageOf(cause)}`;
    throw new ShoalError('UNREACHABLE', 'halted', message, { cause });
  }

  /** Throws if all of `shards` are missing. */
  insistOnAny(shards: readonly ShardPlace[]): void {
    if (shards.every((shard) => this.isMissing(shard))) this.insistOn(shards);
  }

  /** Throws if a range that matters has moved: a row can leave one shard before it is read, and reach the other after. */
  async insistOnStill(matters: (range: number) => boolean = () => true): Promise<void> {
    const moved = (await this.movedRanges()).filter(matters);
    if (moved.length === 0) return;
    const message = `${moved.length} of the ranges moved between shards during this answer, so it may lack some of their URLs. Ask again once shoal status shows no moving ranges.`;
    throw new ShoalError('RANGES_MOVED', 'halted', message);
  }

  async #mapNow(): Promise<RangeMap> {
    // No range changes hands without a catalog.
    return (await this.connection.catalog.getMap({}).catch(ignoring('UNREACHABLE'))) ?? this.map;
  }

  #unlessSilent<T>(shard: ShardPlace, reply: Promise<T>): Promise<T> {
    if (!this.connection.live) return reply;
    return new Promise((resolve, reject) => {
      const doubt = setInterval(async () => {
        const status = await this.connection.catalog.getStatus({}).catch(() => undefined);
        const state = status?.shards.find(({ id }) => id === shard.id)?.state;
        if (state !== 'silent' && state !== 'lost') return;
        clearInterval(doubt);
        const message = `${shard.address} does not answer, and the catalog does not hear from it. See that shard's log.`;
        reject(new ShoalError('UNREACHABLE', 'halted', message));
      }, DOUBT_MS);
      reply.then(resolve, reject).finally(() => clearInterval(doubt));
    });
  }

  #noteMissing(shard: ShardPlace, error: unknown): void {
    if (!MISSING_CODES.has(codeOf(error))) throw error;
    this.#missing.set(shard.id, error);
    this.onMissing(shard.id, error);
  }
}
