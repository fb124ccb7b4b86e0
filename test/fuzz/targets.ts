// The parsers under test. To add one, add a row: samples of good input, and a function that reads any bytes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { BodyReader } from '../../src/content/body/body-reader.js';
import { srcsetUrls } from '../../src/content/html/srcset.js';
import { framingOf } from '../../src/net/fetch/lenient-framing.js';
import { HeadParser, InvalidHttp } from '../../src/net/fetch/lenient-head.js';
import { readSeeds } from '../../src/seeds/seed-file.js';
import { readBlockList } from '../../src/settings/block-list.js';
import { readConfigFile } from '../../src/settings/config-file.js';
import { parseCookies } from '../../src/settings/cookies-file.js';
import { parseFilter } from '../../src/settings/filter-file.js';
import { digestFaults, responseOf, scanWarc } from '../../src/warc/reader.js';
import { contentTypeOf } from '../../src/web/http/content-type.js';
import { cookieHeader, storeCookies } from '../../src/web/http/cookie-jar.js';
import { parseRefresh } from '../../src/web/http/refresh.js';
import { retryAfterMs } from '../../src/web/http/retry-after.js';
import { pageDirectives } from '../../src/web/robots/directives.js';
import { parseRobots, RobotsRules } from '../../src/web/robots/rules.js';
import { compileGlob } from '../../src/web/scope/glob.js';
import { SitemapReader } from '../../src/web/sitemap/reader.js';
import { pathKeyFor } from '../../src/web/url/key.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { MemoryFiles } from '../support/memory-files.js';

export type Target = {
  name: string;
  /** A character stands for a byte. They are cut up, spliced and repeated, so short and varied is best. */
  samples: string[];
  /** May throw a `ShoalError`, which is a refusal. Anything else that it throws is a crash. */
  read(input: Buffer, scratchDir: string): unknown;
};

const PAGE = 'http://a.test/d/p.html';
const KEY_RULES = { stripParams: ['sid'], ignoreQuery: false };
const text = (input: Buffer) => input.toString('latin1');

/** As a socket would give them: a short piece, whose length varies with the input, and then packets. */
function* piecesOf(input: Buffer): Iterable<Buffer> {
  const first = (input.at(-1) ?? 0) % 64;
  yield input.subarray(0, first);
  for (let at = first; at < input.length; at += 1460) yield input.subarray(at, at + 1460);
}

async function* streamOf(input: Buffer): AsyncIterable<Buffer> {
  yield* piecesOf(input);
}

const readBodyAs = (type?: string) => (input: Buffer) => {
  const reader = new BodyReader(PAGE, () => true);
  reader.head({ httpVersion: '1.1', status: 200, statusText: '', headers: type ? ['Content-Type', type] : [] });
  for (const piece of piecesOf(input)) reader.write(piece);
  return reader.end();
};

function readHttp(input: Buffer): void {
  const parser = new HeadParser();
  let framing: ReturnType<typeof framingOf> | undefined;
  try {
    for (const piece of piecesOf(input)) {
      const parsed = framing ? undefined : parser.push(piece);
      if (parsed) framing = framingOf(parsed.head);
      if (framing?.push(parsed?.rest ?? piece, () => {})) return;
    }
    parser.close();
  } catch (error) {
    if (!(error instanceof InvalidHttp)) throw error;
  }
}

async function readWarc(name: string, input: Buffer): Promise<void> {
  const files = new MemoryFiles();
  await files.append(name, [input]);
  for await (const record of scanWarc(files, name)) {
    responseOf(record);
    digestFaults(record);
  }
}

function readSitemap(input: Buffer): unknown {
  const reader = new SitemapReader();
  for (const piece of piecesOf(input)) if (!reader.write(piece)) break;
  return reader.end();
}

const SITEMAPS = [
  '\n<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><s:urlset><url><loc> <![CDATA[http://a.test/a?b&c]]> </loc><lastmod>2020-01-01T00:00+01:00</lastmod></url></s:urlset>',
  '<feed xml:base="/a"><!-- c --><entry><link rel=\'alternate\' href="b&amp;&#x41;"/><updated>2020</updated></entry></feed>',
  '<rss><channel><item><link>http://a.test/</link><pubDate>Wed, 21 Oct 2015 07:28:00 GMT</pubDate></item></channel></rss>',
  'http://a.test/a\r\n http://a.test/b\n',
];
const HTTP = [
  'HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nA: 1\r\n 2\r\nContent-Length: 2, 2\r\n\r\nok',
  'HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2 ;a=b\r\nok\r\n0\r\nT: 1\r\n\r\n',
];
const WARC = HTTP.map(
  (block) =>
    'WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: <http://a.test/>\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n' +
    'WARC-Payload-Digest: sha1:AAAA\r\nContent-Type: application/http; msgtype=response\r\n' +
    `Content-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`,
);
const URLS = [
  'http://u:p@www.xn--a.test.:80/a/../%7e%2F;jsessionid=1?utm_a=1&b=%zz&sid=2&a#f',
  '//[::1]/\xE9\\ ?\xE9=+',
];

export const TARGETS: Target[] = [
  {
    name: 'html',
    samples: [
      '<!doctype html><title>a &amp; b</title><base href=/b/><a href="x?a&copy=1" rel=nofollow>t <img alt=a src=i></a>',
      '<script><!--<script></script>--></script><style>a{b:url(c)}</style><!-- c --!><textarea></textarea><p style=a>',
      '<svg><a xlink:href=a><![CDATA[x]]><foreignObject><p></foreignObject></svg><math><mi><b></math><template></template>',
      '<table><tr><td><select><option></select><a href=a><b><div></a></table><frameset><noscript><iframe srcdoc="<a>">',
      '<meta name=robots content="noindex, nofollow"><meta http-equiv=refresh content="0;url=a"><img srcset="a 1x,b">',
    ],
    read: readBodyAs('text/html; charset=utf-8'),
  },
  {
    name: 'css',
    samples: [
      `@charset "koi8-r";@import "t.css";a{b:URL( 'x(1)' );c:image-set("a" 1x,url(\\62 ))}/* c */d{e:u\\72l(f g)}`,
    ],
    read: readBodyAs('text/css'),
  },
  {
    name: 'charset',
    samples: [
      '<!-- x --><meta http-equiv=content-type content="text/html; charset = \'sjis\'"><a href="\x95\x5C?\x93\xFA">',
      '\xFF\xFE<\0a\0 \0h\0r\0e\0f\0=\0\0\xD8>\0',
      '<?xml version="1.0" encoding="gbk"?><meta charset=iso-2022-jp><title>\x1B$B\xC4\xE0\xC3\xA9</title>',
    ],
    read: readBodyAs('text/html'),
  },
  {
    name: 'sniffing',
    samples: [
      ' \n<!-- c --><html>',
      '<?xml ?><!DOCTYPE a><rss><svg>',
      '%PDF-1',
      '\0\0\0\x18ftypmp42',
      'RIFF....WEBPVP8',
      '{"a":[1]}',
    ],
    read: readBodyAs(),
  },
  { name: 'srcset', samples: ['a,b.jpg 1x, c (d, e) 2w,, f,'], read: (input) => [...srcsetUrls(text(input))] },
  { name: 'refresh', samples: [` 0.5 ; URL = 'a b' `, '1,a'], read: (input) => parseRefresh(text(input)) },
  { name: 'http', samples: HTTP, read: readHttp },
  {
    name: 'headers',
    samples: [
      'text/html; charset="a\\"b", */*',
      'Wed, 21 Oct 2015 07:28:00 GMT',
      'shoal: noindex, max-snippet: 1',
      'a=b; Domain=.a.test; Path=/d; Max-Age=9',
    ],
    read(input) {
      const value = text(input);
      contentTypeOf([value]);
      retryAfterMs(['Retry-After', value, 'Date', value], 0);
      pageDirectives(['X-Robots-Tag', value], [{ name: 'robots', content: value }]);
      cookieHeader(storeCookies([], PAGE, [value], 0), PAGE, 0);
    },
  },
  {
    name: 'robots',
    samples: [
      '\xEF\xBB\xBFUser-agent: *\r\nDisallow: /*a*%7e$ # c\nAllow : /d/\xE9\rCrawl-delay: 1.5\nSitemap: http://a.test/s\n',
    ],
    read: (input) => new RobotsRules(parseRobots(input)).forbiddenBy(`${PAGE}?${'a'.repeat(200)}`),
  },
  { name: 'sitemap', samples: SITEMAPS, read: readSitemap },
  { name: 'sitemap-gzip', samples: SITEMAPS.map((list) => text(gzipSync(list))), read: readSitemap },
  { name: 'warc', samples: WARC, read: (input) => readWarc('a.warc.gz', gzipSync(input, { level: 1 })) },
  {
    name: 'warc-gzip',
    samples: WARC.map((record) => text(gzipSync(record))),
    read: (input) => readWarc('a.warc.gz', input),
  },
  {
    name: 'seeds',
    samples: [
      "\xEF\xBB\xBFa.test\r\n# c\nhttp://u:p@b.test/o'h,1 # d\n<c.test:80>\n",
      'sep=;\nRank;"URL"\n1;"a.test/""x"\n2\tb.test\n',
      '\xFF\xFEa\0.\0b\0\n\0',
    ],
    async read(input) {
      for await (const _ of readSeeds(streamOf(input), () => {}));
    },
  },
  {
    name: 'cookie-file',
    samples: [
      '# c\n#HttpOnly_.a.test\tTRUE\t/\tFALSE\t0\tid\tx\r\n',
      '[{"name":"a","value":"b","domain":".a.test","expirationDate":1.5,"path":null}]',
    ],
    read: (input) => parseCookies(input.toString()),
  },
  {
    name: 'block-list',
    samples: ['# c\r\n0.0.0.0 a.test b.test # d\n127.0.0.1\tlocalhost\n||c.test^\n*.d.test\n'],
    read(input, scratchDir) {
      writeFileSync(join(scratchDir, 'hosts'), input);
      return readBlockList(join(scratchDir, 'hosts'), 'The block list');
    },
  },
  {
    name: 'filter-file',
    samples: ['# c\nsome words\nre:a+b\nrating=adult\n'],
    read: (input) => parseFilter(input.toString()),
  },
  {
    name: 'config-file',
    samples: [
      '---\nscope: web # c\ninclude:\n  - "/a*"\n  - &x b\nexclude: [*x, c]\nheader: {A: b}\nuser-agent: |\n  a\n',
    ],
    read(input, scratchDir) {
      writeFileSync(join(scratchDir, 'shoal.yaml'), input);
      return readConfigFile(join(scratchDir, 'shoal.yaml'));
    },
  },
  {
    name: 'glob',
    samples: ['/a*a*/**b?.*'],
    read: (input) => [compileGlob(text(input))(`/${'a'.repeat(200)}`), compileGlob('*a*ab*/*c')(text(input))],
  },
  { name: 'url-key', samples: URLS, read: (input) => pathKeyFor(KEY_RULES)(`/${text(input)}`) },
  {
    name: 'url',
    samples: URLS,
    read: (input) => new UrlReader(KEY_RULES).resolverFor(PAGE, undefined, 'windows-1251')(text(input)),
  },
];
