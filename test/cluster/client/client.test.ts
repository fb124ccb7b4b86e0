import test, { type ExecutionContext } from 'ava';
import { Client } from '../../../cluster/client/client.js';
import { openClient } from '../../../cluster/client/open.js';
import { connectRemote } from '../../../cluster/client/remote.js';
import { serve } from '../../../src/rpc/server.js';
import { EVERY, RULES, sampleShard } from '../../shards/reader/sample-shard.js';
import { all } from '../../support/all.js';

const token = 'secret';
const listen = '127.0.0.1:0';

/** Three shards behind gRPC. Every range is on its way from `b` to `a`, until `crawl.range` is changed. */
async function cluster(t: ExecutionContext, live = true) {
  const start = async (id: string) => {
    const shard = await sampleShard(id);
    const server = await serve({ listen, token, services: { Reader: shard.reader } });
    t.teardown(server.close);
    return { ...shard, stop: server.close, member: { id, address: server.address, disks: [id] } };
  };
  const [a, b, c] = [await start('a'), await start('b'), await start('c')];
  const crawl = { range: { holder: 'a', source: 'b' } as object, afterMap() {}, shards: [] as object[] };
  const Catalog: any = {
    async getMap() {
      const ranges = Array(1024).fill(crawl.range);
      crawl.afterMap();
      return { ranges, shards: [a.member, b.member, c.member] };
    },
    getStatus: async () => ({ shards: crawl.shards }),
    getSettings: async () => RULES,
  };
  const catalog = await serve({ listen, token, services: { Catalog } });
  t.teardown(catalog.close);
  const missing: string[] = [];
  const client = new Client({ ...connectRemote(catalog.address, { token }), live }, (id) => missing.push(id));
  t.teardown(() => client.close());
  return { a, b, c, client, missing, crawl, Catalog, catalog };
}

async function verified(client: Client) {
  const reports = await all(client.verify());
  const sum = (count: 'files' | 'captures') => reports.reduce((total, report) => total + report[count], 0);
  return {
    files: sum('files'),
    captures: sum('captures'),
    // These stores are written by hand, without the counters, so only the faults that name a URL are of interest.
    faulty: reports.flatMap(({ faults }) => faults.flatMap(({ url }) => url ?? [])),
  };
}

test('pages come in one order, each once, and an answer wins over a queued copy', async (t) => {
  const { a, b, c, client, crawl } = await cluster(t);
  crawl.range = { holder: 'a' };
  const urls = Array.from({ length: 900 }, (_, i) => `http://x.test/${1000 + i}`);
  for (const [i, url] of urls.entries()) await [a, b, c][i % 3]!.queue(url);
  await b.fetch(urls[0]!);
  await a.fetch(urls[1]!);
  const pages = await all(client.pages(EVERY));
  t.deepEqual(
    pages.map(({ url }) => url),
    urls,
  );
  t.deepEqual(
    pages.slice(0, 3).map(({ outcome }) => outcome),
    ['FETCHED', 'FETCHED', 'QUEUED'],
  );
});

test("a page and its links are found under the crawl's key rules, on the range's source too", async (t) => {
  const { a, b, client } = await cluster(t);
  await a.queue('http://x.test/');
  await b.fetch('http://x.test/', { links: { links: [['next', 'anchor', '', '']] } });
  t.is((await client.page('http://X.test/?session=9#top'))?.outcome, 'FETCHED');
  t.like(await all(client.links('http://x.test/?session=9')), [{ to: 'http://x.test/next' }]);
  t.is(await client.page('http://x.test/unseen'), undefined);
  await t.throwsAsync(client.page('mailto:a@x.test'), { code: 'BAD_URL' });
});

for (const live of [true, false]) {
  test(`a shard that the map does not name for a URL is ${live ? 'not asked' : 'asked where nothing runs'}`, async (t) => {
    const { c, client } = await cluster(t, live);
    await c.queue('http://x.test/');
    t.is((await client.page('http://x.test/')) === undefined, live);
  });
}

test('a missing shard is told once, and its silence is never an answer', async (t) => {
  const { a, b, c, client, missing, crawl } = await cluster(t);
  const capture = await a.fetch('http://x.test/a');
  await b.fetch('http://x.test/b');
  await a.stop();
  crawl.range = { holder: 'a' };
  t.deepEqual(
    (await all(client.pages(EVERY))).map(({ url }) => url),
    ['http://x.test/b'],
  );
  crawl.range = { holder: 'a', source: 'b' };
  t.truthy(await client.page('http://x.test/b'));
  const needsA = { code: 'UNREACHABLE', message: /shard a/ };
  await t.throwsAsync(client.page('http://x.test/a'), needsA);
  await t.throwsAsync(all(client.links('http://x.test/a')), needsA);
  await t.throwsAsync(all(client.body(capture)), needsA);
  t.deepEqual(missing, ['a']);
  await Promise.all([b.stop(), c.stop()]);
  await t.throwsAsync(all(client.pages(EVERY)), needsA);
});

test('a capture is read and checked on whichever shard has its file', async (t) => {
  const { a, b, c, client, crawl } = await cluster(t);
  crawl.range = { holder: 'a' };
  const url = 'http://x.test/moved';
  const capture = await c.fetch(url, { body: 'herring' });
  await a.store.commit(await c.store.scan('0', ':', 9));
  b.member.disks.push('c');
  t.is(String(Buffer.concat(await all(client.body(capture)))), 'herring');
  t.deepEqual(await verified(client), { files: 1, captures: 1, faulty: [] });

  c.member.disks = [];
  await t.throwsAsync(all(client.body(capture)), { code: 'WARC_DAMAGED' });
  t.deepEqual((await verified(client)).faulty, [url]);
  b.member.disks = [];
  await t.throwsAsync(all(client.body(capture)), { code: 'WARC_LOST' });
  t.deepEqual((await verified(client)).faulty, [url]);
});

test('a list that ranges moved under says so, and a page that moved is looked for again', async (t) => {
  const { c, client, crawl } = await cluster(t);
  await c.queue('http://x.test/');
  await t.throwsAsync(all(client.pages(EVERY)), { code: 'RANGES_MOVED' });
  crawl.afterMap = () => {
    crawl.range = { holder: 'c' };
  };
  crawl.range = { holder: 'a' };
  await t.throwsAsync(all(client.pages(EVERY)), { code: 'RANGES_MOVED' });
  crawl.range = { holder: 'a' };
  t.is((await client.page('http://x.test/'))?.outcome, 'QUEUED');
});

test('a shard that hangs is missing as soon as the catalog finds it silent', async (t) => {
  const { a, b, crawl, catalog } = await cluster(t);
  await b.queue('http://x.test/');
  crawl.range = { holder: 'b' };
  crawl.shards = [{ id: 'a', state: 'silent' }];
  const connection = connectRemote(catalog.address, { token });
  const frozen: any = { listPages: () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }) };
  const missing: string[] = [];
  const reader = (shard: typeof a.member) => (shard.id === 'a' ? frozen : connection.reader(shard));
  const client = new Client({ ...connection, reader }, (id) => missing.push(id));
  t.teardown(() => client.close());
  t.like(await all(client.pages(EVERY)), [{ url: 'http://x.test/' }]);
  t.deepEqual(missing, ['a']);
});

test('a catalog that has answered once is waited for, and one that never has is not', async (t) => {
  const { catalog, Catalog } = await cluster(t);
  const open = () => openClient({ catalog: catalog.address, token }, undefined, Number.POSITIVE_INFINITY);
  const [known, stranger] = [await open(), await open()];
  t.teardown(() => Promise.all([known.close(), stranger.close()]).then(() => {}));
  await known.status();
  await catalog.close();
  const answer = known.status();
  await t.throwsAsync(stranger.status(), { code: 'UNREACHABLE' });
  t.teardown((await serve({ listen: catalog.address, token, services: { Catalog } })).close);
  t.deepEqual((await answer).shards, []);
});
