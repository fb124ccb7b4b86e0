import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import ava from 'ava';
import { ArchivedFiles } from '../../../shards/archive/archived-files.js';
import { Archiver } from '../../../shards/archive/archiver.js';
import { S3Bucket } from '../../../src/net/s3/bucket.js';
import { systemClock } from '../../../src/ports/clock.js';
import { BUCKET, KEYS, MINIO, startMinio } from '../../support/minio.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const test = MINIO ? ava : ava.skip;
let minio: Awaited<ReturnType<typeof startMinio>>;
if (MINIO) {
  ava.before(async () => {
    minio = await startMinio();
  });
  ava.after.always(() => minio?.stop());
} else console.error('The tests of --archive are skipped, since there is no minio. scripts/minio installs it.');

async function assertArchived(t, dir: string, prefix: string) {
  const folder = join(dir, 'shards/shard-1/warc');
  const names = readdirSync(folder);
  t.not(names.length, 0);
  for (const name of names) t.deepEqual(await minio.object(`${prefix}/${name}`), readFileSync(join(folder, name)));
}

test('a file goes up at a stop, and again whole once it has grown; the keys are kept nowhere', async (t) => {
  const { env } = await minio.door(t);
  const site = await startSite(t, { '/': linksTo('/a'), '/a': 'a' });
  const dir = scratchDir(t);
  const prefix = 'a b+é/(1)%';
  const args = ['crawl', site.url(), '--dir', dir, '--archive', `s3://${BUCKET}/${prefix}`];
  const first = await startShoal([...args, '--max-pages', '1'], env).done;
  t.is(first.code, 0, first.stdout + first.stderr);
  await assertArchived(t, dir, prefix);
  const second = await startShoal(['crawl', '--dir', dir, '--max-pages', 'none'], env).done;
  t.regex(second.stdout, /2 URLs fetched.*Every WARC file is in/s);
  await assertArchived(t, dir, prefix);

  const kept = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  const all = [...kept, first.stdout, first.stderr, (await shoal('config', '--dir', dir)).stdout].join();
  for (const key of Object.values(KEYS)) t.false(all.includes(key));
});

test('an outage and a kill -9 lose no upload', async (t) => {
  const door = await minio.door(t);
  door.isOpen = false;
  const routes = { '/': linksTo('/a'), '/a': () => undefined };
  const site = await startSite(t, routes);
  const dir = scratchDir(t);
  const killed = startShoal(['crawl', site.url(), '--dir', dir, '--archive', `s3://${BUCKET}/outage`], door.env);
  t.teardown(() => void killed.child.kill('SIGKILL'));
  await until(() => site.paths().includes('/a'));
  await until(async () => (await shoalJson('status', '--dir', dir))[0].uploads?.fault?.includes('cannot be reached'));
  killed.child.kill('SIGKILL');
  await killed.done;

  routes['/a'] = () => 'a';
  const pending = await startShoal(['crawl', '--dir', dir], door.env).done;
  t.is(pending.code, 3);
  t.regex(pending.stdout, /Finished.*Still to be uploaded: 1 WARC file/s);
  t.like((await shoalJson('status', '--dir', dir))[0], { state: 'finished', uploads: { files: 1 } });

  door.isOpen = true;
  const done = await startShoal(['crawl', '--dir', dir, '--json'], door.env).done;
  t.is(done.code, 0);
  t.deepEqual(JSON.parse(done.stdout).uploads, { files: 0, bytes: 0 });
  await assertArchived(t, dir, 'outage');
});

test('a wrong bucket or key is named before anything is fetched', async (t) => {
  const { env } = await minio.door(t);
  const sizeIn = (bucket, changes) => new S3Bucket(`s3://${bucket}`, { ...env, ...changes }).size('a.warc.gz');
  await t.throwsAsync(sizeIn(BUCKET, { AWS_ACCESS_KEY_ID: 'other' }), { message: /Check AWS_ACCESS_KEY_ID/ });
  await t.throwsAsync(sizeIn(BUCKET, { AWS_SECRET_ACCESS_KEY: 'other' }), { message: /secret key is wrong/ });
  const site = await startSite(t, {});
  const ran = await startShoal(['crawl', site.url(), '--dir', scratchDir(t), '--archive', 's3://absent'], env).done;
  t.is(ran.code, 2);
  t.regex(ran.stderr, /bucket does not exist/);
  t.deepEqual(site.asked, []);
});

test('closed and inherited files go up at once, and the open one, to its mark, when the crawl ends', async (t) => {
  const { env } = await minio.door(t);
  const folder = scratchDir(t);
  const files = new ArchivedFiles(join(folder, 'warc'));
  const [closed, open, inherited, begun] = ['own-00000', 'own-00001', 'x-00000', 'y-00000'].map((n) => `${n}.warc.gz`);
  const bytes = randomBytes(2_500_000);
  const small = bytes.subarray(0, 100);
  await files.append(closed, [bytes]);
  for (const name of [open, inherited, begun]) await files.append(name, [small]);
  const archive = `s3://${BUCKET}/shard`;
  const bucket = new S3Bucket(archive, env);
  await bucket.put(begun, 200, async function* () {
    yield bytes.subarray(0, 200);
  });

  let hasEnded = false;
  const clock = { ...systemClock, after: (waitMs, action) => systemClock.after(waitMs / 50, action) };
  const archiver = new Archiver({ folder, files, openBucket: async () => bucket }, clock, {
    disk: 'own',
    archive: () => archive,
    dropsFiles: () => false,
    hasEnded: () => hasEnded,
    mark: async () => ({ serial: 1, length: 60 }),
  });
  t.teardown(() => archiver.stop());
  archiver.start();
  await until(() => archiver.uploads?.files === 1);
  t.true((await minio.object(`shard/${closed}`))?.equals(bytes));
  t.is(await bucket.size(open), undefined);
  t.is(await bucket.size(begun), 200, 'part of a file does not replace the whole');

  await files.append(inherited, [small]);
  hasEnded = true;
  await until(async () => (await bucket.size(inherited)) === 200 && (await bucket.size(open)));
  t.deepEqual(await minio.object(`shard/${open}`), small.subarray(0, 60));
});

test('a bucket with Object Lock takes a file, and has its checksum', async (t) => {
  const headersOf = await minio.lockedBucket('locked');
  const bytes = randomBytes(100_000);
  const bucket = new S3Bucket('s3://locked', (await minio.door(t)).env);
  await bucket.put('a.warc.gz', bytes.length, () => Readable.from([bytes]));
  t.like(Object.fromEntries(await headersOf('a.warc.gz')), {
    'x-amz-object-lock-mode': 'GOVERNANCE',
    'x-amz-checksum-sha256': createHash('sha256').update(bytes).digest('base64'),
  });
});

test('a store that knows no checksum header still gets the file', async (t) => {
  const kept: string[] = [];
  const store = await startSite(t, {
    '/old/a.warc.gz': async (request) => {
      const body = await text(request);
      if (request.headers['x-amz-checksum-sha256']) return { status: 501, body: '<Code>NotImplemented</Code>' };
      kept.push(body);
      return '';
    },
  });
  const env = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret', AWS_ENDPOINT_URL: store.origin };
  await new S3Bucket('s3://old', env).put('a.warc.gz', 4, () => Readable.from([Buffer.from('warc')]));
  t.deepEqual(kept, ['warc']);
});
