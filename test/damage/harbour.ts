// A small site with one of everything that a directory stores, and the ways to damage a file.
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { shoalHere } from '../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

const QUAYS = Array.from({ length: 12 }, (_, n) => `/quay/${n}`);
const page = (title: string, more = '') => `<title>${title}</title><main><p>${title} has herring.</p>${more}</main>`;

export async function startHarbour(t: ExecutionContext) {
  const routes: Routes = {
    '/robots.txt': (request, response) =>
      response.end(`User-agent: *\nDisallow: /shut\nSitemap: http://${request.headers.host}/map.xml\n`),
    '/map.xml': (request, response) =>
      response
        .writeHead(200, { 'content-type': 'application/xml' })
        .end(`<urlset><url><loc>http://${request.headers.host}/orphan</loc></url></urlset>`),
    '/': page(
      'Harbour',
      `<link rel="stylesheet" href="/a.css">${linksTo(...QUAYS, '/twin', '/moved', '/gone', '/shut', '/tagged', 'http://far.test/')}`,
    ),
    '/a.css': { headers: { 'content-type': 'text/css' }, body: 'p { color: navy }' },
    '/orphan': page('Orphan'),
    '/twin': page('Quay 0', linksTo('/berth/0')),
    '/moved': redirect('/quay/1', 301),
    '/tagged': (request, response) =>
      response
        .writeHead(request.headers['if-none-match'] ? 304 : 200, { 'content-type': 'text/html', etag: '"1"' })
        .end(page('Tagged')),
  };
  for (const [n, path] of QUAYS.entries()) {
    routes[path] = page(`Quay ${n}`, linksTo(`/berth/${n}`));
    routes[`/berth/${n}`] = page(`Berth ${n}`, linksTo('/'));
  }
  return startSite(t, routes);
}

// Each crawl in this process listens for signals.
process.setMaxListeners(0);

// SQLite removes these whenever this process collects a closed connection.
export const isLasting = (path: string) => !/\.sqlite-(shm|wal)$/.test(path);

export const filesIn = (dir: string, pattern = /./) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => pattern.test(path) && isLasting(path) && statSync(join(dir, path)).isFile())
    .sort();

export function flip(path: string, at: number, bit = 0): void {
  const bytes = readFileSync(path);
  bytes[at]! ^= 1 << bit;
  writeFileSync(path, bytes);
}

/** Says what it did. */
export function damage(path: string, below: (limit: number) => number): string {
  const { size } = statSync(path);
  const [way, at, bit] = [size === 0 ? 0 : below(4), below(size), below(8)];
  if (way === 0) rmSync(path);
  else if (way === 1) truncateSync(path, at);
  else flip(path, at, bit);
  return ['deleted', `cut at ${at}`][way] ?? `bit ${bit} flipped at ${at}`;
}

export async function run(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await shoalHere(...args);
  if (code !== 0) throw new Error(`shoal ${args.join(' ')} exited with ${code}: ${stdout}${stderr}`);
  return stdout;
}

/** What a crawl holds, without what differs between two fetches of one page. */
export async function contentOf(dir: string) {
  const lines = (await run('export', '--out', '-', '--format', 'jsonl', '--dir', dir)).trim().split('\n');
  const texts = new Map(lines.map((line) => JSON.parse(line)).map(({ url, text }) => [url, text]));
  const pages = (await run('pages', '--json', '--dir', dir)).trim().split('\n');
  return pages
    .map((line) => JSON.parse(line))
    .map(({ url, outcome, status, type, title, depth, redirectTo }) => {
      return {
        url,
        outcome,
        status: status === 304 ? 200 : status,
        type,
        title,
        depth,
        redirectTo,
        text: texts.get(url),
      };
    })
    .sort((a, b) => (a.url < b.url ? -1 : 1));
}
