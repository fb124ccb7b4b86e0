// The bus and the calls between nodes. Any message can be lost, late, repeated or overtaken.
import type { Shard } from '../../../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../../../src/base/errors.js';
import type { CatalogBus, Heartbeat, HeartbeatReply, ShardBus } from '../../../src/rpc/membership.js';
import type { Process, World } from './world.js';

const BEAT_DEADLINE_MS = 2000;
// Shorter than the real deadline, so that a call which was given up is often still at work.
const CALL_DEADLINE_MS = 4000;
const MAX_LATE_MS = 8000;

type Answer = (beat: Heartbeat) => Promise<HeartbeatReply | undefined>;

export class Network {
  /** The share of messages that is lost, and as many again are late, and as many repeated. */
  noise = 0;
  /** Hears of each call as it is answered. */
  onAnswer: (method: string, from: string, to: string) => void = () => {};
  readonly #cuts = new Set<(from: string, to: string) => boolean>();
  readonly #catalogs = new Map<Process, Answer>();
  readonly #nudged = new Map<Process, () => void>();
  readonly #services = new Map<string, Readonly<{ process: Process; service: Shard }>>();

  constructor(private readonly world: World) {}

  cut(forMs: number, isCut: (from: string, to: string) => boolean): void {
    this.#cuts.add(isCut);
    this.world.after(forMs, () => this.#cuts.delete(isCut));
  }

  listen(process: Process, service: Shard): void {
    this.#services.set(process.name, { process, service });
  }

  catalogBus(process: Process): CatalogBus {
    return {
      onBeat: (answer) => this.#catalogs.set(process, answer),
      nudge: () => {
        for (const [shard, listener] of this.#nudged)
          if (shard.alive) this.#send(process, shard.name, () => shard.after(0, listener));
      },
    };
  }

  shardBus(process: Process): ShardBus {
    return {
      onNudge: (listener) => this.#nudged.set(process, listener),
      beat: (beat) =>
        new Promise((resolve) => {
          const cancel = process.after(BEAT_DEADLINE_MS, () => resolve(undefined));
          const hear = async (catalog: Process, answer: Answer): Promise<void> => {
            const reply = await answer(beat);
            if (!reply) return;
            this.#reply(catalog, process, () => {
              cancel();
              resolve(reply);
            });
          };
          this.#send(process, 'catalog', () => {
            for (const [catalog, answer] of this.#catalogs)
              if (catalog.alive) catalog.after(0, () => hear(catalog, answer));
          });
        }),
    };
  }

  /** Every method of the service is carried alike, so a new call needs nothing here. */
  peer(from: Process, to: string): Shard {
    return new Proxy({} as Shard, {
      get: (_, method: keyof Shard) => (request: object) => this.#call(from, to, method, request),
    });
  }

  #call(from: Process, to: string, method: keyof Shard, request: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new ShoalError('UNREACHABLE', 'halted', `${to} did not answer.`));
      const cancel = from.after(CALL_DEADLINE_MS, fail);
      this.#send(from, to, () => {
        const { process, service } = this.#services.get(to) ?? {};
        if (!process?.alive || !service) return void from.after(1, fail);
        const answer = (settle: (value: unknown) => void) => (value: unknown) => {
          this.world.log(
            `${from.name} > ${to} ${method}: ${value instanceof Error ? value : JSON.stringify(value).slice(0, 60)}`,
          );
          this.onAnswer(method, from.name, to);
          this.#reply(process, from, () => {
            cancel();
            settle(value);
          });
        };
        process.after(0, () => service[method](copyOf(request)).then(answer(resolve), answer(reject)));
      });
    });
  }

  #reply(from: Process, to: Process, arrive: () => void): void {
    this.#send(from, to.name, () => to.after(0, arrive));
  }

  #send(from: Process, to: string, arrive: () => void): void {
    const { world, noise } = this;
    if (!from.alive || world.chance(noise)) return;
    for (const isCut of this.#cuts) if (isCut(from.name, to)) return;
    world.after(world.between(1, world.chance(noise) ? MAX_LATE_MS : 15), arrive);
    if (world.chance(noise)) world.after(world.between(1, MAX_LATE_MS), arrive);
  }
}

/** What comes off the wire shares no object with what was sent. */
function copyOf(value: any): any {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, copyOf(field)]));
}
