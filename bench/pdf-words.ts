// The share of the words that Poppler's pdftotext finds in each PDF that shoal's text has too.
// Usage: npx tsx bench/pdf-words.ts FILE… (a file may be gzipped)
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readContent } from '../src/content/read/content.js';

const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

for (const path of process.argv.slice(2)) {
  const body = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
  const theirs = wordsOf(execFileSync('pdftotext', ['-', '-'], { input: body, maxBuffer: 2 ** 28 }).toString());
  const before = process.cpuUsage();
  const { title, text = '', fault } = await readContent(body, { url: 'http://a.test/', type: 'application/pdf' });
  const { user, system } = process.cpuUsage(before);
  const ours = wordsOf(text);
  const unmatched = new Map<string, number>();
  for (const word of ours) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let found = 0;
  for (const word of theirs) {
    const left = unmatched.get(word) ?? 0;
    if (left > 0) found++;
    unmatched.set(word, left - 1);
  }
  const [recall, precision] = [theirs, ours].map(({ length }) => Number((found / length).toFixed(4)));
  const cpuMs = Math.round((user + system) / 1000);
  console.log(JSON.stringify({ file: basename(path), words: theirs.length, recall, precision, cpuMs, title, fault }));
}
