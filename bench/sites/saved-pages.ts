// Reads the pages that the news sites are made from: the article benchmark, or any folder of saved HTML.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { articlePages } from '../article-pages.js';

export type SavedPage = Readonly<{ url: string; body: Buffer }>;

const PAGE = /\.x?html?(\.gz)?$/i;
// Hidden files, and the folder in which a browser saves a page's frames and images.
const BESIDE_A_PAGE = /(^|\/)\.|_files\//;
const OWN_ADDRESS = /<!-- saved from url=[^>]*>|<link\s[^>]*rel=["']?canonical[^>]*>|<meta\s[^>]*og:url[^>]*>/gi;
const UNKNOWN_ADDRESS = 'https://saved.invalid/';

export function savedPages(dir: string): SavedPage[] {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${dir} is not a folder. Set ARTICLES to a folder of .html or .html.gz files.`);
  }
  if (existsSync(join(dir, 'ground-truth.json'))) return articlePages(dir);
  const bodies = readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => PAGE.test(path) && !BESIDE_A_PAGE.test(path))
    .sort()
    .map((path) => join(dir, path))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map(bodyOf)
    .filter((body) => body.length > 0);
  if (bodies.length === 0) {
    throw new Error(`${dir} has no pages. Save some there as .html or .html.gz, or set ARTICLES to another folder.`);
  }
  return bodies.map((body) => ({ url: addressOf(body), body }));
}

/** Goes by the first bytes, since downloads are often named .gz when they are not gzipped, and the other way round. */
function bodyOf(file: string): Buffer {
  try {
    const stored = readFileSync(file);
    const body = stored.toString('hex', 0, 2) === '1f8b' ? gunzipSync(stored) : stored;
    const utf16 = { fffe: 'utf-16le', feff: 'utf-16be' }[body.toString('hex', 0, 2)];
    return utf16 ? Buffer.from(new TextDecoder(utf16).decode(body)) : body;
  } catch (error) {
    throw new Error(`${file} cannot be read (${(error as Error).message}). Save it again, or remove it.`);
  }
}

/** The address tells which of the page's absolute links stay on its site. */
function addressOf(body: Buffer): string {
  const tags = body.toString('latin1').match(OWN_ADDRESS) ?? [];
  const urls = tags.flatMap((tag) => /https?:\/\/[^\s"'>]+/.exec(tag) ?? []);
  return urls.find((url) => URL.canParse(url)) ?? UNKNOWN_ADDRESS;
}
