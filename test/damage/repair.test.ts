// Accidents that an operator has, and what each command then says.
import { execFileSync } from 'node:child_process';
import { cpSync, createReadStream, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { WARCParser } from 'warcio';
import { RocksStore } from '../../shards/store/rocks-store.js';
import { END } from '../../src/ports/store.js';
import { unpack } from '../promises/outside.js';
import { scratchDir } from '../support/scratch.js';
import { shoalHere, shoalJson, startShoal, until } from '../support/shoal.js';
import { contentOf, filesIn, flip, run, startHarbour } from './harbour.js';

const WARC = /\.warc\.gz$/;
const STORE = 'shards/shard-1/store';

async function crawled(t: ExecutionContext, ...flags: string[]) {
  const site = await startHarbour(t);
  const dir = scratchDir(t);
  await run('crawl', site.url(), ...flags, '--dir', dir);
  const ask = (...args: string[]) => shoalHere(...args, '--dir', dir);
  /** Gives the pages that were asked for again. */
  async function mend() {
    const before = site.paths().length;
    await run('verify', '--repair', '--dir', dir);
    await run('crawl', '--dir', dir);
    return site.paths().slice(before);
  }
  return { site, dir, ask, mend, warc: join(dir, filesIn(dir, WARC)[0]!), content: await contentOf(dir) };
}

test('deleting the logs of a stopped crawl loses nothing', async (t) => {
  const { dir, warc, content } = await crawled(t);
  const bytes = readFileSync(warc);
  for (const log of filesIn(dir, /\.log$/)) rmSync(join(dir, log));
  await run('crawl', '--dir', dir);
  t.deepEqual(await contentOf(dir), content);
  t.deepEqual(readFileSync(warc), bytes);
});

for (const [accident, happen] of Object.entries({
  'is deleted': (log: string) => rmSync(log),
  'has a bit flipped': (log: string) => flip(log, statSync(log).size >> 1),
})) {
  test(`where the log of a killed crawl ${accident}, that is noticed and no WARC byte goes`, async (t) => {
    const { site, content } = await crawled(t);
    const dir = scratchDir(t);
    const { child, done } = startShoal(['crawl', site.url(), '--delay', '100ms', '--dir', dir]);
    await until(async () => (await shoalJson('status', '--dir', dir).catch(() => []))[0]?.fetched >= 15);
    child.kill('SIGKILL');
    await done;
    const warc = join(dir, filesIn(dir, WARC)[0]!);
    const committed = (await contentOf(dir)).filter(({ outcome }) => outcome === 'FETCHED');
    happen(join(dir, filesIn(dir, /store\/\d+\.log$/).at(-1)!));

    const { code, stdout } = await shoalHere('verify', '--dir', dir);
    t.is(code, 1);
    t.regex(stdout, /store.*damaged/);
    const { size } = statSync(warc);
    await run('verify', '--repair', '--dir', dir);
    const setAside = filesIn(dir, /\.gz\.\d+\.aside$/).reduce((sum, path) => sum + statSync(join(dir, path)).size, 0);
    t.is(statSync(warc).size + setAside, size);
    const before = site.paths().length;
    await run('crawl', '--delay', '0', '--dir', dir);
    t.deepEqual(await contentOf(dir), content);
    const again = site.paths().slice(before).map(site.url);
    t.deepEqual(
      committed.filter(({ url }) => again.includes(url)),
      [],
    );
  });
}

test('a flipped byte of a WARC record costs one page, which is named and fetched again', async (t) => {
  const { site, dir, ask, mend, warc, content } = await crawled(t);
  const lost = site.url('/berth/3');
  const index = (await run('export', '--format', 'cdxj', '--out', '-', '--dir', dir)).split('\n');
  const { offset, length } = JSON.parse(/\{.*/.exec(index.find((line) => line.includes(`"${lost}"`))!)![0]);
  flip(warc, Number(offset) + (length >> 1));
  // Tables that were built before the damage would still give the right answers.
  rmSync(join(dir, 'shards/shard-1/tables'), { recursive: true });

  const wacz = join(scratchDir(t), 'a.wacz');
  for (const question of [
    ['search', 'berth'],
    ['report'],
    ['duplicates'],
    ['export', '--out', '-'],
    ['export', '--out', wacz],
  ]) {
    const { code, stderr } = await ask(...question);
    t.is(code, 0, stderr);
    t.true(stderr.includes(`The stored copy of ${lost} cannot be read`), `${question}: ${stderr}`);
  }
  t.like(await ask('cat', lost), { code: 3, stdout: '' });
  t.like(await ask('verify'), { code: 1 });

  t.deepEqual(await mend(), ['/berth/3']);
  t.deepEqual(await contentOf(dir), content);
  t.is(statSync(`${warc}.${offset}.aside`).size, Number(length));
  execFileSync('gzip', ['-t', warc]);
  const types = [];
  for await (const record of new WARCParser(createReadStream(warc))) types.push(record.warcType);
  t.is(types.filter((type) => type === 'metadata').length, 1);
  t.is(types.at(-1), 'request');
});

for (const [accident, happen] of Object.entries({
  cut: (warc: string) => truncateSync(warc, statSync(warc).size >> 1),
  missing: (warc: string) => rmSync(warc),
})) {
  test(`with the newest WARC ${accident}, a crawl goes on and a repair brings its pages back`, async (t) => {
    const { dir, ask, mend, warc, content } = await crawled(t);
    happen(warc);
    const { code, stderr } = await ask('recrawl', '--failed');
    t.is(code, 0);
    t.regex(stderr, /lacks its last \d+ bytes/);
    t.true((await mend()).includes('/berth/11'));
    t.deepEqual(await contentOf(dir), content);
  });
}

test('a store that is gone is built from the WARC, and no page is fetched again', async (t) => {
  const { dir, ask, mend, content } = await crawled(t);
  rmSync(join(dir, STORE), { recursive: true });
  for (const command of ['pages', 'status', 'crawl']) {
    const { code, stderr } = await ask(command);
    t.is(code, 3);
    t.regex(stderr, /damaged: it has lost all its rows.*verify --repair/);
  }
  t.deepEqual(await mend(), []);
  t.deepEqual(await contentOf(dir), content);
});

test('a limit on pages holds across a repair', async (t) => {
  const { dir, mend, warc } = await crawled(t, '--max-pages', '10');
  const [before] = await shoalJson('status', '--dir', dir);
  rmSync(join(dir, STORE), { recursive: true });
  truncateSync(warc, Math.floor(statSync(warc).size * 0.7));
  t.not((await mend()).length, 0);
  t.like((await shoalJson('status', '--dir', dir))[0], { fetched: before.fetched, stopReason: before.stopReason });
});

test('a finished recrawl is not done again after a repair', async (t) => {
  const { dir, mend } = await crawled(t);
  await run('recrawl', '--all', '--dir', dir);
  rmSync(join(dir, STORE), { recursive: true });
  t.deepEqual(await mend(), []);
});

test('a repair that is killed in its last step is finished by the next', async (t) => {
  const { dir, mend } = await crawled(t, '--max-pages', '10');
  rmSync(join(dir, STORE), { recursive: true });
  const { child, done } = startShoal(['verify', '--repair', '--dir', dir]);
  await until(() => child.exitCode !== null || readFileSync(join(dir, 'catalog.json')).includes('"paused":true'));
  child.kill('SIGKILL');
  await done;
  t.deepEqual(await mend(), []);
});

test('a shard whose folder is gone can be forgotten, and a repair then leaves no fault', async (t) => {
  const dir = unpack(t, 'format-1', 'cluster');
  rmSync(join(dir, 'shards/shard-2'), { recursive: true });
  t.regex((await shoalHere('verify', '--repair', '--dir', dir)).stderr, /shoal cluster forget shard-2/);
  await run('cluster', 'forget', 'shard-2', '--dir', dir);
  t.regex(await run('verify', '--repair', '--dir', dir), /no faults\.\n$/);
});

test('verify finds rows that its counters lack, and a repair takes them back', async (t) => {
  const { dir, ask, mend, content } = await crawled(t);
  const store = await RocksStore.open(join(dir, STORE), 'write');
  const rows = (await store.scan('', END, 1000)).filter(([, value]) => /^\{"url":"[^"]+\/berth\//.test(value));
  await store.commit(rows.map(([key]) => [key, undefined]));
  await store.close();
  const { code, stdout } = await ask('verify');
  t.is(code, 1);
  t.regex(stdout, /it counts 30 FETCHED URLs, and has the rows of 18/);
  t.deepEqual(await mend(), []);
  t.deepEqual(await contentOf(dir), content);
});

test('a missing or changed catalog.json is named', async (t) => {
  const { dir, ask } = await crawled(t, '--max-depth', '7');
  const path = join(dir, 'catalog.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace(/("max-depth":"?)7/, '$13'));
  t.regex((await ask('pages')).stderr, /catalog\.json.* damaged/);
  rmSync(path);
  const { code, stderr } = await ask('pages');
  t.is(code, 3);
  t.regex(stderr, /catalog\.json.* is missing/);
});

test('a running crawl is not repaired', async (t) => {
  const { site, dir, ask, warc } = await crawled(t, '--max-pages', '5');
  flip(warc, 900);
  const { child, done } = startShoal(['crawl', '--max-pages', '99', '--delay', '1h', '--dir', dir]);
  t.teardown(() => child.kill() && done);
  await until(async () => (await shoalJson('status', '--dir', dir))[0].state === 'running');
  const { code, stderr } = await ask('verify', '--repair');
  t.is(code, 2, site.origin);
  t.regex(stderr, /running crawl cannot be repaired/);
});

for (const name of ['embedded', 'cluster']) {
  test(`a released ${name} directory whose logs are deleted keeps its WARC, and gets its copies back`, async (t) => {
    const dir = unpack(t, 'format-1', name);
    const index = async () => (await run('export', '--format', 'cdxj', '--out', '-', '--dir', dir)).split('\n');
    const before = await index();
    const whole = scratchDir(t);
    cpSync(dir, whole, { recursive: true });
    for (const log of filesIn(dir, /store\/\d+\.log$/)) rmSync(join(dir, log));
    t.is((await shoalHere('verify', '--dir', dir)).code, 1);
    await run('verify', '--repair', '--dir', dir);
    for (const warc of filesIn(whole, WARC))
      t.deepEqual(readFileSync(join(dir, warc)), readFileSync(join(whole, warc)));
    const after = await index();
    t.deepEqual(
      before.filter((line) => !after.includes(line)),
      [],
    );
  });
}
