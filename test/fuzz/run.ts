// Gives each parser an equal share of the time. A seed fixes the order of its inputs; the time, how many are tried.
import { seededRandom } from '../support/random.js';
import { crashOf, scalingFaultOf } from './checks.js';
import { mutated, shapeOf } from './inputs.js';
import { TARGETS, type Target } from './targets.js';

const MUTATIONS_PER_SHAPE = 20;
/** More are most likely the same fault again. */
const MAX_FAULTS = 3;

const [seed, seconds, only, scratchDir] = process.argv.slice(2) as [string, string, string, string];
const announce = (step: string) => new Promise((sent) => process.send!(step, sent));

async function fuzz(target: Target, untilMs: number): Promise<boolean> {
  const random = seededRandom(Number(seed));
  const faults: string[] = [];
  let rounds = 0;
  for (; performance.now() < untilMs && faults.length < MAX_FAULTS; rounds++) {
    const inputs = Array.from({ length: MUTATIONS_PER_SHAPE }, () => mutated(random, target.samples));
    const shape = shapeOf(random, target.samples);
    await announce(`${target.name}, on one of ${JSON.stringify(inputs.map((input) => input.toString('latin1')))}`);
    for (const input of inputs) {
      const crash = await crashOf(target, input, scratchDir);
      if (crash !== undefined) faults.push(`${JSON.stringify(input.toString('latin1'))}\n    ${crash}`);
    }
    await announce(`${target.name}, on ${JSON.stringify(shape)}`);
    const fault = await scalingFaultOf(target, shape, scratchDir);
    if (fault !== undefined) faults.push(`${JSON.stringify(shape)}\n    ${fault}`);
  }
  const verdict = faults.length === 0 ? 'ok' : 'FAILED';
  console.log(`${target.name.padEnd(12)} ${verdict}: ${rounds * MUTATIONS_PER_SHAPE} inputs, ${rounds} grown`);
  for (const fault of faults.slice(0, MAX_FAULTS)) console.log(`  ${fault}`);
  return faults.length === 0;
}

const names = only === '' ? TARGETS.map(({ name }) => name) : only.split(',');
const targets = TARGETS.filter(({ name }) => names.includes(name));
if (targets.length < names.length) {
  console.error(`ONLY takes some of: ${TARGETS.map(({ name }) => name).join(',')}`);
  process.exit(2);
}
for (const target of targets) {
  if (!(await fuzz(target, performance.now() + (Number(seconds) * 1000) / targets.length))) process.exitCode = 1;
}
process.disconnect();
