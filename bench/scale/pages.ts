// The generated web's content. A page follows from its host and number alone, so the server keeps no state.
import { constants, crc32, deflateRawSync } from 'node:zlib';
import { seededRandom } from '../../test/support/random.js';

/** `pages` gives each host that many. Without it the sizes are skewed. */
export type Shape = Readonly<{ hosts: number; pages?: number }>;
type Random = ReturnType<typeof seededRandom>;

/** A public suffix that no one can register under (RFC 8375), so each host is a site and one certificate fits all. */
export const SUFFIX = 'home.arpa';

// Of 45 links, 12 leave the site. Among four shards three in four of those cross, which is a fifth of all.
const LINKS = { menu: 16, children: 10, related: 7, otherHomes: 6, otherPages: 6 };
const SMALLEST_HOST = 30;
const LARGEST_HOST = 100_000;
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]);

const vocabulary = seededRandom(1);
const WORDS = Array.from({ length: 4096 }, () => {
  const syllable = () =>
    vocabulary.pick([...'bcdfghlmnprstvw']) + vocabulary.pick(['a', 'e', 'i', 'o', 'u', 'an', 'er']);
  return Array.from({ length: 1 + vocabulary.below(3) }, syllable).join('');
});
// Compressing a whole page for each request would cost the server more than the page costs the crawler.
const ARTICLES = Array.from({ length: 256 }, (_, seed) => {
  const text = Buffer.from(article(seededRandom(seed)));
  return { text, deflated: deflateRawSync(text) };
});

export const hostName = (host: number): string => `site${host}.${SUFFIX}`;

export function hostNumber(name: string, { hosts }: Shape): number | undefined {
  const host = Number.parseInt(name.slice('site'.length), 10);
  return host < hosts && name === hostName(host) ? host : undefined;
}

/** A Pareto law: the median host has 95 pages, and one in a hundred has over 60,000. */
function sizeOf(host: number, { hosts, pages }: Shape): number {
  return pages ?? Math.min(LARGEST_HOST, Math.floor(SMALLEST_HOST * (hosts / (host + 1)) ** (1 / 0.6)));
}

function pathOf(host: number, page: number): string {
  if (page === 0) return '/';
  const word = (salt: number) => WORDS[Math.imul(page * 31 + host, 0x9e3779b1 + 2 * salt) >>> 20];
  return `/${WORDS[(host + (page % 8)) % WORDS.length]}/${word(1)}-${word(1001)}-${word(77_777)}-p${page}.html`;
}

/** One gzip member: the page's own head and links, then one of the articles. `undefined` where there is no such page. */
export function gzippedPage(host: number, path: string, shape: Shape): { body: Buffer; decoded: number } | undefined {
  const page = path === '/' ? 0 : Number.parseInt(path.slice(path.lastIndexOf('-p') + 2), 10);
  if (!(page < sizeOf(host, shape)) || path !== pathOf(host, page)) return undefined;
  const random = seededRandom(Math.imul(host, 0x85ebca6b) ^ Math.imul(page, 0xc2b2ae35));
  const own = Buffer.from(opening(host, page, shape, random));
  const { text, deflated } = random.pick(ARTICLES);
  const trailer = Buffer.allocUnsafe(8);
  trailer.writeUInt32LE(crc32(text, crc32(own)));
  trailer.writeUInt32LE(own.length + text.length, 4);
  const first = deflateRawSync(own, { level: 1, windowBits: 12, memLevel: 4, finishFlush: constants.Z_SYNC_FLUSH });
  return { body: Buffer.concat([GZIP_HEADER, first, deflated, trailer]), decoded: own.length + text.length };
}

function opening(host: number, page: number, shape: Shape, random: Random): string {
  const size = sizeOf(host, shape);
  const inside = (target: number) => pathOf(host, target % size);
  const outside = (isHome: boolean): string => {
    // Large hosts draw more links.
    const other = Math.floor(shape.hosts * random.next() ** 2);
    return `https://${hostName(other)}${pathOf(other, isHome ? 0 : random.below(sizeOf(other, shape)))}`;
  };
  const list = (count: number, href: (at: number) => string): string => {
    let items = '';
    for (let at = 0; at < count; at++)
      items += `<li class="item"><a href="${href(at)}">${phrase(random, 3)}</a></li>\n`;
    return `<ul>${items}</ul>`;
  };
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<title>${phrase(random, 5)}, page ${page} of ${hostName(host)}</title>
<meta name="description" content="${phrase(random, 14)}"><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="/site.css"><script src="/site.js" defer></script></head>
<body><nav>${list(LINKS.menu, inside)}</nav><aside>
${list(LINKS.children, (at) => inside(page * LINKS.children + at + 1))}
${list(LINKS.related, () => inside(random.below((page + 1) * LINKS.children)))}
${list(LINKS.otherHomes, () => outside(true))}${list(LINKS.otherPages, () => outside(false))}</aside>`;
}

/** From 10 to 40 kB. */
function article(random: Random): string {
  const settings = Array.from({ length: 40 }, () => [phrase(random, 1), phrase(random, 3)]);
  let html = `<script>window.settings = ${JSON.stringify(Object.fromEntries(settings))};</script><main>`;
  for (const bytes = 10_000 + random.below(30_000); html.length < bytes; ) {
    html += `<section class="block block-${random.below(9)}"><div class="row"><h2>${phrase(random, 4)}</h2>
<p>${phrase(random, 25)} <em>${phrase(random, 2)}</em> &amp; ${phrase(random, 20)}.</p>
<div class="meta"><span class="tag">${phrase(random, 1)}</span> <span class="by">${phrase(random, 2)}</span></div></div></section>\n`;
  }
  return `${html}</main></body></html>`;
}

function phrase(random: Random, words: number): string {
  let text = '';
  for (let at = 0; at < words; at++) text += (at > 0 ? ' ' : '') + WORDS[Math.floor(WORDS.length * random.next() ** 3)];
  return text;
}
