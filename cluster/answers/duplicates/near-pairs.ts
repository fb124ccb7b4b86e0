// The pairs of texts that are nearly the same. SQL proposes them from their MinHash bands, and their sets decide.
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jaccard } from '../../../shards/tables/minhash.js';
import { numbersOf } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';

// A site's template can put thousands of pages in one band. A page is compared with the latest few of each band, and
// of those with the ones that share most bands, so the work grows with the pages and not with their square.
const PAGES_A_BAND = { least: 2, most: 64 };
const MAX_COMPARISONS = 32;
// Where more than this would be proposed, fewer pages of each band are.
const MAX_PROPOSALS = 4_000_000;

export type NearPair = readonly [earlier: number, later: number, similarity: number];

/** Of the `count` rows of the table `texts`, by their ids. The pairs come in the order of their later text. */
export async function* nearPairs(tables: Tables, count: number, threshold: number): AsyncIterable<NearPair> {
  await propose(tables);
  const file = openSync(join(tables.scratchFolder, 'shingles'), 'w+');
  try {
    const setOf = await storeSets(tables, file, count);
    let later = { id: -1, set: new Uint32Array() };
    for await (const ids of numbersOf(tables, 'SELECT earlier, later FROM proposed ORDER BY later, earlier')) {
      for (let at = 0; at < ids.length; at += 2) {
        const [earlier, id] = [ids[at] as number, ids[at + 1] as number];
        if (id !== later.id) later = { id, set: setOf(id) };
        const similarity = jaccard(later.set, setOf(earlier));
        if (similarity >= threshold) yield [earlier, id, similarity];
      }
    }
  } finally {
    closeSync(file);
  }
}

async function propose(tables: Tables): Promise<void> {
  await tables.run(`
    CREATE TABLE banded AS
    SELECT id, band, row_number() OVER (PARTITION BY band ORDER BY id) - 1 AS before
    FROM (SELECT id, unnest(bands) AS band FROM texts) QUALIFY count(*) OVER (PARTITION BY band) > 1`);
  let reach = PAGES_A_BAND.most;
  const isTooFar = async (): Promise<boolean> =>
    (await tables.all(`SELECT 1 FROM banded HAVING sum(least(before, ${reach})) > ${MAX_PROPOSALS}`)).length > 0;
  while (reach > PAGES_A_BAND.least && (await isTooFar())) reach /= 2;
  await tables.run(`
    CREATE TABLE proposed AS
    SELECT earlier.id AS earlier, later.id AS later
    FROM (SELECT id, band, unnest(range(greatest(0, before - ${reach}), before)) AS before FROM banded) later
    JOIN banded earlier USING (band, before) GROUP BY earlier.id, later.id
    QUALIFY row_number() OVER (PARTITION BY later.id ORDER BY count(*) DESC, earlier.id DESC) <= ${MAX_COMPARISONS};
    DROP TABLE banded`);
}

/** A set is needed for each of its pairs. A join would copy it as often, so it is written once and read by its place. */
async function storeSets(tables: Tables, file: number, count: number) {
  const [starts, sizes] = [new Float64Array(count), new Uint32Array(count)];
  let end = 0;
  const sets = tables.stream<{ id: number; shingles: Uint8Array }>(`
    SELECT id, shingles FROM contents JOIN (
      SELECT id, key FROM texts WHERE id IN (SELECT earlier FROM proposed UNION SELECT later FROM proposed)
    ) USING (key)`);
  for await (const { id, shingles } of sets) {
    writeFileSync(file, shingles);
    starts[id] = end;
    sizes[id] = shingles.length / Uint32Array.BYTES_PER_ELEMENT;
    end += shingles.length;
  }
  return (id: number) => {
    const set = new Uint32Array(sizes[id] as number);
    readSync(file, set, 0, set.byteLength, starts[id] as number);
    return set;
  };
}
