// Runs a command line as this whole process, to its exit.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { createRequire } from 'node:module';
import { IS_TESTED_NODE } from '../src/base/tested-node.js';
import { main, report } from './main.js';
import { tidyOnInterrupt } from './terminal/interrupt.js';
import { Output } from './terminal/output.js';

// By then a command has loaded its modules, and its heap is still small.
const STARTED_AFTER_MS = 500;
const BEFORE_CONNECT = 'undici:client:beforeConnect';

export async function runProgram(): Promise<never> {
  if (IS_TESTED_NODE) tuneV8();
  tidyOnInterrupt();
  const out = new Output(process.stdout, process.env);
  const err = new Output(process.stderr, process.env);

  // Node's own exit code for this is 1, which scripts would read as "faults were found".
  process.on('uncaughtException', (error) => process.exit(report(error, err)));

  const code = await main(process.argv.slice(2), { out, err, env: process.env });
  await err.flush().catch(() => undefined);
  // An unread standard input or a call that never returned must not keep the process alive.
  process.exit(code);
}

/** Each flag is set as late as it can be: after one, V8 refuses the compiled code that Node has for its own modules. */
function tuneV8(): void {
  // Left alone, V8 lets the heap grow to four times what is alive before it collects.
  setTimeout(() => setV8Flag('--heap-growing-percent=50'), STARTED_AFTER_MS).unref();
  // Optimising undici's parser takes a quarter of a second, which only a long crawl earns back.
  subscribe(BEFORE_CONNECT, function delayOptimising() {
    setV8Flag('--wasm-tiering-budget=1000000000');
    queueMicrotask(() => unsubscribe(BEFORE_CONNECT, delayOptimising));
  });
}

function setV8Flag(flag: string): void {
  (createRequire(import.meta.url)('node:v8') as typeof import('node:v8')).setFlagsFromString(flag);
}
