// Usage: npx tsx bench/duplicates.ts DIR
// Groups 400 of a crawl's pages and two edited copies of each, and holds the pairs against exact Jaccard similarity.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupsIn } from '../cluster/answers/duplicates/groups.js';
import { openClient } from '../cluster/client/open.js';
import { openTables } from '../cluster/tables/tables.js';
import { literal } from '../shards/tables/duck.js';
import { bandsOf, shinglesOf } from '../shards/tables/minhash.js';
import { wordsOf } from '../src/text/words.js';

let state = 1;
function random(): number {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}

/** Replaces or drops up to 2% of the words, which puts copies on both sides of 0.9. */
function edited(words: string[]): string[] {
  const share = 0.02 * random();
  return words.flatMap((word) => (random() >= share ? word : random() < 0.5 ? [] : `edit${state}`));
}

const client = await openClient({ dir: process.argv[2] as string });
const tables = await openTables(client);
const texts: string[][] = [];
let seen = 0;
for await (const { text } of tables.stream<{ text: string }>(
  'SELECT text FROM contents WHERE is_html AND is_read ORDER BY sort_key',
)) {
  if (seen++ % 6 !== 0 || texts.length >= 1200) continue;
  const words = wordsOf(text);
  if (words.length >= 5) texts.push(words, edited(words), edited(words));
}

// These texts take the place of the crawl's.
const file = join(tables.scratchFolder, 'texts.json');
const rows = texts.map((words, at) => {
  const set = shinglesOf(words.join(' '));
  return { at, bands: bandsOf(set), shingles: Buffer.from(set.buffer).toString('base64') };
});
writeFileSync(file, JSON.stringify(rows));
await tables.run(`CREATE OR REPLACE VIEW contents AS SELECT "at" AS key, "at" AS sort_key, "at"::VARCHAR AS url, bands,
  from_base64(shingles) AS shingles FROM read_json(${literal(file)})`);
const groupOf = new Map<number, object>();
const listed: [number, number][] = [];
for await (const group of groupsIn(tables, 0.9)) {
  for (const { url } of group.pages) groupOf.set(Number(url), group);
  for (const { a, b } of group.pairs) listed.push([Number(a), Number(b)]);
}
await tables.close();
await client.close();

const sets = texts.map((words) => new Set(words.slice(4).map((_, at) => words.slice(at, at + 5).join(' '))));
function isNear(a: Set<string>, b: Set<string>): boolean {
  // shared / (a + b - shared) >= 0.9, in whole numbers.
  let spare = a.size - Math.ceil((9 * (a.size + b.size)) / 19);
  for (const shingle of a) if (spare < 0 || (!b.has(shingle) && --spare < 0)) return false;
  return spare >= 0;
}
const pairs = { near: 0, grouped: 0, both: 0 };
for (const [i, a] of sets.entries()) {
  for (const [j, b] of sets.slice(0, i).entries()) {
    const near = a.size > b.size ? isNear(b, a) : isNear(a, b);
    const grouped = groupOf.has(i) && groupOf.get(i) === groupOf.get(j);
    pairs.near += Number(near);
    pairs.grouped += Number(grouped);
    pairs.both += Number(near && grouped);
  }
}
console.log(`${texts.length} texts, ${pairs.near} near pairs`);
const figures = (right: number, given: number): string =>
  `precision ${(right / given).toFixed(3)}, recall ${(right / pairs.near).toFixed(3)}`;
const right = listed.filter(([a, b]) => isNear(sets[a] as Set<string>, sets[b] as Set<string>));
console.log(`listed pairs: ${figures(right.length, listed.length)}`);
console.log(`any two of a group: ${figures(pairs.both, pairs.grouped)}`);
