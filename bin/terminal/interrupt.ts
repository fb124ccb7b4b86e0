import { removeTemporaries, watchTemporaries } from '../../src/base/temporary.js';
import { EXIT } from './command.js';
import type { Output } from './output.js';

// One Ctrl-C can arrive twice: from the terminal, and again from the npm or make that started shoal.
const ECHO_MS = 100;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal asks for a clean stop. A second ends the process, which a crawl survives as well. */
export function abortOnInterrupt(err: Output): AbortSignal {
  const controller = new AbortController();
  let firstAtMs: number | undefined;
  function onSignal(): void {
    if (firstAtMs === undefined) {
      firstAtMs = performance.now();
      if (err.isTerminal) err.note('Stopping. Press Ctrl-C again to leave at once.');
      controller.abort();
    } else if (performance.now() - firstAtMs > ECHO_MS) {
      process.exit(EXIT.interrupted);
    }
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return controller.signal;
}

/**
 * A command that has no clean stop still dies of the signal, but removes its temporary files first.
 * It listens only while it has some, since a listener cannot be heard during a long computation.
 */
export function tidyOnInterrupt(): void {
  function onSignal(signal: NodeJS.Signals): void {
    if (process.listenerCount(signal) > 1) return;
    removeTemporaries();
    process.kill(process.pid, signal);
  }
  watchTemporaries((anyExist) => {
    for (const signal of SIGNALS) process[anyExist ? 'on' : 'off'](signal, onSignal);
  });
}
