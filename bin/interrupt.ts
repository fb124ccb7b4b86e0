import { EXIT } from './command.js';
import type { Output } from './print/output.js';

// One Ctrl-C can arrive twice: from the terminal, and again from the npm or make that started shoal.
const ECHO_MS = 100;

/** The first SIGINT or SIGTERM asks for a clean stop. A second ends the process, which a crawl survives as well. */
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
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return controller.signal;
}
