// Links for other shards wait here, on disk, until their receiver has committed them.
//
// Invariant: a row is sent only once it is committed here, and deleted only once it is committed there. Each
// receiver has a lane of its own, so one that is down costs disk and holds nobody else up. A lane's name is only a
// guess: every offer is routed again, by the present map, when it is sent.
import type { LinkOffer, Shard } from '../../proto/generated/shoal/v1/shard.js';
import { Chore, type Life } from '../../src/base/life.js';
import { END, keyAfter } from '../../src/ports/store.js';
import { OUTBOX_PREFIX, sortable } from '../model/keys.js';
import { outboxSize } from '../model/meta.js';
import type { Rules } from '../policy/rules.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import type { Frontier } from './frontier.js';
import type { RangeOwnership } from './range-ownership.js';

const OFFERS_PER_ROW = 250;
// Long URLs make shorter rows, so that a read of rows has a bound in bytes.
const URL_CHARACTERS_PER_ROW = 64 * 1024;
const ROWS_PER_READ = 64;
// With one row more, this keeps a batch far below gRPC's message limit.
const BYTES_PER_BATCH = 1024 * 1024;
// Some gigabytes. A shard that is this far ahead of the others stops fetching.
const MAX_OFFERS = 20_000_000;
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 2000;

type Lane = { readonly chore: Chore; from: string };

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  rules(): Rules;
  peer(id: string): Shard | undefined;
  /** A receiver has refused offers, so one of the two has an old map. */
  onRefusal(): void;
  onCalm(): void;
}>;

export class Outbox {
  readonly #lanes = new Map<string, Lane>();

  constructor(private readonly parts: Parts) {}

  get size(): number {
    return outboxSize(this.parts.writeBuffer.meta.now);
  }

  get isFull(): boolean {
    return this.size >= MAX_OFFERS;
  }

  push(offers: readonly LinkOffer[]): void {
    const { writeBuffer } = this.parts;
    for (const [id, routed] of this.#route(offers)) {
      for (const row of rowsOf(routed))
        writeBuffer.set(`${OUTBOX_PREFIX}${id} ${sortable(writeBuffer.meta.nextSequence())}`, row);
      writeBuffer.meta.addToOutbox(id, routed.length);
    }
  }

  /** To be called after each commit, and with each new map. */
  send(): void {
    if (this.parts.ownership.map.epoch === 0) return;
    for (const id of Object.keys(this.parts.writeBuffer.meta.now.outbox)) {
      if (!this.#lanes.has(id)) {
        const lane: Lane = {
          chore: new Chore(this.parts.life, () => this.#empty(id, lane), this.parts.onCalm),
          from: prefixOf(id),
        };
        this.#lanes.set(id, lane);
      }
      this.#lanes.get(id)?.chore.ask();
    }
  }

  async #empty(id: string, lane: Lane): Promise<void> {
    const { writeBuffer } = this.parts;
    for (let retryMs = FIRST_RETRY_MS; writeBuffer.meta.now.outbox[id] !== undefined && !this.parts.life.ended; ) {
      const { keys, offers } = await this.#read(id, lane.from);
      const lastKey = keys.at(-1);
      if (lastKey === undefined) return;
      const routed = this.#route(offers);
      const own = routed.get(id) ?? [];
      routed.delete(id);
      const refused = own.length > 0 ? await this.#deliver(id, own) : [];
      const hasMoved = routed.size > 0 || refused.length < own.length;
      if (hasMoved) {
        await writeBuffer.transact([], () => {
          for (const key of keys) writeBuffer.set(key, undefined);
          writeBuffer.meta.addToOutbox(id, -offers.length);
          this.push([...routed.values(), refused].flat());
        });
        lane.from = keyAfter(lastKey);
        retryMs = FIRST_RETRY_MS;
      } else {
        await this.parts.life.sleep(retryMs);
        retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
      }
    }
  }

  /** From the store itself, which has only what is committed. */
  async #read(id: string, from: string): Promise<{ keys: string[]; offers: LinkOffer[] }> {
    const keys: string[] = [];
    const offers: LinkOffer[] = [];
    let bytes = 0;
    for (const [key, text] of await this.parts.writeBuffer.store.scan(from, prefixOf(id) + END, ROWS_PER_READ)) {
      if (bytes > BYTES_PER_BATCH) break;
      bytes += text.length;
      keys.push(key);
      offers.push(...(JSON.parse(text) as LinkOffer[]));
    }
    return { keys, offers };
  }

  /** Gives the offers that were not taken. */
  async #deliver(id: string, offers: LinkOffer[]): Promise<LinkOffer[]> {
    const { frontier, ownership, rules } = this.parts;
    if (id === ownership.id) {
      await frontier.offer(offers);
      return [];
    }
    const batch = { planVersion: rules().plan.version, offers, relay: false };
    const reply = await this.parts
      .peer(id)
      ?.offer(batch)
      .catch(() => undefined);
    if (!reply) return offers;
    if (reply.refused.length > 0) this.parts.onRefusal();
    return reply.refused.flatMap((index) => offers[index] ?? []);
  }

  #route(offers: readonly LinkOffer[]): Map<string, LinkOffer[]> {
    const { ownership, rules } = this.parts;
    const routed = new Map<string, LinkOffer[]>();
    for (const offer of offers) {
      const id = ownership.holderOf(rules().addressOf(offer.url).range) ?? ownership.id;
      const lane = routed.get(id);
      if (lane) lane.push(offer);
      else routed.set(id, [offer]);
    }
    return routed;
  }
}

function* rowsOf(offers: readonly LinkOffer[]): Generator<LinkOffer[]> {
  let row: LinkOffer[] = [];
  let characters = 0;
  for (const offer of offers) {
    row.push(offer);
    characters += offer.url.length + (offer.claim?.via?.length ?? 0);
    if (row.length < OFFERS_PER_ROW && characters < URL_CHARACTERS_PER_ROW) continue;
    yield row;
    row = [];
    characters = 0;
  }
  if (row.length > 0) yield row;
}

const prefixOf = (id: string): string => `${OUTBOX_PREFIX}${id} `;
