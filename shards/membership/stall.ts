// Why rows or files stay here that another shard should have. They are sent again until it takes them.
import type { Stall } from '../../proto/generated/shoal/v1/catalog.js';
import { codeOf, messageOf, ShoalError } from '../../src/base/errors.js';

// What a shard keeps free of others' rows and files, so that its own store can still commit and say what is the matter.
const RESERVE_BYTES = 64 * 1024 * 1024;

export class Stalls {
  readonly #byShard = new Map<string, Stall>();

  get first(): Stall | undefined {
    return this.#byShard.values().next().value;
  }

  /** Gives `undefined` where the call to the shard `on` has failed, and remembers why. */
  async watch<Reply>(on: string, call: Promise<Reply> | undefined): Promise<Reply | undefined> {
    try {
      const reply = await call;
      this.#byShard.delete(on);
      return reply;
    } catch (error) {
      const code = codeOf(error) ?? 'RPC_FAILED';
      // A shard that has died of a full disk cannot say so again.
      const isAftermath = code === 'UNREACHABLE' && this.#byShard.get(on)?.code === 'DISK_FULL';
      if (!isAftermath) this.#byShard.set(on, { on, code, reason: messageOf(error) });
      return undefined;
    }
  }

  keepOnly(ids: readonly (string | undefined)[]): void {
    for (const id of this.#byShard.keys()) if (!ids.includes(id)) this.#byShard.delete(id);
  }
}

/** The receiving end: throws unless `bytes` more leave the reserve, or --min-free where that is less. */
export function needRoom(bytes: number, freeBytes: number | undefined, minFreeBytes: number): void {
  if (bytes > 0 && (freeBytes ?? Infinity) - bytes < Math.min(RESERVE_BYTES, minFreeBytes)) throw noRoom();
}

export function noRoom(cause?: unknown): ShoalError {
  const message = 'The disk that takes its rows and files is full. Nothing is lost: free some space there.';
  return new ShoalError('DISK_FULL', 'halted', message, { cause });
}
