// Runs a command line as this whole process, to its exit.
import { IS_TESTED_NODE } from '../src/base/tested-node.js';
import { main, report } from './main.js';
import { tidyOnInterrupt } from './terminal/interrupt.js';
import { Output } from './terminal/output.js';
import { tuneV8 } from './tune-v8.js';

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
