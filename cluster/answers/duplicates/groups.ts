// Joins near pairs into groups. Memory holds 16 bytes for each text; the rest is in DuckDB, or on disk.
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';
import { nearPairs } from './near-pairs.js';

/** `similarity` is to `nearest`, the most similar page that it was compared with. */
type Member = Readonly<{ url: string; similarity: number; nearest: string }>;
type Pair = Readonly<{ a: string; b: string; similarity: number }>;
/** `similarity` is the least of its members'. A group can be a chain, so `pairs` says which pages are near. */
export type Group = Readonly<{ size: number; similarity: number; pages: readonly Member[]; pairs: readonly Pair[] }>;

// A larger group is listed up to here. Its size is still told.
const MAX_LISTED = 10_000;

const FAMILIES = `
  CREATE TABLE families AS SELECT *, row_number() OVER (ORDER BY size DESC, family) AS place
  FROM (SELECT family, count(*) AS size, min(similarity) AS similarity FROM members GROUP BY family)`;

/** Each group's pages and then its pairs. A page is `a`, and its nearest is `b`. */
const LISTED = `
  SELECT place, size, f.similarity AS least, is_pair, a.url AS a, b.url AS b, l.similarity FROM (
    SELECT family, false AS is_pair, id AS a_id, nearest AS b_id, similarity,
      row_number() OVER (PARTITION BY family ORDER BY length(url), url) AS line
    FROM members JOIN texts USING (id)
    UNION ALL
    SELECT family, true, earlier, later, p.similarity,
      row_number() OVER (PARTITION BY family ORDER BY later, p.similarity DESC, earlier)
    FROM pairs p JOIN members ON id = later
  ) l JOIN families f USING (family) JOIN texts a ON a.id = a_id JOIN texts b ON b.id = b_id
  WHERE line <= ${MAX_LISTED} ORDER BY place, is_pair, line`;
type Line = Pair & Readonly<{ place: number; size: number; least: number; is_pair: boolean }>;

/** The groups among `contents`, the largest first. */
export async function* groupsIn(tables: Tables, threshold: number): AsyncIterable<Group> {
  await joinPairs(tables, threshold);
  await tables.run(FAMILIES);
  let group: { size: number; similarity: number; pages: Member[]; pairs: Pair[] } | undefined;
  let place = 0;
  for await (const line of tables.stream<Line>(LISTED)) {
    const { a, b, similarity } = line;
    if (!group || line.place !== place) {
      if (group) yield group;
      group = { size: line.size, similarity: line.least, pages: [], pairs: [] };
      place = line.place;
    }
    if (line.is_pair) group.pairs.push({ a, b, similarity });
    else group.pages.push({ url: a, similarity, nearest: b });
  }
  if (group) yield group;
}

/** Makes the tables `texts`, `pairs` and `members`. A family is named after its first text. */
async function joinPairs(tables: Tables, threshold: number): Promise<void> {
  await tables.run(`
    CREATE TABLE texts AS SELECT CAST(row_number() OVER (ORDER BY sort_key) - 1 AS INTEGER) AS id, key, url, bands
    FROM contents WHERE bands IS NOT NULL`);
  const [{ count }] = (await tables.all('SELECT count(*) AS count FROM texts')) as [{ count: number }];
  const parents = Int32Array.from({ length: count }, (_, id) => id);
  const [nearest, best] = [new Int32Array(count), new Float64Array(count)];
  const familyOf = (id: number): number => {
    let at = id;
    for (; parents[at] !== at; at = parents[at] as number) parents[at] = parents[parents[at] as number] as number;
    return at;
  };
  const note = (id: number, other: number, similarity: number): void => {
    if (similarity > (best[id] as number)) [nearest[id], best[id]] = [other, similarity];
  };
  async function* pairs() {
    for await (const pair of nearPairs(tables, count, threshold)) {
      const [earlier, later, similarity] = pair;
      const [one, other] = [familyOf(earlier), familyOf(later)];
      parents[Math.max(one, other)] = Math.min(one, other);
      note(earlier, later, similarity);
      note(later, earlier, similarity);
      yield pair;
    }
  }
  async function* members() {
    for (const [id, similarity] of best.entries()) {
      if (similarity > 0) yield [id, familyOf(id), nearest[id] as number, similarity];
    }
  }
  await createFrom(tables, 'pairs', 'earlier DOUBLE, later DOUBLE, similarity DOUBLE', pairs());
  await createFrom(tables, 'members', 'id DOUBLE, family DOUBLE, nearest DOUBLE, similarity DOUBLE', members());
}
