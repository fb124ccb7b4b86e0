// A hold on a directory that outlasts a change of its name.
import { closeSync, openSync, readlinkSync } from 'node:fs';
import { inodeOf } from '../../directory/identity.js';

export class DirectoryHandle {
  readonly #descriptor: number;
  readonly #inode: string | undefined;

  constructor(path: string) {
    this.#descriptor = openSync(path, 'r');
    this.#inode = inodeOf(path);
  }

  isAt(path: string): boolean {
    return inodeOf(path) === this.#inode;
  }

  /** `undefined` where it has been deleted, or the system cannot tell: only Linux can. */
  find(): string | undefined {
    if (process.platform !== 'linux') return undefined;
    const path = readlinkSync(`/proc/self/fd/${this.#descriptor}`);
    return this.isAt(path) ? path : undefined;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
