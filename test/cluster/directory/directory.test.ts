import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { CATALOG_FORMAT, newState } from '../../../cluster/catalog/state.js';
import { Directory } from '../../../cluster/directory/directory.js';
import { temporaryName } from '../../../cluster/directory/layout.js';
import { manifestText, newManifest } from '../../../cluster/directory/manifest.js';
import { HAS_NEW_ROCKS } from '../../../shards/store/rocks-version.js';
import { packageFile } from '../../../src/base/package-file.js';
import { SUFFIX_LIST_VERSION } from '../../../src/web/url/site.js';
import { scratchDir } from '../../support/scratch.js';

delete process.env.SHOAL_TOKEN;

const STATE = newState('crawl', SUFFIX_LIST_VERSION, 0);
const SEEDS = { urls: ['http://a.test/'], allowPrivate: true };
const modeOf = (path: string) => statSync(path).mode & 0o777;

async function create(path: string, fresh = false) {
  const { directory, release } = await Directory.lock(path, { create: true, fresh });
  await release();
  return directory;
}

async function usedCrawl(t: ExecutionContext) {
  const { path } = await create(scratchDir(t));
  writeFileSync(join(path, 'crawl.json'), manifestText({ ...newManifest(), crawlId: STATE.crawlId }));
  const directory = await Directory.open(path);
  await directory.catalogStore().save(STATE, 0);
  await directory.catalogStore().putSeeds(0, SEEDS);
  mkdirSync(directory.shardFolder('s1'), { recursive: true });
  writeFileSync(join(directory.path, 'notes.txt'), 'mine');
  return directory;
}

test.serial('a crawl is made once, with a private token that SHOAL_TOKEN overrides', async (t) => {
  const path = join(scratchDir(t), 'a/b');
  await t.throwsAsync(Directory.open(path), { code: 'NO_CRAWL', message: /shoal crawl.*--dir/ });
  await t.throwsAsync(Directory.lock(path, { create: false }), { code: 'NO_CRAWL' });
  t.false(existsSync(path));
  const first = await create(path);
  const token = first.token();
  t.true(Directory.exists(path));
  t.is((await create(path)).crawlId, first.crawlId);
  t.is((await Directory.open(path)).token(), token);
  t.is(modeOf(join(path, 'token')), 0o600);
  process.env.SHOAL_TOKEN = 'given';
  t.teardown(() => delete process.env.SHOAL_TOKEN);
  t.is(first.token(), 'given');
});

test('the lock keeps others out, --fresh included, until its process is killed', async (t) => {
  const { path, crawlId } = await usedCrawl(t);
  const module = packageFile('dist/cluster/directory/directory.js');
  const script = `const { Directory } = await import('${module}');
    await Directory.lock(process.argv[1], { create: false });
    gc(); process.stdin.resume(); setImmediate(() => console.log('locked'));`;
  const holder = spawn(process.execPath, ['--expose-gc', '--input-type=module', '-e', script, path]);
  t.teardown(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  await t.throwsAsync(create(path, true), { code: 'DIRECTORY_BUSY', message: new RegExp(`pid ${holder.pid}\\b`) });
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  t.is((await create(path)).crawlId, crawlId);
});

(HAS_NEW_ROCKS ? test.skip : test)(
  'Node 20 refuses to write to a directory of format 2, and names the remedy',
  async (t) => {
    const { path, crawlId } = await create(scratchDir(t));
    writeFileSync(join(path, 'crawl.json'), JSON.stringify({ format: 2, crawlId, suffixList: SUFFIX_LIST_VERSION }));
    await t.throwsAsync(create(path), { code: 'NEEDS_NEWER_NODE', message: /Run shoal with Node 22/ });
  },
);

test('the lock neither grows with use nor minds damage', async (t) => {
  const { path, crawlId } = await create(scratchDir(t));
  const countAfterUse = async () => (await create(path)) && readdirSync(join(path, 'shoal.lock')).length;
  await countAfterUse();
  t.is(await countAfterUse(), await countAfterUse());
  writeFileSync(join(path, 'shoal.lock/CURRENT'), 'rubbish');
  t.is((await create(path)).crawlId, crawlId);
});

for (const wasKilled of [false, true]) {
  test(`fresh deletes the crawl and nothing else${wasKilled ? ', even if killed midway' : ''}`, async (t) => {
    const { path, crawlId } = await usedCrawl(t);
    writeFileSync(join(path, 'catalog.json.1.shoal-tmp'), '{"torn');
    if (wasKilled) renameSync(join(path, 'crawl.json'), join(path, 'crawl.json.draft'));
    t.not((await create(path, !wasKilled)).crawlId, crawlId);
    t.deepEqual(readdirSync(path).sort(), ['crawl.json', 'notes.txt', 'shoal.lock', 'token']);
  });
}

for (const [name, content, code] of [
  ['token', 'mine', 'DIRECTORY_CLASH'],
  ['crawl.json', '{"mine":1}', 'DIRECTORY_CLASH'],
  ['crawl.json', '{"format":99}', 'NEWER_FORMAT'],
] as const) {
  test(`a folder whose ${name} holds ${content} is refused untouched, even by fresh`, async (t) => {
    const path = scratchDir(t);
    writeFileSync(join(path, name), content);
    await t.throwsAsync(create(path, true), { code });
    t.deepEqual(readdirSync(path), [name]);
  });
}

test('another suffix list is refused, and so is a path that is a file', async (t) => {
  const path = scratchDir(t);
  writeFileSync(join(path, 'crawl.json'), '{"format":1,"crawlId":"c","suffixList":"0.1"}');
  await t.throwsAsync(Directory.open(path), { code: 'OTHER_SUFFIX_LIST' });
  await t.throwsAsync(create(path), { code: 'OTHER_SUFFIX_LIST' });
  t.deepEqual(readdirSync(path), ['crawl.json']);
  await t.throwsAsync(create(join(path, 'crawl.json')), { code: 'BAD_DIRECTORY' });
});

test('shards and the endpoint are found again', async (t) => {
  const directory = await usedCrawl(t);
  t.deepEqual(directory.shardIds(), ['s1']);
  for (const id of ['', '..', 'a/b']) t.throws(() => directory.shardFolder(id), { code: 'BAD_SHARD_ID' });
  const endpoint = { catalog: '127.0.0.1:1', pid: process.pid, kind: 'crawl' } as const;
  directory.writeEndpoint(endpoint);
  t.deepEqual(directory.readEndpoint(), endpoint);
  directory.removeEndpoint();
  t.is(directory.readEndpoint(), undefined);
});

test('of two saves of one revision, or of one batch of seeds, only the first is kept', async (t) => {
  const directory = await usedCrawl(t);
  const store = directory.catalogStore();
  t.deepEqual(await Promise.all([1, 2].map((epoch) => store.save({ ...STATE, epoch }, 1))), [2, undefined]);
  t.false(await store.putSeeds(0, { urls: [], allowPrivate: false }));
  const reopened = (await Directory.open(directory.path)).catalogStore();
  t.deepEqual(await reopened.load(), { state: { ...STATE, epoch: 1 }, revision: 2 });
  t.deepEqual([await reopened.getSeeds(0), await reopened.getSeeds(1)], [SEEDS, undefined]);
  t.is(modeOf(join(directory.path, 'catalog.json')), 0o600);
  await store.save({ ...STATE, format: CATALOG_FORMAT + 1 }, 2);
  await t.throwsAsync(reopened.load(), { code: 'NEWER_FORMAT' });
});

(existsSync('/dev/full') ? test : test.skip)('a full disk leaves the old state', async (t) => {
  const directory = await usedCrawl(t);
  const store = directory.catalogStore();
  symlinkSync('/dev/full', temporaryName(join(directory.path, 'catalog.json')));
  await t.throwsAsync(store.save({ ...STATE, epoch: 1 }, 1), { code: 'DISK_FULL' });
  t.deepEqual(await store.load(), { state: STATE, revision: 1 });
  t.is(await store.save(STATE, 1), 2);
});
