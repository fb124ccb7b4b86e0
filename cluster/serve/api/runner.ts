// Runs `shoal crawl` where a change has left work in an idle directory. In its own process, no question holds it up.
//
// Invariant: a paused crawl is never started, since `shoal crawl` would lift the pause.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, orUndefined, ShoalError } from '../../../src/base/errors.js';
import { serial } from '../../../src/base/serial.js';
import type { CatalogState } from '../../catalog/state.js';
import { Directory } from '../../directory/directory.js';
import { identify, isAlive } from '../../directory/identity.js';
import { SERVED_PID } from '../../directory/layout.js';
import { readText } from '../../directory/safe-files.js';
import { SHOAL } from '../../run/launcher/supervisor.js';
import type { Log } from '../../run/log.js';
import { runningIn } from './crawl-access.js';
import type { Claimant, Slots } from './slots.js';

const POLL_EVERY_MS = 25;
const WATCH_EVERY_MS = 250;
// A crawl that was ending as it took a change has gone by these times.
const RECHECKS_MS = [500, 2000, 5000];
const MAX_STDERR_CHARS = 2000;

/** Why a crawl with work to do is not running yet. `place` is 1 for the next to start. */
export type Pending = Readonly<{ pending: 'starting' } | { pending: 'waiting'; place: number; maxRunning: number }>;
type Child = Readonly<{ stop(): void; ended: Promise<unknown> }>;

const stateIn = async (directory: Directory): Promise<CatalogState | undefined> =>
  (await directory.catalogStore().load())?.state;
const hasWork = (state?: CatalogState): boolean => !!state && state.seeds.count > 0 && !state.ended && !state.paused;

export class Runner implements Claimant {
  /** What the last run said as it failed. */
  fault?: string;
  #child?: Child;
  readonly #inTurn = serial();
  #jobs = 0;
  #isClosed = false;

  /** Without `slots` it starts whenever it has work. */
  constructor(
    private readonly dir: string,
    private readonly log: Log,
    private readonly slots?: Slots,
    private readonly onEnded?: () => void,
  ) {}

  get pending(): Pending | undefined {
    const place = this.slots?.placeOf(this);
    if (this.slots && place) return { pending: 'waiting', place, maxRunning: this.slots.count };
    return this.#child || this.#jobs > 0 ? { pending: 'starting' } : undefined;
  }

  /** Changes take turns, since each may need the lock. One that resolves with true wants the crawl to run. */
  apply(change: () => Promise<boolean>): Promise<void> {
    return this.#enqueue(async (directory) => {
      const wantsToRun = await change();
      if (runningIn(directory)) {
        if (wantsToRun) for (const waitMs of RECHECKS_MS) setTimeout(() => this.goOn(), waitMs).unref();
      } else if ((await stateIn(directory))?.paused) this.slots?.leave(this);
      else if (wantsToRun) await this.#start(directory);
    });
  }

  /** Starts the crawl if it was cut short. Resolves once it has a slot or a place in the line. */
  goOn(): Promise<void> {
    return new Promise((resolve) => {
      this.#inBackground(async (directory) => {
        if (runningIn(directory)) return this.#adopt(directory);
        if (!hasWork(await stateIn(directory))) return this.slots?.leave(this);
        resolve();
        await this.#start(directory);
      }).then(resolve);
    });
  }

  onGranted(): void {
    void this.goOn();
  }

  /** A paused crawl needs no process. */
  onWanted(): void {
    if (this.#jobs > 0) return;
    void this.#inBackground(async (directory) => {
      if (!this.#child) return this.slots?.leave(this);
      if ((await stateIn(directory))?.paused) await this.#stop();
    });
  }

  /** Resolves once nothing that it has started touches the directory. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#stop();
    await this.#inTurn(() => this.slots?.leave(this));
  }

  async #stop(): Promise<void> {
    this.#child?.stop();
    await this.#child?.ended;
  }

  #enqueue(work: (directory: Directory) => Promise<void>): Promise<void> {
    this.#jobs++;
    return this.#inTurn(async () => {
      if (this.#isClosed) throw new ShoalError('CLOSING', 'halted', 'The crawl is being closed. Try again later.');
      const directory = await Directory.open(this.dir);
      // A crawl that is ending has no endpoint, and still has the lock.
      if (!runningIn(directory)) await this.#child?.ended;
      await work(directory);
    }).finally(() => this.#jobs--);
  }

  #inBackground(work: (directory: Directory) => Promise<void>): Promise<void> {
    return this.#enqueue(work).catch((error: unknown) => {
      if (!this.#child) this.slots?.leave(this);
      if (!this.#isClosed) this.log('error', messageOf(error));
    });
  }

  /** Takes back the process that a killed server has left running. Anybody else's is left alone. */
  #adopt(directory: Directory): void {
    const pid = directory.readEndpoint()?.pid;
    if (this.#child || !this.slots || this.#isClosed) return;
    const isOurs = pid !== undefined && pid === Number(readText(join(directory.path, SERVED_PID)));
    if (!isOurs) return void this.slots.leave(this);
    const orphan = identify(pid);
    const watch = async (): Promise<void> => {
      while (isAlive(orphan)) await sleep(WATCH_EVERY_MS);
    };
    this.slots.occupy(this);
    this.#follow(() => isAlive(orphan) && orUndefined(() => process.kill(pid)), watch());
  }

  #follow(stop: () => void, gone: Promise<void>): void {
    const ended = gone.then(() => {
      this.#child = undefined;
      this.slots?.leave(this);
      if (!this.#isClosed) this.onEnded?.();
    });
    this.#child = { stop, ended };
  }

  /** Resolves once the crawl takes calls, has ended well, or waits for a slot. */
  async #start(directory: Directory): Promise<void> {
    await this.#child?.ended;
    if (this.#isClosed || this.slots?.request(this) === false) return;
    // In a session of its own, it gets a Ctrl-C once, from here.
    const child = spawn(process.execPath, [SHOAL, 'crawl', '--dir', directory.path, '--json'], {
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let stderr = '';
    let hasEnded = false;
    this.fault = undefined;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR_CHARS);
    });
    const gone = once(child, 'close')
      .catch((error: unknown) => {
        stderr = messageOf(error);
      })
      .then(() => {
        hasEnded = true;
        // Exit code 1 says that no seed could be fetched, which the pages' outcomes tell.
        const hasFailed = child.exitCode !== 0 && child.exitCode !== 1 && !child.killed;
        const said = stderr.trim();
        if (hasFailed) this.fault = child.signalCode ? `Its process was ended by ${child.signalCode}.` : said;
        this.log(hasFailed ? 'error' : 'info', 'The crawl has ended', { exit: child.exitCode, said });
      });
    this.#follow(() => child.kill(), gone);
    if (this.slots) orUndefined(() => writeFileSync(join(directory.path, SERVED_PID), `${child.pid}\n`));
    this.log('info', 'The crawl has started', { childPid: child.pid });
    while (!hasEnded && !runningIn(directory)) await sleep(POLL_EVERY_MS);
    if (this.fault !== undefined)
      throw new ShoalError('NOT_STARTED', 'halted', `The crawl did not start. ${this.fault}`);
  }
}
