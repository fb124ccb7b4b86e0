import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { ArchivedFiles } from '../../../shards/archive/archived-files.js';
import { Archiver } from '../../../shards/archive/archiver.js';
import { openFolder } from '../../../shards/folder.js';
import { FileTransfer } from '../../../shards/membership/file-transfer.js';
import { DROPPING_FORMAT } from '../../../shards/model/keys.js';
import { newMeta } from '../../../shards/model/meta.js';
import { WriteBuffer } from '../../../shards/store/write-buffer.js';
import { Life } from '../../../src/base/life.js';
import { S3Bucket } from '../../../src/net/s3/bucket.js';
import { systemClock } from '../../../src/ports/clock.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { MemoryStore } from '../../support/memory-store.js';
import { BUCKET, MINIO, startMinio } from '../../support/minio.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const test = MINIO ? ava : ava.skip;
let minio: Awaited<ReturnType<typeof startMinio>>;
if (MINIO) {
  ava.before(async () => {
    minio = await startMinio();
  });
  ava.after.always(() => minio?.stop());
}

const [FIRST, SECOND, OPEN] = ['own-00000.warc.gz', 'own-00001.warc.gz', 'own-00002.warc.gz'];
const BYTES = randomBytes(1_200_000);

/** A shard's folder with two closed files and an open one. `run` is one last round of its archiver. */
async function folderWithFiles(t, prefix: string) {
  const door = await minio.door(t);
  const folder = scratchDir(t);
  const warc = join(folder, 'warc');
  const openBucket = async (archive: string) => new S3Bucket(archive, door.env);
  const files = new ArchivedFiles(warc, openBucket);
  for (const name of [FIRST, SECOND, OPEN]) await files.append(name, [BYTES]);
  async function run({ to = prefix, drops = true, open = openBucket } = {}) {
    const mark = { serial: 2, length: BYTES.length };
    const archiver = new Archiver({ folder, files, openBucket: open }, systemClock, {
      disk: 'own',
      archive: () => `s3://${BUCKET}/${to}`,
      dropsFiles: () => drops,
      hasEnded: () => true,
      mark: async () => mark,
    });
    await archiver.stop({ mark });
    return archiver.uploads;
  }
  return { door, warc, files, run, openBucket, onDisk: () => readdirSync(warc).filter((name) => name.endsWith('.gz')) };
}

test('closed files are dropped and read as before, and the open one stays', async (t) => {
  const { files, run, onDisk, warc } = await folderWithFiles(t, 'plain');
  await run({ drops: false });
  t.is(onDisk().length, 3);
  await minio.replace(`plain/${FIRST}`);
  t.deepEqual(await run(), { files: 0, bytes: 0, fault: undefined }, 'a receipt does not stand for its object');
  t.deepEqual(onDisk(), [OPEN]);
  t.deepEqual(await files.list(), [FIRST, SECOND, OPEN]);
  t.is(await files.size(FIRST), BYTES.length);
  for (const [offset, length] of [
    [0, 1],
    [70_000, 1_100_000],
    [BYTES.length - 5, 100],
    [BYTES.length, 1],
  ]) {
    t.true((await files.read(FIRST, offset, length)).equals(BYTES.subarray(offset, offset + length)));
  }

  await files.append(FIRST, [Buffer.from('more')]);
  t.true(readFileSync(join(warc, FIRST)).equals(Buffer.concat([BYTES, Buffer.from('more')])));
  await files.remove(SECOND);
  t.deepEqual(readdirSync(warc), [FIRST, OPEN]);
});

test('an object with no checksum is read back, and one that differs keeps its file on disk', async (t) => {
  const { run, onDisk } = await folderWithFiles(t, 'other');
  const other = Buffer.from(BYTES);
  other[1_100_000] ^= 1;
  await minio.replace(`other/${FIRST}`, other);
  await minio.replace(`other/${SECOND}`, BYTES);
  t.regex((await run()).fault, /own-00000.warc.gz is not dropped.*differs/);
  t.deepEqual(onDisk(), [FIRST, OPEN]);
  t.true((await minio.object(`other/${FIRST}`)).equals(other));
});

test('credentials that may only write upload every file and drop none', async (t) => {
  const { run, onDisk, door } = await folderWithFiles(t, 'blind');
  const store = await startSite(t, {
    '*': async (request) => {
      await request.toArray();
      return request.method === 'PUT' ? '' : { status: 403, body: '<Code>AccessDenied</Code>' };
    },
  });
  const open = async (archive: string) => new S3Bucket(archive, { ...door.env, AWS_ENDPOINT_URL: store.origin });
  const { files, fault } = await run({ open });
  t.is(files, 0);
  t.regex(fault, /s3:GetObject/);
  t.is(onDisk().length, 3);
});

test('what a kill leaves between two steps is whole, and is finished at the next start', async (t) => {
  const { files, run, warc } = await folderWithFiles(t, 'killed');
  await run();
  writeFileSync(join(warc, FIRST), BYTES);
  writeFileSync(join(warc, SECOND), BYTES);
  rmSync(join(warc, `${SECOND}.dropped`));
  writeFileSync(join(warc, `${SECOND}.dropped.new`), '{"arch');
  await run();
  t.deepEqual(readdirSync(warc), [`${FIRST}.dropped`, `${SECOND}.dropped`, OPEN]);
  t.true((await files.read(SECOND, 0, BYTES.length)).equals(BYTES));
});

test('a new archive gets the dropped files too; a lost object or a damaged note is named', async (t) => {
  const { files, run, warc } = await folderWithFiles(t, 'old');
  await run();
  await run({ to: 'new', drops: false });
  await minio.replace(`old/${FIRST}`);
  t.true((await files.read(FIRST, 0, BYTES.length)).equals(BYTES));

  for (const left of [BYTES.subarray(0, 10), undefined]) {
    await minio.replace(`new/${FIRST}`, left);
    await t.throwsAsync(files.read(FIRST, 5, 10), { code: 'ARCHIVE_LACKS_FILE' });
  }
  const note = join(warc, `${SECOND}.dropped`);
  writeFileSync(note, readFileSync(note, 'utf8').replace('1200000', '1100000'));
  await t.throwsAsync(files.size(SECOND), { code: 'DROP_NOTE_DAMAGED' });
  t.like(await run({ to: 'new' }), { files: 0, fault: undefined });
});

test('a drain hands over the notes, with the bucket out of reach', async (t) => {
  const { files, run, door, openBucket } = await folderWithFiles(t, 'drained');
  await run();
  const warc = join(scratchDir(t), 'warc');
  const inherited = new ArchivedFiles(warc, openBucket);
  await inherited.append(FIRST, [BYTES.subarray(0, 100)]);
  const life = new Life(systemClock, (error) => t.fail(String(error)));
  t.teardown(() => life.end());
  function shard(disk: string, own: ArchivedFiles, heir?: FileTransfer) {
    const writer = new WarcWriter(own, { prefix: disk, info: {}, newUuid: () => '' });
    const buffer = new WriteBuffer(new MemoryStore(), writer, newMeta(2, disk), systemClock, () => {});
    const peer = () => ({ putFile: (part) => heir.receive(part) }) as never;
    return { buffer, transfer: new FileTransfer(buffer, own, life, peer, () => {}, own) };
  }
  const heir = shard('heir', inherited);
  const { transfer } = shard('own', files, heir.transfer);
  door.isOpen = false;
  transfer.nameHeir('heir');
  await until(() => transfer.filesWith);
  t.deepEqual(readdirSync(warc), [`${FIRST}.dropped`, `${SECOND}.dropped`, OPEN]);
  t.is(heir.buffer.meta.now.format, DROPPING_FORMAT);
  door.isOpen = true;
  t.true((await inherited.read(FIRST, 0, BYTES.length)).equals(BYTES));
});

test('a crawl whose files are dropped answers, recrawls and is repaired', async (t) => {
  const door = await minio.door(t);
  const page = (word: string) => `<title>${word}</title><p>${word} ${randomBytes(2000).toString('hex')}`;
  const routes = { '/': linksTo('/a', '/b'), '/a': page('otter'), '/b': page('heron') };
  const site = await startSite(t, routes);
  const dir = scratchDir(t);
  const folder = join(dir, 'shards/shard-1');
  const runWith = (env, ...args: string[]) => startShoal([...args, '--dir', dir], { ...door.env, ...env }).done;
  async function run(...args: string[]) {
    const { code, stdout, stderr } = await runWith({}, ...args);
    t.is(code, 0, `${args.join(' ')}: ${stdout}${stderr}`);
    return stdout;
  }
  const formatOfStore = async () => {
    const { meta, close } = await openFolder(folder, 'read');
    return close().then(() => meta.format);
  };
  await run('crawl', site.url(), '--archive', `s3://${BUCKET}/crawl`, '--drop-uploaded', '--warc-size', '1kB');
  routes['/b'] = page('kingfisher');
  await run('recrawl', '--all');
  t.deepEqual(
    readdirSync(join(folder, 'warc'))
      .filter((name) => !name.endsWith('.dropped'))
      .slice(1),
    [],
  );
  t.is(await formatOfStore(), DROPPING_FORMAT);

  t.is(await run('cat', site.url('/a')), routes['/a']);
  t.regex(await run('search', 'otter'), /\/a\b/);
  t.regex(await run('changes', '--diff'), /heron.*kingfisher/s);
  await run('export', '--out', join(scratchDir(t), 'site.wacz'));
  const keyless = await runWith({ AWS_ACCESS_KEY_ID: '' }, 'cat', site.url('/a'));
  t.is(keyless.code, 2);
  t.regex(keyless.stderr, /only in the archive.*no credentials/);

  rmSync(join(folder, 'store'), { recursive: true });
  door.isOpen = false;
  const cutOff = await runWith({}, 'verify', '--repair');
  t.is(cutOff.code, 3);
  t.regex(cutOff.stderr, /only in the archive.*cannot be reached/);
  t.false(existsSync(join(folder, 'store')));
  door.isOpen = true;

  const [name] = readdirSync(join(folder, 'warc')).map((note) => note.replace('.dropped', ''));
  const object = await minio.object(`crawl/${name}`);
  await minio.replace(`crawl/${name}`, object.fill(0, 30, 60));
  const { ok, repairs } = JSON.parse(await run('verify', '--repair', '--json'));
  t.like({ ok, ...repairs }, { ok: true, storesRebuilt: 1, lostPages: 0 });
  t.true(repairs.bytesSetAside > 0 && existsSync(join(folder, 'warc', name)));
  t.is(await run('cat', site.url('/a')), routes['/a']);
  t.is(await formatOfStore(), DROPPING_FORMAT);
});

ava('--drop-uploaded is refused without an archive', async (t) => {
  const site = await startSite(t, {});
  const { code, stderr } = await shoal('crawl', site.url(), '--dir', scratchDir(t), '--drop-uploaded');
  t.is(code, 2);
  t.regex(stderr, /Give --archive/);
  t.deepEqual(site.asked, []);
});
