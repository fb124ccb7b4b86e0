// Runs `shoal crawl` where a change has left work in an idle directory. In its own process, no question holds it up.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import { serial } from '../../../src/base/serial.js';
import { Directory } from '../../directory/directory.js';
import { SHOAL } from '../../run/launcher/supervisor.js';
import type { Log } from '../../run/log.js';
import { runningIn } from './crawl-access.js';

const POLL_EVERY_MS = 25;
// A crawl that was ending as it took a change has gone by these times.
const RECHECKS_MS = [500, 2000, 5000];
const MAX_STDERR_CHARS = 2000;

export class Runner {
  #child?: Readonly<{ process: ChildProcess; ended: Promise<unknown> }>;
  readonly #inTurn = serial();
  #isClosed = false;

  constructor(
    private readonly dir: string,
    private readonly log: Log,
  ) {}

  /** Changes take turns, since each may need the lock. One that resolves with true wants the crawl to run. */
  apply(change: () => Promise<boolean>): Promise<void> {
    return this.#enqueue(async () => {
      if (!(await change())) return;
      if (!runningIn(await Directory.open(this.dir))) return this.#start();
      for (const waitMs of RECHECKS_MS) setTimeout(() => this.#recheck(), waitMs).unref();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#child?.process.kill();
    await this.#child?.ended;
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      // A crawl that is ending has no endpoint, and still has the lock.
      if (!runningIn(await Directory.open(this.dir))) await this.#child?.ended;
      await work();
    });
  }

  #recheck(): void {
    this.#enqueue(async () => {
      const directory = await Directory.open(this.dir);
      if (runningIn(directory)) return;
      const state = (await directory.catalogStore().load())?.state;
      if (state && !state.ended && !state.paused) await this.#start();
    }).catch((error: unknown) => this.log('error', messageOf(error)));
  }

  /** Resolves once the crawl takes calls, or has ended well. */
  async #start(): Promise<void> {
    const directory = await Directory.open(this.dir);
    if (this.#isClosed) return;
    // In a session of its own, it gets a Ctrl-C once, from here.
    const child = spawn(process.execPath, [SHOAL, 'crawl', '--dir', directory.path, '--json'], {
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let stderr = '';
    let hasEnded = false;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR_CHARS);
    });
    // Exit code 1 says that no seed could be fetched, which the pages' outcomes tell.
    const hasFailed = (): boolean => child.exitCode !== 0 && child.exitCode !== 1 && !this.#isClosed;
    const ended = once(child, 'close')
      .catch((error: unknown) => {
        stderr = messageOf(error);
      })
      .then(() => {
        hasEnded = true;
        this.log(hasFailed() ? 'error' : 'info', 'The crawl has ended', { exit: child.exitCode, said: stderr.trim() });
      });
    this.#child = { process: child, ended };
    this.log('info', 'The crawl has started', { childPid: child.pid });
    while (!hasEnded && !runningIn(directory)) await sleep(POLL_EVERY_MS);
    if (hasEnded && hasFailed())
      throw new ShoalError('NOT_STARTED', 'halted', `The crawl did not start. ${stderr.trim()}`);
  }
}
