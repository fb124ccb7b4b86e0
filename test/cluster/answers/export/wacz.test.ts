import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { unzipSync } from 'fflate';
import { WARCParser } from 'warcio';
import { writeCdxj } from '../../../../cluster/answers/export/cdxj.js';
import { writeWacz } from '../../../../cluster/answers/export/wacz.js';
import { EVERY_PAGE } from '../../../../cluster/client/documents.js';
import { openClient } from '../../../../cluster/client/open.js';
import { surtOf } from '../../../../src/warc/surt.js';
import { scratchDir } from '../../../support/scratch.js';
import { startShoal, until } from '../../../support/shoal.js';
import { linksTo, redirect, startSite } from '../../../support/site.js';

for (const [url, key] of [
  ['http://www.A.test/', 'test,a)/'],
  ['https://www2.b.a.test:8080/X//y/?b=1&a=2&a', 'test,a,b:8080)/x/y?a&a=2&b=1'],
  ['http://a.test/%7Ea%2520b/é?q=%41', 'test,a)/~a%20b/%c3%a9?q=a'],
  ['http://a.test/?a-b=1&a=2', 'test,a)/?a=2&a-b=1'],
  [`http://a.test/?PHPSESSID=${'a'.repeat(32)}&x=1`, 'test,a)/?x=1'],
] as const) {
  test(`the key of ${url}`, (t) => t.is(surtOf(url), key));
}

const sha256 = (bytes: Uint8Array) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** What warcio finds at each line's place: its path, its type and its body. */
async function followed(index: Buffer, fileNamed: (name: string) => Buffer) {
  const found = [];
  for (const line of index.toString().trimEnd().split('\n')) {
    const { url, filename, offset, length } = JSON.parse(line.slice(line.indexOf(' {')));
    const record = await WARCParser.parse([fileNamed(filename).subarray(+offset, +offset + +length)]);
    if (record?.warcTargetURI !== url) throw new Error(`No such record: ${line}`);
    found.push([new URL(url).pathname, record?.warcType, await record?.contentText()]);
  }
  return found;
}

test('other tools read the CDXJ and the WACZ of a running crawl', async (t) => {
  const large = randomBytes(400_000).toString('hex');
  const text = { headers: { 'content-type': 'text/plain' }, body: large };
  const home = `<title>Home</title>${linksTo('/z', '/moved')}`;
  // The last page never answers, so the crawl stays up and is read over gRPC.
  const site = await startSite(t, {
    '/': home,
    '/z': text,
    '/moved': redirect('/next'),
    '/next': linksTo('/copy', '/more'),
    '/copy': text,
    '/more': linksTo('/never'),
    '/never': () => {},
  });
  const dir = scratchDir(t);
  const crawl = startShoal(['crawl', site.url('/'), '--dir', dir, '--min-free', '1MB', '--no-sitemaps']);
  t.teardown(async () => {
    crawl.child.kill('SIGKILL');
    await crawl.done;
  });
  await until(() => site.paths().includes('/never'));
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  t.true(client.live);
  for (const path of ['/copy', '/more']) await until(async () => (await client.page(site.url(path)))?.history.length);
  const written = async (write: typeof writeWacz, filter = EVERY_PAGE) => {
    const out = new PassThrough();
    return (await Promise.all([buffer(out), write(client, client.pages(filter), out).then(() => out.end())]))[0];
  };
  const unzipped = async (filter = EVERY_PAGE) => {
    const files = unzipSync(await written(writeWacz, filter));
    return (path: string) => Buffer.from(files[path] as Uint8Array);
  };
  const inside = (file: (path: string) => Buffer) =>
    followed(gunzipSync(file('indexes/index.cdx.gz')), (name) => file(`archive/${name}`));

  const copy = ['/copy', 'revisit', ''];
  const original = ['/z', 'response', large];
  const expected = [
    ['/', 'response', home],
    copy,
    ['/more', 'response', linksTo('/never')],
    ['/moved', 'response', ''],
    ['/next', 'response', linksTo('/copy', '/more')],
    original,
  ];
  const onDisk = (name: string) => readFileSync(join(dir, 'shards', 'shard-1', 'warc', name));
  t.deepEqual(await followed(await written(writeCdxj), onDisk), expected);

  const file = await unzipped();
  t.deepEqual(await inside(file), expected);
  const json = (path: string) => JSON.parse(file(path).toString());
  t.is(json('datapackage-digest.json').hash, sha256(file('datapackage.json')));
  const { resources } = json('datapackage.json');
  t.is(resources.length, 4);
  for (const { path, hash, bytes } of resources) t.deepEqual([hash, bytes], [sha256(file(path)), file(path).length]);
  t.like(JSON.parse(file('pages/pages.jsonl').toString().split('\n')[1] ?? ''), { url: site.url('/'), title: 'Home' });
  t.is(gunzipSync(file('archive/data.warc.gz')).toString().split('WARC-Type: request').length - 1, expected.length);

  t.deepEqual(await inside(await unzipped({ ...EVERY_PAGE, include: ['/copy'] })), [copy, original]);
});
