import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { WARCRecord, WARCSerializer } from 'warcio';
import { warcsIn } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { outcomes, shoal, shoalJson, startShoal, until } from '../support/shoal.js';
import { linksTo, redirect, startSite } from '../support/site.js';

const HTML = 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n';

/** As wget writes it: WARC 1.0, with brackets around the URI. */
function record(type: string, url: string, year: number, block: string, fields = ''): Buffer {
  const header = `WARC/1.0\r\nWARC-Type: ${type}\r\nWARC-Target-URI: <${url}>\r\nWARC-Date: ${year}-01-01T00:00:00Z\r\n`;
  return Buffer.from(`${header}${fields}Content-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`);
}
const page = (url: string, year: number, body: string) => record('response', url, year, `${HTML}\r\n${body}`);

function saved(t, ...parts: Uint8Array[]): string {
  const path = join(scratchDir(t), 'in.warc.gz');
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

test("other tools' files become pages, once, with no request", async (t) => {
  const site = await startSite(t, {});
  const body = `<title>New</title>${linksTo('/next')}`;
  const chunked = `${HTML}Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`;
  const digest = 'WARC-Payload-Digest: sha1:SAME\r\n';
  const whole = [
    record('revisit', site.url('/copy'), 2022, `${HTML}\r\n`, digest),
    record('request', site.url('/'), 2023, 'POST / HTTP/1.1\r\n\r\n'),
    page(site.url('/'), 2023, 'posted'),
    record('response', 'dns:a.test', 2021, '127.0.0.1'),
  ];
  async function* content() {
    yield Buffer.from('by warcio');
  }
  const options = { url: site.url('/warcio'), type: 'response', httpHeaders: { 'content-type': 'text/plain' } };
  const byWarcio = await WARCSerializer.serialize(WARCRecord.create(options, content()), { gzip: true });
  const files = [
    saved(t, gzipSync(Buffer.concat(whole))),
    saved(t, record('response', site.url('/'), 2021, chunked, digest), page(site.url('/'), 2020, 'old')),
    saved(t, byWarcio, gzipSync(page(site.url('/torn'), 2021, 'torn')).subarray(0, -20)),
  ];
  const dir = join(scratchDir(t), 'new');
  const first = await shoal('import', ...files, '--dir', dir, '--json');
  t.is(first.code, 1, first.stderr);
  t.regex(first.stderr, new RegExp(`damaged at offset ${byWarcio.length}`));
  t.like(JSON.parse(first.stdout), { imported: 4, older: 1, known: 0, skipped: { 'not-get': 1, 'not-http': 1 } });

  const before = warcsIn(dir).map((path) => readFileSync(path));
  t.like(JSON.parse((await shoal('import', ...files, '--dir', dir, '--json')).stdout), { imported: 0, known: 4 });
  t.deepEqual(
    warcsIn(dir).map((path) => readFileSync(path)),
    before,
  );
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'FETCHED', '/copy': 'FETCHED', '/warcio': 'FETCHED' });
  t.is((await shoal('cat', site.url('/copy'), '--dir', dir)).stdout, body);
  t.is((await shoal('cat', site.url('/'), '--at', '2020-06-01', '--dir', dir)).stdout, 'old');
  t.like(await shoalJson('show', site.url('/'), '--dir', dir), [{ title: 'New' }]);
  t.like(await shoalJson('links', site.url('/'), '--dir', dir), [{ to: site.url('/next') }]);
  t.is((await shoal('verify', '--dir', dir)).code, 0);
  t.deepEqual(site.asked, []);
});

test("a stopped crawl stays stopped and goes on from imported pages, and shoal's own files come back whole", async (t) => {
  const zipped = { headers: { 'content-encoding': 'gzip' }, body: gzipSync(linksTo('/a', '/r')) };
  const site = await startSite(t, { '/': zipped, '/r': redirect('/b'), '/b': 'b' });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--no-sitemaps', '--max-pages', '1', '--dir', dir);
  const pages = Object.entries({ '/': 'old', '/a': linksTo('/b'), '/stray': linksTo('/never') });
  const file = saved(t, ...pages.map(([path, body]) => page(site.url(path), 2020, body)));
  t.like(await shoalJson('import', file, '--dir', dir), [{ imported: 3, older: 1 }]);
  t.like(await shoalJson('status', '--dir', dir), [{ stopReason: 'max-pages' }]);
  t.deepEqual(site.paths(), ['/']);
  // A new scope has every record judged again, which must not wake the stray page's links.
  await shoal('crawl', '--max-pages', 'none', '--scope', 'site', '--dir', dir);
  t.deepEqual(site.paths().sort(), ['/', '/b', '/r']);

  t.like(await shoalJson('import', ...warcsIn(dir), '--dir', dir), [{ imported: 1, known: 6 }], 'only robots.txt');
  const copy = scratchDir(t);
  await shoalJson('import', ...warcsIn(dir), '--dir', copy);
  t.deepEqual(await outcomes(copy), await outcomes(dir));
  t.is((await shoal('cat', site.url(), '--dir', copy)).stdout, linksTo('/a', '/r'));
});

test('an exported WACZ comes back whole', async (t) => {
  const [first, second, wacz] = [scratchDir(t), scratchDir(t), join(scratchDir(t), 'a.wacz')];
  const short = page('http://a.test/short', 2020, 'mended')
    .toString()
    .replace(/(?<=Length: )\d+/, (n) => `${+n - 6}`);
  const ran = await shoal('import', saved(t, Buffer.from(short), page('http://a.test/', 2020, 'next')), '--dir', first);
  t.is(ran.code, 1);
  t.regex(ran.stderr, /damaged at offset 0: the record of http:\/\/a.test\/short has 50 bytes/);
  await shoal('export', '--out', wacz, '--dir', first);
  t.like(await shoalJson('import', wacz, '--dir', second), [{ imported: 2, damagedCount: 0 }]);
  t.is((await shoal('cat', 'http://a.test/short', '--dir', second)).stdout, 'mended');
});

test('a running crawl takes an import over gRPC', async (t) => {
  const site = await startSite(t, { '/': () => undefined });
  const dir = scratchDir(t);
  const crawl = startShoal(['crawl', site.url(), '--dir', dir]);
  t.teardown(() => crawl.child.kill('SIGKILL') && crawl.done);
  await until(() => site.paths().length > 0);
  const file = saved(t, page(site.url('/in'), 2020, linksTo('/never')));
  t.like(await shoalJson('import', file, '--dir', dir), [{ imported: 1 }]);
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'QUEUED', '/in': 'FETCHED' });
});

test('a file that is no WARC is refused before anything is made', async (t) => {
  const dir = join(scratchDir(t), 'new');
  const ran = await shoal('import', saved(t, gzipSync('<html>')), '--dir', dir);
  t.is(ran.code, 2);
  t.regex(ran.stderr, /is not a WARC file/);
  t.false(existsSync(dir));
});
