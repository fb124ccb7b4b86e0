// Debian's manuals of PostgreSQL, SQLite and Python: small pages of plain markup, dense with links.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { writeSiteFile } from './site-file.js';

export const MANUALS = ['postgresql-doc-15/html', 'sqlite3', 'python3.11/html'].map((name) => `/usr/share/doc/${name}`);

export function writeManuals(out: string, copies: number): void {
  for (const [index, manual] of MANUALS.entries()) {
    for (const path of readdirSync(manual, { recursive: true, encoding: 'utf8' })) {
      const source = join(manual, path);
      // SQLite's robots.txt would keep some crawlers from some pages.
      if (path.startsWith('robots.txt') || !statSync(source, { throwIfNoEntry: false })?.isFile()) continue;
      const body = readFileSync(source);
      for (let copy = 1; copy <= copies; copy++) {
        const address = `127.0.${index + 1}.${copy}`;
        writeSiteFile(out, address, path, marked(path, body, address));
      }
    }
  }
}

/** A WARC writer may store a repeated body as a short revisit record, so no two pages are left alike. */
function marked(path: string, body: Buffer, address: string): Buffer {
  if (path.endsWith('.html.gz')) return gzipSync(marked(path.slice(0, -'.gz'.length), gunzipSync(body), address));
  return path.endsWith('.html') ? Buffer.concat([body, Buffer.from(`<!-- ${address}/${path} -->\n`)]) : body;
}
