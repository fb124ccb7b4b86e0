// Usage: npx tsx bench/search-latency.ts FILE
// Fills an index with 100,000 pages of generated text, unless FILE is one already, and times 600 queries.
import { find } from '../shards/search/find.js';
import { openIndex } from '../shards/search/schema.js';
import { addTexts, beginPass, endPass, listInPass } from '../shards/search/writer.js';

const PAGES = 100_000;
const VOCABULARY = 50_000;

let state = 1;
function random(): number {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}
const spelled = Array.from({ length: VOCABULARY }, (_, at) => ((at * 7_919_003) % 36 ** 5).toString(36).padEnd(5, 'x'));
/** By Zipf's law, in pages and in queries alike: so many queries hold a word that nearly every page has. */
const word = (): string => spelled[Math.floor(VOCABULARY ** random())] as string;
const words = (count: number): string => Array.from({ length: count }, word).join(' ');

const db = openIndex(process.argv[2] as string);
const { pass, pages: present } = beginPass(db);
if (present > 0) console.log(`${present} pages`);
else {
  for (let from = 0; from < PAGES; from += 1000) {
    const urls = Array.from({ length: 1000 }, (_, at) => `http://site${at % 50}.test/${from + at}`);
    const pages = urls.map((url) => ({ key: url, url, stamp: '', rank: 0.2 / random() ** 0.8 }));
    listInPass(db, { pass, pages, anchors: [] });
    const texts = pages.map((page) => ({ ...page, title: words(5), text: words(200) }));
    addTexts(db, texts);
  }
  while (!endPass(db, { pass, crawlVersion: 'generated' }));
}

const kinds = {
  word,
  and: () => words(2),
  or: () => `${word()} OR ${word()}`,
  not: () => `${word()} NOT ${word()}`,
  phrase: () => `"${words(2)}"`,
  prefix: () => `${word().slice(0, 3)}*`,
};
const all: number[] = [];
function report(name: string, times: number[]): void {
  const at = (share: number) => times.sort((a, b) => a - b)[Math.floor(times.length * share)]?.toFixed(1);
  console.log(`${name}: p50 ${at(0.5)}, p95 ${at(0.95)} ms of CPU`);
}
state = 2;
for (const [name, query] of Object.entries(kinds)) {
  const times = Array.from({ length: 100 }, () => {
    const before = process.cpuUsage();
    db.transaction(() => find(db, { text: query(), limit: 10 }), 'DEFERRED');
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  all.push(...times);
  report(name, times);
}
report('all', all);
