// `make fuzz`. The parsers run in a child process, so that this one can report one that never returns.

import { fork } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const HANG_MS = 60_000;

const seed = Number(process.env.SEED || Math.floor(Math.random() * 1e6));
const seconds = Number(process.env.TIME || 60);
if (!Number.isSafeInteger(seed) || !(seconds > 0)) {
  console.error('SEED must be a whole number, and TIME a number of seconds: make fuzz SEED=7 TIME=60');
  process.exit(2);
}

const scratchDir = mkdtempSync(join(tmpdir(), 'shoal-fuzz-'));
console.log(`Fuzzing for ${seconds} s with SEED=${seed}`);
const child = fork(new URL('./run.ts', import.meta.url), [`${seed}`, `${seconds}`, process.env.ONLY ?? '', scratchDir]);
let current = 'the start';
const watchdog = setTimeout(() => {
  console.log(`No answer in ${HANG_MS / 1000} s at ${current}`);
  child.kill('SIGKILL');
}, HANG_MS);
child.on('message', (step) => {
  current = String(step);
  watchdog.refresh();
});
child.on('exit', (code, signal) => {
  if (signal !== null) console.log(`Ended by ${signal} at ${current}`);
  clearTimeout(watchdog);
  rmSync(scratchDir, { recursive: true, force: true });
  process.exitCode = code ?? 1;
});
