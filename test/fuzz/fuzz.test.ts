// A short run with a fixed seed. `make fuzz` goes on longer, and also checks how time grows.
import test from 'ava';
import { seededRandom } from '../support/random.js';
import { scratchDir } from '../support/scratch.js';
import { crashOf } from './checks.js';
import { mutated } from './inputs.js';
import { TARGETS } from './targets.js';

const SEED = 1;
const INPUTS = 300;

for (const target of TARGETS) {
  test(`${target.name} survives ${INPUTS} damaged inputs (seed ${SEED})`, async (t) => {
    const random = seededRandom(SEED);
    const dir = scratchDir(t);
    for (let count = 0; count < INPUTS; count++) {
      const input = mutated(random, target.samples);
      t.is(await crashOf(target, input, dir), undefined, JSON.stringify(input.toString('latin1')));
    }
  });
}
