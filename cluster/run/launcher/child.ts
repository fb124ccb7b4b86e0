// One supervised process. It is started again whenever it ends, after a wait that doubles while it keeps failing.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../src/base/errors.js';
import { identify, type Process } from '../../directory/identity.js';
import type { Log } from '../log.js';
import { openLog } from './log-files.js';
import { endProcess } from './processes.js';

export type Program = Readonly<{
  name: string;
  command: string;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  /** A shoal process stops by itself when its channel to the supervisor closes. Any other needs a guard. */
  isShoal: boolean;
  /** Asked each time that it has ended. */
  isDone?(): Promise<boolean>;
}>;

const FIRST_WAIT_MS = 200;
const MAX_WAIT_MS = 30_000;
// A process that has run this long was not failing to start.
const STEADY_MS = 10_000;
/** Time for a shard's last commit. Killing it after that loses nothing that was committed. */
export const GRACE_MS = 15_000;

export function restartWaitMs(lastWaitMs: number, ranMs: number): number {
  return ranMs >= STEADY_MS ? FIRST_WAIT_MS : Math.min(Math.max(2 * lastWaitMs, FIRST_WAIT_MS), MAX_WAIT_MS);
}

export class Child {
  /** Absent between two runs. */
  process?: Process;
  /** Where it last said that it serves /metrics. */
  http?: string;
  readonly #stopping = new AbortController();
  readonly #ended: Promise<void>;

  constructor(
    private readonly program: Program,
    private readonly logPath: string,
    private readonly log: Log,
    private readonly onChange: () => void,
  ) {
    this.#ended = this.#keepRunning();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    if (this.process) await endProcess(this.process, GRACE_MS);
    await this.#ended;
  }

  async #keepRunning(): Promise<void> {
    const { signal } = this.#stopping;
    const { name, isDone } = this.program;
    for (let waitMs = 0; !signal.aborted; ) {
      const startedAtMs = performance.now();
      const exit = await this.#run().catch(messageOf);
      this.process = undefined;
      this.onChange();
      if (signal.aborted || (await isDone?.().catch(() => false))) return this.log('info', 'Stopped', { name, exit });
      waitMs = restartWaitMs(waitMs, performance.now() - startedAtMs);
      this.log('warn', 'Ended, and will be started again', { name, exit, waitMs });
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Gives the exit code or the signal. */
  async #run(): Promise<number | string | null> {
    const { name, command, args, env, isShoal } = this.program;
    const file = openLog(this.logPath);
    // In a session of its own, it does not get the terminal's Ctrl-C: the supervisor stops its children in order.
    const child = spawn(command, args, {
      env,
      detached: true,
      stdio: ['ignore', file, file, isShoal ? 'ipc' : 'ignore'],
    });
    closeSync(file);
    const exit = once(child, 'exit').then(([code, signal]) => signal ?? code);
    if (child.pid === undefined) return exit;
    child.on('message', ({ http }: { http?: string }) => {
      this.http = http;
      this.onChange();
    });
    const guard = isShoal ? undefined : guardOf(child.pid);
    this.process = identify(child.pid);
    this.log('info', 'Started', { name, childPid: child.pid });
    queueMicrotask(this.onChange);
    return exit.finally(() => guard?.kill());
  }
}

/** A shell that ends `pid` when its input closes, which it does however the supervisor dies. */
function guardOf(pid: number): ChildProcess {
  const guard = spawn('/bin/sh', ['-c', `read _; kill ${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a guard, the next `cluster up` or `cluster down` ends the process.
  return guard.on('error', () => {});
}
