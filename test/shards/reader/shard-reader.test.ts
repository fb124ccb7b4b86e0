import { gzipSync } from 'node:zlib';
import test from 'ava';
import type { PageFilter, Reader } from '../../../proto/generated/shoal/v1/reader.js';
import { all } from '../../support/all.js';
import { EVERY, sampleShard } from './sample-shard.js';

const urlsIn = async (reader: Reader, filter: Partial<PageFilter>) =>
  (await all(reader.listPages({ ...EVERY, ...filter }))).flatMap(({ pages }) => pages.map(({ url }) => url));

async function verified(reader: Reader) {
  const reports = await all(reader.verifyFiles({}));
  return {
    records: reports.reduce((sum, { records }) => sum + records, 0),
    // The sample's rows have no counters.
    faults: reports.flatMap(({ faults }) => faults).filter(({ file }) => file !== 'store'),
  };
}

test('a filter takes alternatives within a field, and needs every field', async (t) => {
  const { reader, fetch, queue } = await sampleShard('d');
  const [ok, gone, sub, other] = ['http://a.test/x', 'http://a.test/y', 'http://www.a.test/x', 'http://b.test/x'];
  await fetch(ok);
  await fetch(gone, { result: { outcome: 'HTTP_ERROR', status: 404 } });
  await queue(sub);
  await queue(other);
  for (const [filter, urls] of [
    [{}, [ok, gone, sub, other]],
    [{ outcomes: ['queued', 'FETCHED'] }, [ok, sub, other]],
    [{ statuses: ['4xx'] }, [gone]],
    [{ statuses: ['200', '500'] }, [ok]],
    [{ hosts: ['A.test', 'https://a.test:8/', 'b.test'] }, [ok, gone, other]],
    [{ hosts: ['a.test'], include: ['/x'] }, [ok]],
    [{ exclude: ['/x'] }, [gone]],
  ] as [Partial<PageFilter>, string[]][]) {
    t.deepEqual((await urlsIn(reader, filter)).sort(), urls.sort(), JSON.stringify(filter));
  }
  for (const filter of [{ outcomes: ['FINE'] }, { statuses: ['4'] }, { hosts: ['*.a.test'] }]) {
    await t.throwsAsync(urlsIn(reader, filter), { code: 'BAD_FILTER' });
  }
});

test('a long list comes sorted and in batches, even where nothing passes', async (t) => {
  const { reader, queue } = await sampleShard('d');
  for (let i = 0; i < 900; i++) await queue(`http://${i < 600 ? 'a' : `h${i}`}.test/${i}`);
  const keys = (await all(reader.listPages(EVERY))).flatMap(({ pages }) => pages.map(({ sortKey }) => sortKey));
  t.is(keys.length, 900);
  t.deepEqual(keys, [...new Set(keys)].sort());
  const sizes = (await all(reader.listPages({ ...EVERY, hosts: ['a.test'], statuses: ['200'] }))).map(
    ({ pages }) => pages.length,
  );
  t.deepEqual(sizes, [0, 0, 0]);
});

test('a page is found by the key given, with its links resolved and its body decoded', async (t) => {
  const { reader, fetch } = await sampleShard('d');
  const url = 'http://a.test/p?session=1';
  const body = Buffer.alloc(600_000, 'fish ');
  const timings = { dnsMs: 0.1, connectMs: 0.2, tlsMs: 0, waitMs: 0, receiveMs: 0 };
  const capture = await fetch(url, {
    body: gzipSync(body),
    headers: ['Content-Encoding', 'gzip'],
    result: { timings, charset: 'windows-1252', redirectTo: 'http://b.test/' },
    links: {
      base: '/docs/',
      links: [
        ['x?é#top', 'anchor', 'X', 'next'],
        ['http://[', 'image', '', ''],
      ],
    },
  });
  const query = { url, key: 'http://a.test/p' };
  t.like((await reader.getPage(query)).page, {
    url,
    outcome: 'FETCHED',
    depth: 1,
    responseMs: 0.3,
    history: [capture],
  });
  t.deepEqual(await reader.getPage({ url, key: url }), {});
  t.deepEqual(
    (await all(reader.listLinks(query))).flatMap(({ links }) => links),
    [
      { from: url, to: 'http://b.test/', kind: 'redirect', text: '', rel: '', invalid: false },
      { from: url, to: 'http://a.test/docs/x?%E9#top', kind: 'anchor', text: 'X', rel: 'next', invalid: false },
      { from: url, to: 'http://[', kind: 'image', text: '', rel: '', invalid: true },
    ],
  );
  t.true(Buffer.concat((await all(reader.readCapture(capture))).map(({ bytes }) => bytes)).equals(body));
});

test('what lies past the mark is no fault, but damage and a short file are', async (t) => {
  const { reader, fetch, files, warc } = await sampleShard('d');
  const closed = await fetch('http://a.test/1');
  warc.roll();
  const open = await fetch('http://a.test/2');
  for (const file of [open.file, 'd-00002.warc.gz']) await files.append(file, [Buffer.from('torn')]);
  t.deepEqual(await verified(reader), { records: 6, faults: [] });

  await files.truncate(closed.file, closed.offset + 20);
  await files.truncate(open.file, open.offset);
  await files.append('inherited-00007.warc.gz', [Buffer.from('rubbish')]);
  const places = (await verified(reader)).faults.map(({ file, offset }) => [file, offset]);
  t.deepEqual(places, [
    [closed.file, closed.offset],
    ['inherited-00007.warc.gz', 0],
    [open.file, undefined],
  ]);
});

test('a capture must have its place, its URL and its digest', async (t) => {
  const { reader, fetch } = await sampleShard('d');
  const url = 'http://a.test/';
  const sound = { ...(await fetch(url)), url };
  for (const wrong of [{ offset: 3 }, { file: 'd-00009.warc.gz' }, { url: `${url}x` }, { digest: 'sha1:AAAA' }]) {
    const { faults } = await reader.verifyCaptures({ captures: [sound, { ...sound, ...wrong }] });
    t.is(faults.length, 1, JSON.stringify(wrong));
  }
});
