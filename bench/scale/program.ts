// A program under measurement. Its CPU time and memory come from /proc, and include its children's.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SHOAL = fileURLToPath(new URL('../../dist/bin/shoal.js', import.meta.url));
const TICK_MS = 10;
const KEPT_ERROR_CHARACTERS = 2000;

/** Set by Ctrl-C. The run in hand then ends, and its tables are printed as far as it came. */
export const interruption = new AbortController();

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill();
});

export class Program {
  readonly ended: Promise<unknown>;
  /** Of its standard output. */
  lines = 0;
  readonly #child: ChildProcess;
  readonly #startedMs = performance.now();
  #errors = '';

  static shoal(...args: string[]): Program {
    return new Program(process.execPath, [SHOAL, ...args]);
  }

  constructor(command: string, args: readonly string[]) {
    const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    child.stdout.on('data', (chunk: Buffer) => {
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) this.lines++;
    });
    child.stderr.on('data', (chunk) => {
      this.#errors = (this.#errors + chunk).slice(-KEPT_ERROR_CHARACTERS);
    });
    this.#child = child;
    running.add(child);
    this.ended = once(child, 'close').then(() => running.delete(child));
  }

  get isRunning(): boolean {
    return running.has(this.#child);
  }

  get seconds(): number {
    return (performance.now() - this.#startedMs) / 1000;
  }

  /** `peakMb` is the sum of each process's highest resident size so far. */
  usage(): { cpuMs: number; memoryMb: number; peakMb: number } {
    const usage = { cpuMs: 0, memoryMb: 0, peakMb: 0 };
    for (const pid of familyOf(String(this.#child.pid))) {
      // proc(5): its own user and system time, then those of the children that have ended.
      const ticks = proc(pid, 'stat').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
      for (const each of ticks) usage.cpuMs += Number(each) * TICK_MS;
      const status = proc(pid, 'status');
      const megabytes = (field: RegExp) => (Number(field.exec(status)?.[1] ?? 0) * 1024) / 1e6;
      usage.memoryMb += megabytes(/VmRSS:\s*(\d+)/);
      usage.peakMb += megabytes(/VmHWM:\s*(\d+)/);
    }
    return usage;
  }

  /** Throws if it has ended badly, but for Ctrl-C. */
  check(): void {
    const { exitCode, signalCode, spawnargs } = this.#child;
    if (this.isRunning || exitCode === 0 || interruption.signal.aborted) return;
    throw new Error(`${spawnargs.join(' ')} ended with ${exitCode ?? signalCode}:\n${this.#errors}`);
  }

  async stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    this.#child.kill(signal);
    await this.ended;
  }
}

/** Runs a short command of shoal's, and gives what it prints. */
export async function ask(...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, [SHOAL, ...args])).stdout;
}

function familyOf(pid: string): string[] {
  return [pid, ...proc(pid, `task/${pid}/children`).split(' ').filter(Boolean).flatMap(familyOf)];
}

/** Empty where the process has just ended. */
function proc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}
