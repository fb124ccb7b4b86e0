import { ignoring } from '../../src/base/errors.js';
import { END, type Entry, keyAfter, type Store } from '../../src/ports/store.js';

const BATCH_ROWS = 64;
// Keys are printable ASCII, and so are numbers in this base. Longer ones differ by then, or are lost with the block.
const [FIRST, BASE, DIGITS] = [0x20, 96n, 128];

export async function* readableRows(store: Store, start: string, end: string): AsyncIterable<Entry[]> {
  const scan = (from: string, limit: number) => unlessDamaged(store.scan(from, end, limit));
  for (let from = start, limit = BATCH_ROWS; from < end; ) {
    const rows = await scan(from, limit);
    if (rows) {
      const last = rows.at(-1);
      if (!last) return;
      yield rows;
      from = keyAfter(last[0]);
    } else if (limit > 1) limit = 1;
    else {
      from = await firstReadable(from, async (key) => key >= end || (await scan(key, 1)) !== undefined);
      limit = BATCH_ROWS;
    }
  }
}

export const unlessDamaged = <T>(reading: Promise<T>): Promise<T | undefined> =>
  reading.catch(ignoring('STORE_DAMAGED', 'NO_STORE'));

/** Takes ever longer steps until one lands on good rows, then halves the way back. */
async function firstReadable(from: string, isReadable: (key: string) => Promise<boolean>): Promise<string> {
  const last = numberOf(END);
  let bad = numberOf(from);
  let good = bad + 1n;
  for (let step = BASE; good < last && !(await isReadable(keyOf(good))); step *= BASE)
    [bad, good] = [good, good + step];
  if (good > last) good = last;
  while (good - bad > 1n) {
    const middle = (bad + good) / 2n;
    if (await isReadable(keyOf(middle))) good = middle;
    else bad = middle;
  }
  return keyOf(good);
}

function numberOf(key: string): bigint {
  let number = 0n;
  for (let at = 0; at < DIGITS; at++) number = number * BASE + BigInt(Math.max(0, (key.charCodeAt(at) || 0) - FIRST));
  return number;
}

function keyOf(number: bigint): string {
  const codes: number[] = [];
  for (let rest = number; codes.length < DIGITS; rest /= BASE) codes.push(FIRST + Number(rest % BASE));
  return String.fromCharCode(...codes.reverse()).trimEnd();
}
