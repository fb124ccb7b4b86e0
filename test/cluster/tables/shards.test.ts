// The tables of shards whose stores are written by hand, each in a folder of its own and behind gRPC.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { Client } from '../../../cluster/client/client.js';
import { connectRemote } from '../../../cluster/client/remote.js';
import { type TablesOptions, withTables } from '../../../cluster/tables/tables.js';
import { kindOfKey, META_KEY } from '../../../shards/model/keys.js';
import { numbering } from '../../../shards/store/commit-numbers.js';
import { readManifest } from '../../../shards/tables/manifest.js';
import { MarkingStore } from '../../../shards/tables/marks.js';
import { shardTables } from '../../../shards/tables/service.js';
import { END } from '../../../src/ports/store.js';
import { serve } from '../../../src/rpc/server.js';
import { RULES, sampleShard } from '../../shards/reader/sample-shard.js';
import { scratchDir } from '../../support/scratch.js';
import { rowsIn } from './rows.js';

const [token, listen] = ['secret', '127.0.0.1:0'];
const urlOf = (page: number) => `http://site${page % 3}.test/${page}`;

/** It serves no Reader, so no body can be asked for, and it does not say where its files lie. */
async function startShard(t: ExecutionContext, id: string) {
  const draft = await sampleShard(id);
  const store = draft.store.clone();
  const folder = scratchDir(t);
  const seen = { records: 0, parsed: 0, files: [] as string[] };
  const counted = <Row>(rows: Row[], keys: readonly string[]) => {
    seen.records += keys.filter((key) => kindOfKey(key) === 'record').length;
    return rows;
  };
  const marking = await MarkingStore.on(
    {
      commit: (writes) => store.commit(writes),
      close: () => store.close(),
      getMany: async (keys) => counted(await store.getMany(keys), keys),
      async scan(...args) {
        const rows = await store.scan(...args);
        return counted(
          rows,
          rows.map(([key]) => key),
        );
      },
    },
    undefined,
  );
  const { service, close } = shardTables(folder, marking, draft.files);
  const ShardTables: typeof service = {
    ...service,
    async *updateTables(order) {
      for await (const progress of service.updateTables(order)) {
        if (progress.manifest) seen.parsed += progress.parsed;
        yield { ...progress, folder: undefined };
      }
    },
    readTableFile(file) {
      seen.files.push(file.name.split('-')[0]!);
      return service.readTableFile(file);
    },
  };
  const server = await serve({ listen, token, services: { ShardTables } });
  t.teardown(async () => void (await Promise.all([server.close(), close()])));

  let commit = 0;
  /** Makes one numbered commit of what has changed in the draft. */
  async function save(to: Pick<typeof store, 'commit'> = marking) {
    const [before, after] = await Promise.all(
      [store, draft.store].map(async (s) => new Map(await s.scan('0', ':', 1e6))),
    );
    const keys = [...new Set([...before!.keys(), ...after!.keys()])].filter(
      (key) => before!.get(key) !== after!.get(key),
    );
    const meta = JSON.stringify({ disk: id, commit: ++commit, tally: { byOutcome: {} } });
    await to.commit([[META_KEY, meta], ...numbering(commit), ...keys.map((key) => [key, after!.get(key)] as const)]);
  }
  const page = (number: number, words = 'herring') =>
    draft.fetch(urlOf(number), {
      body: `<title>Page ${number}</title><p>${words} ${number}`,
      headers: ['Set-Cookie', 'a=1', 'set-cookie', 'b=2'],
      result: { type: 'text/html', charset: 'utf-8', links: 2 },
      links: {
        links: [
          [`${urlOf(number + 1)}?tab=1#é`, 'anchor', words, ''],
          ['mailto:a@x.test', 'anchor', '\ud800', ''],
        ],
      },
    });
  const took = () => {
    const now = { ...seen };
    Object.assign(seen, { records: 0, parsed: 0, files: [] });
    return now;
  };
  const place = { id, address: server.address, disks: [id] };
  return { ...draft, stored: store, save, page, took, place, tables: join(folder, 'tables'), stop: server.close };
}

type Shard = Awaited<ReturnType<typeof startShard>>;

function crawlOf(t: ExecutionContext, ...shards: Pick<Shard, 'place'>[]) {
  process.env.XDG_CACHE_HOME = scratchDir(t);
  const [missing, damage]: string[][] = [[], []];
  const settings = { ...RULES };
  const catalog: any = {
    getMap: async () => ({ ranges: Array(1024).fill({ holder: 'a' }), shards: shards.map(({ place }) => place) }),
    getSettings: async () => settings,
  };
  const connection = { ...connectRemote(shards[0]!.place.address, { token }), catalog };
  const client = new Client(
    connection,
    (id) => missing!.push(id),
    (message) => damage!.push(message),
  );
  t.teardown(() => client.close());
  const ask = (sql: string, options?: TablesOptions) => withTables(client, (tables) => tables.all<any>(sql), options);
  return { client, ask, missing, damage: damage!, settings };
}

/** Moves records and their links, and not the WARC files. */
async function move(from: Shard, to: Shard, host: string, { keep = false } = {}) {
  const rows = (await from.store.scan('0', ':', 1e6)).filter(([key]) => key.includes(host));
  await to.store.commit(rows);
  if (!keep) await from.store.commit(rows.map(([key]) => [key, undefined]));
  await Promise.all([from.save(), to.save()]);
}

test.serial('only what has changed is read, parsed and fetched', async (t) => {
  const a = await startShard(t, 'a');
  const { ask, client } = crawlOf(t, a);
  for (let page = 0; page < 60; page++) await a.page(page);
  await a.save();
  t.deepEqual(await a.stored.scan('t', `t${END}`, 9), [], 'a crawl that is asked nothing leaves no marks');

  t.deepEqual(await ask('SELECT count(title) AS pages FROM contents', { needs: 'facts' }), [{ pages: 60 }]);
  t.like(a.took(), { parsed: 60, files: ['urls', 'contents_light', 'page_links'] });
  t.deepEqual(
    await ask(`SELECT c.text, headers['set-cookie'] AS cookies, fragment, target_key FROM urls JOIN contents c USING (key)
      JOIN page_links ON source_key = key WHERE key = '${urlOf(3)}' AND position = 0`),
    [{ text: 'herring 3', cookies: 'a=1\nb=2', fragment: '%C3%A9', target_key: `${urlOf(4)}?tab=1` }],
  );
  t.deepEqual(a.took(), { records: 0, parsed: 0, files: ['contents'] });

  const version = () => withTables(client, async (tables) => tables.version);
  const before = await version();
  await a.save();
  t.is(await version(), before);
  for (let page = 0; page < 10; page++) await a.page(page, 'sprat');
  await a.save();
  await a.page(20);
  await a.save();
  t.not(await version(), before);
  t.like(a.took(), { records: 11, parsed: 10 });
  const counts = `SELECT (SELECT count(*) FROM urls) AS urls, (SELECT count(*) FROM page_links) AS links,
    count(*) AS pages, count(*) FILTER (text LIKE 'sprat%') AS changed FROM contents`;
  t.deepEqual(await ask(counts), [{ urls: 60, links: 120, pages: 60, changed: 10 }]);
  await a.save();
  t.is((await a.stored.scan('t', `t${END}`, 9)).length, 1, 'marks that have been used are deleted');

  // As an earlier shoal or a repair would, this commit leaves no mark.
  await a.page(30, 'sprat');
  await a.save(a.stored);
  t.like(await ask(counts), [{ pages: 60, changed: 11 }]);
  t.like(a.took(), { parsed: 1 });
});

test.serial('many small updates are compacted, and give what one build does', async (t) => {
  const a = await startShard(t, 'a');
  const { client } = crawlOf(t, a);
  for (let round = 0; round < 12; round++) {
    for (let page = 0; page < 4; page++) await a.page(round * 4 + page);
    await a.page(round * 2, `round ${round}`);
    await a.save();
    await withTables(client, async () => {});
  }
  t.true(readManifest(a.tables)!.parts.filter(({ table }) => table === 'urls').length <= 8);
  const rows = await rowsIn(client);
  t.is(rows.urls!.length, 48);
  rmSync(a.tables, { recursive: true });
  t.deepEqual(await rowsIn(client), rows);
});

test.serial('the tables are the same on one shard, in the middle of a move, and on three', async (t) => {
  const [a, b, c] = [await startShard(t, 'a'), await startShard(t, 'b'), await startShard(t, 'c')];
  const { client, missing, ask } = crawlOf(t, a, b, c);
  for (let page = 0; page < 12; page++) await a.page(page);
  await a.fetch('http://site1.test/film', { body: Buffer.alloc(9), result: { type: 'video/mp4' } });
  await a.save();
  const rows = await rowsIn(client);
  await move(a, b, 'site1', { keep: true });
  await c.queue(urlOf(0));
  await move(a, c, 'site2');
  t.deepEqual(await rowsIn(client), rows);
  await move(a, b, 'site1');
  t.deepEqual(await rowsIn(client), rows);
  t.deepEqual([readManifest(b.tables)?.unread, readManifest(c.tables)?.unread], [0, 0], 'the readings are kept');

  await b.stop();
  t.deepEqual(await ask('SELECT count(*) AS pages FROM contents'), [{ pages: 8 }]);
  t.deepEqual(missing, ['b']);
});

test.serial('a damaged copy is named each time until it is restored, and a lost one is only marked', async (t) => {
  const [a, gone] = [await startShard(t, 'a'), await startShard(t, 'gone')];
  const { ask, damage } = crawlOf(t, a);
  await a.page(0);
  const { file, offset } = await a.page(3);
  await gone.page(1);
  await move(gone, a, 'site1');
  const whole = await a.files.read(file, 0, 1e6);
  await a.files.truncate(file, offset + 10);

  const faults = () => ask('SELECT fault, fault_code FROM contents ORDER BY url');
  const lost = { fault: 'lost', fault_code: null };
  const sound = { fault: null, fault_code: null };
  for (const _ of [1, 2]) t.deepEqual(await faults(), [sound, { fault: 'damaged', fault_code: 'warc-damaged' }, lost]);
  await ask('FROM page_links', { needs: 'links' });
  t.is(damage.length, 2);
  t.regex(damage[0]!, /^The stored copy of http:\/\/site0.test\/3 cannot be read. .* is damaged/);
  await a.files.append(file, [whole.subarray(offset + 10)]);
  t.deepEqual(await faults(), [sound, sound, lost]);
});

test.serial('new rules for keys, and damage to a file of the tables or of their copy, make them anew', async (t) => {
  const a = await startShard(t, 'a');
  const { ask, client, settings } = crawlOf(t, a);
  for (let page = 0; page < 3; page++) await a.page(page);
  await a.queue(`${urlOf(1)}?tab=1`);
  await a.save();
  const joined = 'SELECT outcome FROM page_links JOIN urls ON key = target_key';
  t.deepEqual(await ask(joined), [{ outcome: 'QUEUED' }]);
  settings.stripParams = ['tab'];
  t.deepEqual(await ask(joined), [{ outcome: 'FETCHED' }, { outcome: 'FETCHED' }]);

  const rows = await rowsIn(client);
  const cache = join(process.env.XDG_CACHE_HOME!, 'shoal', 'tables');
  for (const folder of [join(cache, readdirSync(cache)[0]!), a.tables]) {
    const path = join(folder, readManifest(a.tables)!.parts[0]!.file!.name);
    writeFileSync(path, readFileSync(path).fill(7, 40, 44));
    t.deepEqual(await rowsIn(client), rows);
  }
  writeFileSync(
    join(a.tables, 'manifest'),
    readFileSync(join(a.tables, 'manifest'), 'utf8').replace('"urls"', '"urns"'),
  );
  t.deepEqual(await rowsIn(client), rows);
});

test.serial('a running shard of an earlier shoal gets a clear message', async (t) => {
  const server = await serve({ listen, token, services: { Reader: (await sampleShard('a')).reader } });
  t.teardown(server.close);
  const { ask } = crawlOf(t, { place: { id: 'a', address: server.address, disks: [] } });
  await t.throwsAsync(ask('FROM urls'), { code: 'OTHER_VERSION', message: /Shard a runs an earlier shoal.*Restart/ });
});
