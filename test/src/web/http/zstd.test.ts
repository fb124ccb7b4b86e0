import { createHash } from 'node:crypto';
import zlib from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { worded } from '../../../../src/reasons/reason.js';
import { decodeWhole } from '../../../../src/web/http/content-coding.js';
import { crawler } from '../../../support/crawled.js';
import { bytes, okResponse, startRawServer } from '../../../support/raw-server.js';
import { shoal } from '../../../support/shoal.js';
import { type Reply, startSite } from '../../../support/site.js';
import { startFetcher } from '../../net/fetch/harness.js';

const zstd = (zlib as any).zstdCompressSync as ((body: Buffer | string, options?: object) => Buffer) | undefined;
const withZstd = zstd ? test : test.skip;
const digest = (at: number) => createHash('sha256').update(`${at}`).digest();
const LARGE = Buffer.from(Array.from({ length: 20_000 }, (_, at) => digest(at).toString('hex')).join(' '));

async function fetchCoded(t: ExecutionContext, coding: string, body: Buffer, request = {}) {
  const server = await startRawServer(t, (socket) => socket.write(okResponse(body, `Content-Encoding: ${coding}`)));
  return (await startFetcher(t)).get(server.url, request);
}

withZstd('zstd is decoded in every framing, as it arrives and from the store', async (t) => {
  const withChecksum = { params: { 201: 1 } };
  for (const body of [Buffer.from('<p>A short page'), Buffer.alloc(300_000, 'a'), LARGE]) {
    for (const [coding, encoded] of [
      ['zstd', zstd!(body)],
      ['zstd', bytes(zstd!(body.subarray(0, 9), withChecksum), zstd!(body.subarray(9)), '<!-- cached -->')],
      ['zstd', bytes('\x50\x2a\x4d\x18\x01\0\0\0x', zstd!(body))],
      ['gzip, zstd', zstd!(zlib.gzipSync(body))],
    ] as const) {
      const { chunks, wire, response, failure } = await fetchCoded(t, coding, encoded);
      t.deepEqual([failure, response?.shortStream], [undefined, undefined]);
      t.true(Buffer.concat(chunks).equals(body) && wire.equals(encoded));
      t.true(decodeWhole(response!.head.headers, wire, 10_000_000).equals(body));
    }
  }
});

withZstd('zstd that is cut, too large or corrupt says so', async (t) => {
  const half = await fetchCoded(t, 'zstd', zstd!(LARGE).subarray(0, 400_000));
  t.like(half, { failure: undefined, response: { shortStream: true } });
  t.true(half.text.length > 400_000 && LARGE.toString().startsWith(half.text));
  const bomb = await fetchCoded(t, 'zstd', zstd!(Buffer.alloc(50_000_000)), { maxBytes: 100_000 });
  t.like(bomb, { failure: { code: 'TOO_LARGE' }, response: { decodedBytes: 100_000 } });
  const corrupt = await fetchCoded(t, 'zstd', zstd!('<p>A short page').fill(0xff, 9).fill(0x7d, 6, 7));
  t.regex(worded(corrupt.failure!.reason), /does not match its Content-Encoding/);
});

test('a coding that cannot be undone is named, and a false label on text is passed over', async (t) => {
  const packed = Buffer.concat(Array.from({ length: 10_000 }, (_, at) => digest(at)));
  for (const coding of ['compress', 'x-secret']) {
    const { failure, response, wire, text } = await fetchCoded(t, coding, packed);
    t.like(failure, { code: 'BAD_RESPONSE', mayPass: false });
    t.true(
      worded(failure!.reason).includes(coding) && wire.equals(packed) && text === '' && response!.cut === undefined,
    );
    t.like(await fetchCoded(t, coding, bytes('<p>Plain')), { failure: undefined, text: '<p>Plain' });
  }
  t.is((await fetchCoded(t, 'x-secret\r\nContent-Type: image/png', packed)).failure, undefined);
});

test('a page in zstd is read where Node can, and otherwise the crawl and cat say why not', async (t) => {
  const html = '<title>Tides</title><a href="/a">a</a>';
  // One frame with one raw block, which takes no compressor to make.
  const body = bytes(
    '\x28\xb5\x2f\xfd\x20',
    Buffer.of(html.length, ((html.length << 3) & 255) | 1, html.length >> 5, 0),
    html,
  );
  const site = await startSite(t, { '/': { headers: { 'content-encoding': 'zstd' }, body }, '/a': 'a' });
  const { pages, dir } = await crawler(t, site.origin)(site.url());
  const cat = await shoal('cat', site.url(), '--dir', dir);
  if (zstd) {
    t.like(pages, { '/': { outcome: 'FETCHED', title: 'Tides' }, '/a': { outcome: 'FETCHED' } });
    t.is(cat.stdout, html);
  } else {
    t.deepEqual([pages['/'].outcome, cat.code], ['BAD_RESPONSE', 3]);
    for (const text of [pages['/'].reason, cat.stderr]) t.regex(text, /zstd.*Node 22/);
  }
});

test('a copy that cannot be decoded does not keep changes from answering', async (t) => {
  let reply: Reply = { headers: { 'content-encoding': 'compress' }, body: bytes('\x1f\x9d\x90\x01') };
  const site = await startSite(t, { '/': () => reply });
  const { dir } = await crawler(t, site.origin)(site.url());
  reply = { body: '<p>High water at noon' };
  await shoal('recrawl', '--all', '--dir', dir);
  const { stdout, stderr } = await shoal('changes', '--dir', dir);
  t.true(stdout.includes(site.url()), stderr);
});
