// Hosts whose pages, stylesheets and sitemaps name very many URLs. Each host is a loopback address.
import { once } from 'node:events';
import { createServer, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';

const LATENCY_MS = 200;

type Reply = Readonly<{ headers: OutgoingHttpHeaders; body: Buffer }>;
export type HeavyCase = Readonly<{
  hosts: number;
  /** By path. Links are relative, so that every host can send the same bytes. */
  replies(): Record<string, Reply>;
  flags: readonly string[];
  /** What is measured is a second run, with these flags. */
  resumedWith?: readonly string[];
}>;

const times = (count: number, item: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => item(at)).join('');
const typed = (type: string, body: string | Buffer): Reply => ({
  headers: { 'content-type': type },
  body: Buffer.from(body),
});
const encoded = ({ headers, body }: Reply): Reply => ({
  headers: { ...headers, 'content-encoding': 'gzip' },
  body: gzipSync(body),
});
const anchor = (at: number): string => `<li><a href="/articles/${at}/page.html">Article ${at}</a>\n`;
const page = (links: number, link = anchor, head = ''): Reply => typed('text/html', head + times(links, link));

const SEEDS_ALONE = ['--max-depth', '0'];
const homes = (hosts: number, home: () => Reply, flags = SEEDS_ALONE): HeavyCase => ({
  hosts,
  replies: () => ({ '/': home() }),
  flags,
});

function urlset(name: number): Reply {
  const entry = (at: number) => `<url><loc>/articles/${name}/${at}.html</loc><lastmod>2024-03-01</lastmod></url>\n`;
  return typed('application/xml', `<urlset>${times(50_000, entry)}</urlset>`);
}

function sitemaps(hosts: number, each: number, sent = (reply: Reply) => reply): HeavyCase {
  const replies = () => ({
    '/': page(0),
    '/robots.txt': typed(
      'text/plain',
      times(each, (at) => `Sitemap: /map${at}\n`),
    ),
    ...Object.fromEntries(Array.from({ length: each }, (_, at) => [`/map${at}`, sent(urlset(at))])),
  });
  // The entries are queued, and the limit is reached before they are fetched.
  return { hosts, replies, flags: ['--max-pages', `${hosts + each + 1}`] };
}

/** Its entries are all refused, so that every sitemap gets its turn. */
const excluded = (shape: HeavyCase): HeavyCase => ({ ...shape, flags: ['--exclude', '/articles/**'] });

export const HEAVY_CASES: Readonly<Record<string, HeavyCase>> = {
  '300x3000': homes(300, () => page(3000)),
  '30x45000': homes(30, () => page(45_000)),
  '100x45000': homes(100, () => page(45_000)),
  gzipped: homes(100, () => encoded(page(20_000))),
  queued: homes(30, () => page(45_000), ['--max-pages', '30']),
  'long-urls': homes(30, () => page(4000, (at) => `<a href="/${at}/${'path'.repeat(450)}">x</a>`)),
  'long-base': homes(3, () => page(20_000, (at) => `<a href="${at}">x</a>`, `<base href="/${'b'.repeat(8000)}/">`)),
  'long-texts': homes(100, () => page(8000, (at) => `<a rel="tag" href="/${at}">${'word '.repeat(200)}</a>`)),
  css: {
    hosts: 30,
    replies: () => ({
      '/': page(0, anchor, '<link rel="stylesheet" href="/a.css">'),
      '/a.css': typed(
        'text/css',
        times(45_000, (at) => `.i${at}{background:url(/icons/${at}.png)}\n`),
      ),
    }),
    flags: SEEDS_ALONE,
  },
  sweep: { ...homes(30, () => page(45_000)), resumedWith: ['--exclude', '/articles/**'] },
  '10-sitemaps': sitemaps(1, 10),
  '10-sitemap-hosts': sitemaps(10, 1),
  '100-sitemaps': excluded(sitemaps(100, 1)),
  'packed-sitemaps': excluded(sitemaps(30, 1, ({ body }) => typed('application/gzip', gzipSync(body)))),
};

export async function startHeavyWeb(shape: HeavyCase) {
  const replies = shape.replies();
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(`${request.headers.host}${request.url}`);
    const reply = replies[request.url ?? ''];
    setTimeout(() => response.writeHead(reply ? 200 : 404, reply?.headers).end(reply?.body), LATENCY_MS);
  });
  // Every address is a loopback one, since the namespace has no other.
  await once(server.listen({ port: 0, host: '0.0.0.0', backlog: 4096 }), 'listening');
  const { port } = server.address() as AddressInfo;
  const seeds = Array.from({ length: shape.hosts }, (_, at) => `http://127.1.${at >> 7}.${1 + (at & 127)}:${port}/`);
  return { seeds, asked, close: () => server.close().closeAllConnections() };
}
