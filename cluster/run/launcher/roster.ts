// The shards that the supervisor runs: an empty file for each in `cluster/roster/`. Commands add and remove these,
// and the supervisor follows. A shard whose folder is deleted stays on the roster, and starts again empty.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, ShoalError } from '../../../src/base/errors.js';
import { workingIds } from '../../catalog/heartbeat-tracker.js';
import type { CatalogState } from '../../catalog/state.js';
import { type Directory, isShardId } from '../../directory/directory.js';

const DEFAULT_SHARDS = 3;
/** Each is a process with a store of its own. More than this on one machine is a slip of the finger. */
export const MAX_SHARDS = 64;

export class Roster {
  readonly #folder: string;

  constructor(private readonly directory: Directory) {
    this.#folder = join(directory.clusterFolder(), 'roster');
  }

  ids(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder).filter(isShardId) : [];
  }

  /** Lists the directory's own shards, and new ones up to `count`: by default three, the first time. */
  fill(state: CatalogState | undefined, count = this.ids().length > 0 ? 1 : DEFAULT_SHARDS): void {
    const here = this.directory.shardIds();
    for (const id of state ? workingIds(state) : []) if (here.includes(id)) this.#enter(id);
    for (const id of this.ids()) if (state?.members[id]?.state === 'drained') this.remove(id);
    while (this.ids().length < count) this.add(state);
  }

  /** `forget` takes one name away. A roster that is gone as a whole was deleted by accident. */
  restore(running: readonly string[]): void {
    if (!existsSync(this.#folder)) for (const id of running) this.#enter(id);
  }

  /** Gives an id that no shard of this crawl has had. */
  add(state: CatalogState | undefined): string {
    if (this.ids().length >= MAX_SHARDS) {
      const message = `One machine runs at most ${MAX_SHARDS} shards. Run more on another, with \`shoal shard\`.`;
      throw new ShoalError('TOO_MANY_SHARDS', 'input', message);
    }
    const used = new Set([...Object.keys(state?.members ?? {}), ...this.directory.shardIds()]);
    for (let number = 1; ; number++) {
      const id = `shard-${number}`;
      if (!used.has(id) && this.#enter(id)) return id;
    }
  }

  remove(id: string): void {
    if (isShardId(id)) rmSync(join(this.#folder, id), { force: true });
  }

  #enter(id: string): boolean {
    mkdirSync(this.#folder, { recursive: true });
    try {
      writeFileSync(join(this.#folder, id), '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }
}
