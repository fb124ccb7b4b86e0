// A whole crawl through the command line, and what it recorded.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { scratchDir } from './scratch.js';
import { shoal, shoalJson } from './shoal.js';

/** Lets a crawl reach every test site, and not just the seeds'. */
export const ANY_LOOPBACK = ['--allow-net', '127.0.0.0/8'];

/** Gives a function that crawls, and on later calls resumes, in one directory. URLs are named without `origin`. */
export function crawler(t: ExecutionContext, origin: string) {
  const dir = scratchDir(t);
  const short = (url: string) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
  return async (...args: string[]) => {
    const ran = await shoal('crawl', '--dir', dir, '--min-free', '1MB', ...args);
    if (ran.code !== 0 && ran.code !== 1) throw new Error(`The crawl exited with ${ran.code}: ${ran.stderr}`);
    const list = await shoalJson('pages', '--dir', dir);
    const pages = Object.fromEntries(list.map((page) => [short(page.url), page]));
    const outcomes: Record<string, string> = Object.fromEntries(list.map((page) => [short(page.url), page.outcome]));
    return { ...ran, dir, pages, outcomes };
  };
}

/** The table `{ outcome: urls }` as `{ url: outcome }`. */
export function byUrl(table: Record<string, readonly string[]>): Record<string, string> {
  return Object.fromEntries(Object.entries(table).flatMap(([outcome, urls]) => urls.map((url) => [url, outcome])));
}

export const repeated = (paths: readonly string[]) => paths.filter((path, at) => paths.indexOf(path) !== at).sort();

export const warcsIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.warc.gz'))
    .map((name) => join(dir, name));
