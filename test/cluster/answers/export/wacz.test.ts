import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { unzipSync } from 'fflate';
import { getSurt, postToGetUrl, WARCParser } from 'warcio';
import { writeCdxj } from '../../../../cluster/answers/export/cdxj.js';
import { writeWacz } from '../../../../cluster/answers/export/wacz.js';
import { EVERY_PAGE } from '../../../../cluster/client/documents.js';
import { openClient } from '../../../../cluster/client/open.js';
import { postQueryOf, urlOfPost } from '../../../../src/warc/post-query.js';
import { literalSurtOf, surtOf } from '../../../../src/warc/surt.js';
import { unpack } from '../../../promises/outside.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalHere, startShoal, until } from '../../../support/shoal.js';
import { linksTo, redirect, startSite } from '../../../support/site.js';

for (const [url, key] of [
  ['http://www.A.test/', 'test,a)/'],
  ['https://www2.b.a.test:8080/X//y/?b=1&a=2&a', 'test,a,b:8080)/x/y?a&a=2&b=1'],
  ['http://a.test/%7Ea%2520b/é?q=%41', 'test,a)/~a%20b/%c3%a9?q=a'],
  ['http://a.test/?a-b=1&a=2', 'test,a)/?a=2&a-b=1'],
  [`http://a.test/?PHPSESSID=${'a'.repeat(32)}&x=1`, 'test,a)/?x=1'],
] as const) {
  test(`the key of ${url}`, (t) => t.deepEqual([surtOf(url), literalSurtOf(url)], [key, getSurt(url)]));
}

for (const [type, postData] of [
  ['application/json; charset=utf-8', '{"q":"a b&é","n":[1,{"n":null},true],"empty":"","deep":{"q":0}}'],
  ['application/json', '{broken'],
  ['text/plain', '[1,2]'],
  ['application/x-www-form-urlencoded', 'a=1+2&b=%C3%A9%26'],
  ['application/x-www-form-urlencoded', 'a=100%'],
  ['multipart/form-data; boundary=B7', '--B7\r\nContent-Disposition: form-data; name="a"\r\n\r\n1 2\r\n--B7--\r\n'],
  ['application/x-protobuf', '\x01\x02abc'],
] as const) {
  test(`a POST of ${JSON.stringify(postData)} has the URL that warcio gives it`, (t) => {
    const url = 'http://a.test/api?v=1';
    const request = { url, method: 'POST', headers: new Headers({ 'content-type': type }), postData };
    postToGetUrl(request);
    t.is(urlOfPost(url, postQueryOf(Buffer.from(postData), type)), request.url);
  });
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

test('no line of a released, recrawled directory leads to a 304', async (t) => {
  const dir = unpack(t, 'format-1', 'embedded');
  const warcs = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.warc.gz'));
  const onDisk = (name: string) => readFileSync(join(dir, warcs.find((path) => path.endsWith(name))!));
  t.true(warcs.some((path) => gunzipSync(onDisk(path)).includes('HTTP/1.1 304')));
  const wacz = join(scratchDir(t), 'a.wacz');
  await shoalHere('export', '--out', wacz, '--dir', dir);
  const files = unzipSync(readFileSync(wacz));
  const counts = [];
  for (const [index, fileNamed] of [
    [(await shoalHere('export', '--format', 'cdxj', '--dir', dir)).stdout, onDisk],
    [gunzipSync(files['indexes/index.cdx.gz']!).toString(), (name: string) => Buffer.from(files[`archive/${name}`]!)],
  ] as const) {
    counts.push((await followed(Buffer.from(index), fileNamed)).length);
    for (const line of index.trimEnd().split('\n')) {
      const { status, filename, offset, length } = JSON.parse(line.slice(line.indexOf(' {')));
      t.not(status, '304');
      t.false(gunzipSync(fileNamed(filename).subarray(+offset, +offset + +length)).includes('HTTP/1.1 304'), line);
    }
  }
  t.is(counts[0], counts[1]);
});
