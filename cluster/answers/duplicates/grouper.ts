// Groups texts as they come. A page joins every group in which it has a near-duplicate, and so makes them one.
// All that grows is in a temporary SQLite file, which goes with the process however that ends.

import { bandsOf, jaccard, shinglesOf } from '../../../shards/tables/minhash.js';
import { Scratch } from '../../../src/base/scratch-db.js';

/** `similarity` is to `nearest`, the most similar page that it was compared with. */
type Member = Readonly<{ url: string; similarity: number; nearest: string }>;
type Pair = Readonly<{ a: string; b: string; similarity: number }>;
/** `similarity` is the least of its members'. A group can be a chain, so `pairs` says which pages are near. */
export type Group = Readonly<{ size: number; similarity: number; pages: readonly Member[]; pairs: readonly Pair[] }>;

type Candidate = Readonly<{ id: number; url: string; family: number; shingles: Buffer }>;

// A site's template can put thousands of pages in one band. A page is compared with the latest few of each band, and
// of those with the ones that share most bands, so the work grows with the pages and not with their square.
const PAGES_A_BAND = 64;
const MAX_COMPARISONS = 32;
// A larger group is listed up to here. Its size is still told.
const MAX_LISTED = 10_000;

const SCHEMA = `
  CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT, family INTEGER, similarity REAL, nearest TEXT);
  CREATE INDEX families ON pages (family);
  CREATE TABLE pairs (id INTEGER, a TEXT, similarity REAL);
  CREATE INDEX pairs_by_page ON pairs (id);
  CREATE TABLE sets (id INTEGER PRIMARY KEY, shingles BLOB);
  CREATE TABLE bands (band INTEGER, id INTEGER, PRIMARY KEY (band, id)) WITHOUT ROWID;`;
const CACHE_MB = 32;

export class Grouper {
  readonly #db = new Scratch(SCHEMA, CACHE_MB);
  #count = 0;

  constructor(private readonly threshold: number) {}

  add(url: string, text: string): void {
    const db = this.#db;
    const shingles = shinglesOf(text);
    if (shingles.length === 0) return;
    const bands = JSON.stringify(bandsOf(shingles));
    const id = ++this.#count;
    const near = this.#nearTo(shingles, bands);
    const [nearest] = near;
    const family = Math.min(id, ...near.map((other) => other.family));
    for (const other of near) {
      if (other.family !== family) db.run('UPDATE pages SET family = ? WHERE family = ?', family, other.family);
      const sql = 'UPDATE pages SET similarity = ?1, nearest = ?2 WHERE id = ?3 AND similarity < ?1';
      db.run(sql, other.similarity, url, other.id);
      db.run('INSERT INTO pairs VALUES (?, ?, ?)', id, other.url, other.similarity);
    }
    db.run('INSERT INTO pages VALUES (?, ?, ?, ?, ?)', id, url, family, nearest?.similarity ?? 0, nearest?.url ?? null);
    // Whatever is near to an exact copy is as near to its original, so copies need not crowd the bands.
    if (nearest?.similarity === 1 && near.length >= MAX_COMPARISONS / 4) return;
    db.run('INSERT INTO sets VALUES (?, ?)', id, Buffer.from(shingles.buffer));
    db.run('INSERT INTO bands SELECT value, ? FROM json_each(?)', id, bands);
  }

  /** The largest first. Call it once, after the last `add`. */
  *groups(): Iterable<Group> {
    const db = this.#db;
    db.exec(`CREATE TABLE found AS SELECT family, count(*) AS size, min(similarity) AS similarity
      FROM pages GROUP BY family HAVING size > 1 ORDER BY size DESC, family`);
    for (let row = 1; ; row++) {
      const group = db.one<Group & { family: number }>('SELECT * FROM found WHERE rowid = ?', row);
      if (!group) return;
      const pages = db.allAsJson<Member>(
        `SELECT json_object('url', url, 'similarity', similarity, 'nearest', nearest) AS row
         FROM pages WHERE family = ? ORDER BY length(url), url LIMIT ${MAX_LISTED}`,
        group.family,
      );
      const pairs = db.allAsJson<Pair>(
        `SELECT json_object('a', a, 'b', url, 'similarity', pairs.similarity) AS row
         FROM pages JOIN pairs USING (id) WHERE family = ? LIMIT ${MAX_LISTED}`,
        group.family,
      );
      yield { size: group.size, similarity: group.similarity, pages, pairs };
    }
  }

  close(): void {
    this.#db.close();
  }

  /** The nearest first. */
  #nearTo(shingles: Uint32Array, bands: string): (Candidate & { similarity: number })[] {
    const ids = this.#db.allAsJson<number>(
      `SELECT other.value AS row FROM json_each(?) AS own, json_each((SELECT json_group_array(id)
         FROM (SELECT id FROM bands WHERE band = own.value ORDER BY id DESC LIMIT ${PAGES_A_BAND}))) AS other
       GROUP BY other.value ORDER BY count(*) DESC LIMIT ${MAX_COMPARISONS}`,
      bands,
    );
    return ids
      .map((id) => {
        const sql = 'SELECT id, url, family, shingles FROM pages JOIN sets USING (id) WHERE id = ?';
        const other = this.#db.one<Candidate>(sql, id) as Candidate;
        return { ...other, similarity: jaccard(shingles, new Uint32Array(new Uint8Array(other.shingles).buffer)) };
      })
      .filter(({ similarity }) => similarity >= this.threshold)
      .sort((a, b) => b.similarity - a.similarity);
  }
}
