// Makes a parser's inputs from its samples.
import type { seededRandom } from '../support/random.js';

type Random = ReturnType<typeof seededRandom>;

const AWKWARD = [...'\0\r\n\t "\'\\<>&%,;:=*#/.([{-0\x80\xA0\xFF', '9'.repeat(20), '-1', '__proto__', '\xED\xA0\x80'];

/** Starts and ends at the edges of words more often than chance would, since that is where a grammar's parts meet. */
function fragment(random: Random, samples: readonly string[]): string {
  if (random.below(4) === 0) return random.pick(AWKWARD);
  const sample = random.pick(samples);
  const parts = random.below(2) ? [...sample] : (sample.match(/\w+|\W/g) ?? []);
  const start = random.below(parts.length);
  return parts.slice(start, start + 1 + random.below(random.pick([2, 6, 30]))).join('');
}

export function mutated(random: Random, samples: readonly string[]): Buffer {
  let text = random.pick(samples);
  for (let edits = 1 + random.below(8); edits > 0; edits--) {
    const at = random.below(text.length + 1);
    const byte = String.fromCharCode(random.below(256));
    const added = random.pick(['', byte, fragment(random, samples), fragment(random, samples)]);
    const removed = random.pick([0, 0, 1, random.below(20), random.below(text.length)]);
    text = text.slice(0, at) + added.repeat(random.pick([1, 1, 1, 2, 70])) + text.slice(at + removed);
  }
  return Buffer.from(text, 'latin1');
}

/** An input that can be made any length, by repeating each of two runs. `§` in a run counts its repeats. */
export type Shape = { before: string; runs: [string, string]; after: string };

export function shapeOf(random: Random, samples: readonly string[]): Shape {
  const sample = random.pick(samples);
  const at = random.below(sample.length + 1);
  const first = fragment(random, samples).replace(/\w\b/, (last) => (random.below(4) === 0 ? `${last}§` : last));
  return {
    before: sample.slice(0, at),
    runs: [first, random.below(2) ? first : fragment(random, samples)],
    after: random.pick([sample.slice(at), sample.slice(at), random.pick(AWKWARD), 'x']),
  };
}

export function grown({ before, runs, after }: Shape, bytes: number): Buffer {
  const repeated = runs.map((run) => {
    let count = 0;
    return run.repeat(Math.ceil(bytes / 2 / run.length)).replaceAll('§', () => (count++).toString(36));
  });
  return Buffer.from(before + repeated.join('') + after, 'latin1');
}
