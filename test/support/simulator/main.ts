// `make simulate`: SEEDS=N runs N seeds from FROM on, and SEED=K replays one and prints its trace.
import { simulate } from './simulate.js';

function wholeNumber(name: string): number | undefined {
  const text = process.env[name];
  if (!text) return undefined;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  console.error(`${name} must be a whole number, as in ${name}=200.`);
  process.exit(2);
}

const replayed = wholeNumber('SEED');
const first = replayed ?? wholeNumber('FROM') ?? 1;
const count = replayed === undefined ? (wholeNumber('SEEDS') ?? 200) : 1;
const advice = (seed: number): string => `Replay it with: make simulate SEED=${seed}`;

let seed = first;
let failed = 0;
process.on('uncaughtExceptionMonitor', () => console.error(`Seed ${seed} threw. ${advice(seed)}`));
for (; seed < first + count; seed++) {
  const { violation, trace } = await simulate(seed);
  if (replayed !== undefined) console.log(trace.join('\n'));
  if (violation) {
    failed++;
    console.log(`Seed ${seed} failed. ${violation.code}: ${violation.text}\n  ${advice(seed)}`);
  }
  if ((seed - first + 1) % 500 === 0) console.log(`${seed - first + 1} seeds run`);
  await new Promise(setImmediate);
}
const { user, system } = process.cpuUsage();
console.log(`${count - failed} passed, ${failed} failed, in ${((user + system) / 1e6).toFixed(1)} CPU seconds`);
process.exitCode = failed > 0 ? 1 : 0;
