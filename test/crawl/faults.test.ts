import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { META_KEY } from '../../shards/model/keys.js';
import { RocksStore } from '../../shards/store/rocks-store.js';
import { packageFile } from '../../src/base/package-file.js';
import { scratchDir } from '../support/scratch.js';
import { outcomes, SHOAL, shoal, shoalJson } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';
import { pagesOf, seedsOf, startSites, takeAsked } from './generated-web.js';
import { assertSoundArchive } from './sound-archive.js';

const MOUNT = 'mount -t tmpfs -o size=2m shoal-test "$0"';
const canMount = spawnSync('unshare', ['-Urm', 'sh', '-c', MOUNT, process.cwd()]).status === 0;
const withSmallDisk = canMount ? test : test.skip;
const unless = canMount ? '' : ' (skipped: `unshare -Urm` cannot mount a tmpfs here)';

/** A 2 MiB disk in a mount namespace of its own. The test sees it at `outside`, and `run` at `inside`. */
async function smallDisk(t: ExecutionContext) {
  const inside = scratchDir(t);
  const keeper = spawn('unshare', ['-Urm', 'sh', '-c', `${MOUNT} && echo && read line`, inside]);
  t.teardown(() => void keeper.stdin.end());
  await once(keeper.stdout, 'data');
  async function run(...args: string[]) {
    const enter = ['-t', `${keeper.pid}`, '-U', '-m', '--preserve-credentials'];
    const child = spawn('nsenter', [...enter, process.execPath, SHOAL, ...args, '--dir', join(inside, 'crawl')]);
    let said = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (said += chunk));
    const [code] = await once(child, 'close');
    return { code, said };
  }
  return { outside: `/proc/${keeper.pid}/root${inside}`, run };
}

withSmallDisk(`a disk that fills up stops the crawl with a clear message, and loses nothing${unless}`, async (t) => {
  const sites = await startSites(t, 1, 150);
  const [unbroken, copy] = [scratchDir(t), scratchDir(t)];
  await shoalJson('crawl', ...seedsOf(sites), '--dir', unbroken);
  takeAsked(sites);
  const { outside, run } = await smallDisk(t);
  const filler = join(outside, 'filler');

  const cautious = await run('crawl', ...seedsOf(sites));
  t.is(cautious.code, 3);
  t.regex(cautious.said, /less than --min-free 500MB/);
  t.deepEqual(takeAsked(sites), []);
  t.is((await run('crawl', '--min-free', '0', '--max-pages', '10')).code, 0);
  const kept = takeAsked(sites);

  // First there is no room to start, and then too little for the WARC.
  t.throws(() => writeFileSync(filler, Buffer.alloc(2 ** 21)), { code: 'ENOSPC' });
  const full = readFileSync(filler).length;
  for (const freeBytes of [0, 100_000]) {
    writeFileSync(filler, Buffer.alloc(full - freeBytes));
    const { code, said } = await run('crawl', '--max-pages', '1000');
    t.is(code, 3);
    t.regex(said, /disk.* is full.*free some space/i);
    execFileSync('sh', ['-c', 'gzip -t "$0"/crawl/shards/*/warc/*', outside]);
  }

  rmSync(filler);
  t.is((await run('crawl', '--max-pages', '1000')).code, 0);
  t.false(takeAsked(sites).some((url) => kept.includes(url)));
  cpSync(join(outside, 'crawl'), copy, { recursive: true });
  t.deepEqual(await pagesOf(copy), await pagesOf(unbroken));
  await assertSoundArchive(t, copy);
});

test('a crawl of a newer format is refused and left as it is, whichever part says so', async (t) => {
  const site = await startSite(t, { '/': linksTo('/a'), '/a': 'a' });
  const dir = scratchDir(t);
  await shoalJson('crawl', site.url(), '--dir', dir, '--max-pages', '1');
  const withFormat = (json: string, format: number) => json.replace(/"format": ?\d+/, `"format":${format}`);
  const inFile = (name: string) => async (format: number) =>
    writeFileSync(join(dir, name), withFormat(readFileSync(join(dir, name), 'utf8'), format));
  const inStore = async (format: number) => {
    const store = await RocksStore.open(join(dir, 'shards', 'shard-1', 'store'), 'write');
    const [meta] = await store.getMany([META_KEY]);
    await store.commit([[META_KEY, withFormat(meta!, format)]]);
    await store.close();
  };

  for (const setFormat of [inFile('crawl.json'), inFile('catalog.json'), inStore]) {
    await setFormat(99);
    for (const command of ['crawl', 'pages']) {
      const { code, stderr } = await shoal(command, '--dir', dir);
      t.is(code, 2, `${command}: ${stderr}`);
      t.regex(stderr, /format 99.*Upgrade shoal/);
    }
    await setFormat(1);
  }
  await shoalJson('crawl', '--dir', dir, '--max-pages', '2');
  t.deepEqual(site.paths(), ['/', '/a']);
});

test('a page that was being read at three deaths is CRASHED, and the crawl goes on', async (t) => {
  const site = await startSite(t, { '/': linksTo('/fatal', '/after'), '/fatal': 'FATAL', '/after': 'after' });
  const dir = scratchDir(t);
  // Stands in for a fault that no `catch` can stop, such as running out of memory. The bundle hides its classes, so
  // the command is run from its modules.
  const built = (path: string) => JSON.stringify(packageFile(`dist/${path}.js`));
  const fault = `
    import { runProgram } from ${built('bin/program')};
    import { BodyReader } from ${built('src/content/body/body-reader')};
    const { write } = BodyReader.prototype;
    BodyReader.prototype.write = function (bytes) {
      if (Buffer.from(bytes).includes('FATAL')) process.kill(process.pid, 'SIGKILL');
      return write.call(this, bytes);
    };
    await runProgram();`;
  const args = ['--input-type=module', '--eval', fault, SHOAL, 'crawl', site.url(), '--dir', dir];
  const ends: (number | string)[] = [];
  while (ends.length < 6 && ends.at(-1) !== 0) {
    const [code, signal] = await once(spawn(process.execPath, args, { stdio: 'ignore' }), 'close');
    ends.push(code ?? signal);
  }
  // The first death only puts the guard on watch.
  t.deepEqual(ends, ['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGKILL', 0]);
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'FETCHED', '/fatal': 'CRASHED', '/after': 'FETCHED' });
});
