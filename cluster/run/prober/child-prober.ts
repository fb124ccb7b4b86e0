// Asks a child process, which is started for the first question and never keeps its parent alive.
import type { ChildProcess } from 'node:child_process';
import { packageFile } from '../../../src/base/package-file.js';
import type { ProbeQuestion, Prober } from '../../../src/ports/prober.js';
import { REPLY_WAIT_MS } from './probe.js';

export class ChildProber implements Prober {
  #child?: ChildProcess;
  #answer?: Promise<boolean | undefined>;

  isUp(question: ProbeQuestion): Promise<boolean | undefined> {
    this.#answer ??= this.#ask(question)
      .catch(() => undefined)
      .finally(() => {
        this.#answer = undefined;
      });
    return this.#answer;
  }

  close(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  async #ask(question: ProbeQuestion): Promise<boolean | undefined> {
    if (!this.#child?.connected) this.#child = await start();
    const child = this.#child;
    return new Promise((resolve) => {
      const settle = (reply?: { isUp?: boolean } | number | null): void => {
        clearTimeout(timer);
        child.off('message', settle).off('close', settle);
        resolve(typeof reply === 'object' ? reply?.isUp : undefined);
      };
      const timer = setTimeout(() => {
        this.close();
        settle();
      }, REPLY_WAIT_MS).unref();
      child.on('message', settle).on('close', settle).send(question);
    });
  }
}

async function start(): Promise<ChildProcess> {
  const { fork } = await import('node:child_process');
  const main = packageFile('dist/cluster/run/prober/child-main.js');
  const child = fork(main, { execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] }).on('error', () => {});
  child.unref();
  child.channel?.unref();
  return child;
}
