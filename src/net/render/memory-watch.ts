// Holds the browser to a limit of memory. V8's own limit covers only its heap, and typed arrays, WebAssembly and
// canvases lie outside that. Blobs and stored data lie outside the tab, in processes that all tabs share.
// The figures come from /proc, so where there is none, only V8's limit holds.
import { readFileSync } from 'node:fs';
import type { CDPSession } from 'playwright-core';
import { orUndefined } from '../../base/errors.js';

/** For each tab, and again for the browser's other processes together. */
export const MAX_MEMORY_MB = 512;
// A script fills about 2 MB a millisecond, so it gets this far past the limit.
const LOOK_MS = 25;
// A tab's process starts well before its first script does, so the list can be older.
const LIST_MS = 200;

type Member = Readonly<{ id: number; type: string }>;

export class MemoryWatch {
  /** How many times a tab, or the whole browser, has been killed. */
  kills = 0;
  #members: readonly Member[] = [];
  #tabs = 0;
  #timers: NodeJS.Timeout[] = [];

  constructor(private readonly session: CDPSession) {}

  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#tabs++ === 0) {
      this.#timers = [setInterval(() => this.#look(), LOOK_MS), setInterval(() => this.#list(), LIST_MS)];
    }
    try {
      return await work();
    } finally {
      if (--this.#tabs === 0) for (const timer of this.#timers) clearInterval(timer);
    }
  }

  async #list(): Promise<void> {
    const listed = await this.session.send('SystemInfo.getProcessInfo').catch(() => undefined);
    this.#members = listed?.processInfo ?? [];
  }

  #look(): void {
    let sharedMb = 0;
    for (const { id, type } of this.#members) {
      const megabytes = megabytesOf(statusOf(id));
      if (type !== 'renderer') sharedMb += megabytes;
      else if (megabytes > MAX_MEMORY_MB) this.#kill(id);
    }
    const main = this.#members.find(({ type }) => type === 'browser');
    if (main && sharedMb > MAX_MEMORY_MB) this.#kill(main.id);
  }

  #kill(pid: number): void {
    this.#members = this.#members.filter(({ id }) => id !== pid);
    // A browser in a container of its own numbers its processes in its own way.
    if (!isDescendant(pid)) return;
    this.kills++;
    orUndefined(() => process.kill(pid, 'SIGKILL')); // It may have ended by itself.
  }
}

const statusOf = (pid: number): string => orUndefined(() => readFileSync(`/proc/${pid}/status`, 'latin1')) ?? '';

const fieldOf = (status: string, name: string): number => Number(status.match(`\\n${name}:\\s*(\\d+)`)?.[1] ?? 0);

/** Without the program's own code, which its processes share. */
const megabytesOf = (status: string): number =>
  (fieldOf(status, 'RssAnon') + fieldOf(status, 'RssShmem') + fieldOf(status, 'VmSwap')) / 1024;

function isDescendant(pid: number): boolean {
  const parent = fieldOf(statusOf(pid), 'PPid');
  return parent === process.pid || (parent > 1 && isDescendant(parent));
}
