// Three sites made from saved pages, no two alike. A page's links to its own site lead to other pages of the new one.
// Everything else stays: its scripts, styles and outside links. Pages are handled as Latin-1, which keeps their bytes.
import { createHash } from 'node:crypto';
import type { SavedPage } from './saved-pages.js';
import { writeSiteFile } from './site-file.js';

const STEERING = /<base [^>]*>|<meta[^>]*(robots|refresh)[^>]*>/gi;
const ANCHOR = /(<a\s[^>]*?href=)(["'])(.*?)\2/gi;
const RELATIVE_ASSET = /(<(?!a\s)[a-z]+\s[^>]*?(?:href|src)=["'])(?!https?:|\/\/|data:)/gi;

export function writeNews(out: string, pagesPerSite: number, saved: readonly SavedPage[]): void {
  const templates = saved.map((page) => templateOf(page, pagesPerSite));
  for (const site of [1, 2, 3]) {
    const write = (path: string, html: string): void =>
      writeSiteFile(out, `127.0.${site}.1`, path, Buffer.from(html, 'latin1'));
    write('index.html', '<a href="/p0.html">News</a>');
    for (let n = 0; n < pagesPerSite; n++) {
      // This link makes every page reachable, and unlike any other.
      const next = `<a href="/p${(n + 1) % pagesPerSite}.html">After ${site}-${n}</a>`;
      write(`p${n}.html`, templates[(n + 30 * site) % templates.length] + next);
    }
  }
}

function templateOf({ url, body }: SavedPage, pagesPerSite: number): string {
  const home = new URL(url);
  const pageFor = (path: string): number => createHash('md5').update(path).digest().readUInt32LE() % pagesPerSite;
  return body
    .toString('latin1')
    .replace(STEERING, '')
    .replace(ANCHOR, (whole: string, start: string, _quote: string, href: string) => {
      const target = URL.parse(href, url);
      return target?.host === home.host ? `${start}"/p${pageFor(target.pathname)}.html"` : whole;
    })
    .replace(RELATIVE_ASSET, `$1${home.origin}/`);
}
