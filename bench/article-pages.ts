// The pages of scrapinghub/article-extraction-benchmark, and the main text's score on them.
// The folder holds `ground-truth.json`, `html/ID.html.gz`, and the benchmark's measure as `score.mjs`.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { readText } from '../src/content/dom/facts.js';

export type ArticlePage = Readonly<{ url: string; articleBody: string; body: Buffer }>;
export type Score = Readonly<{ f1: number; precision: number; recall: number }>;

/** In the order of their ids. */
export function articlePages(dir: string): ArticlePage[] {
  const truth: Record<string, ArticlePage> = JSON.parse(readFileSync(join(dir, 'ground-truth.json'), 'utf8'));
  return Object.entries(truth)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, page]) => ({ ...page, body: gunzipSync(readFileSync(join(dir, 'html', `${id}.html.gz`))) }));
}

export async function articleScore(dir: string, pages = articlePages(dir)): Promise<Score> {
  const { score } = await import(pathToFileURL(resolve(dir, 'score.mjs')).href);
  return score(pages.map((page) => [page.articleBody, readText(page.body, page).text]));
}
