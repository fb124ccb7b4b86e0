import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import test from 'ava';
import { Directory } from '../../../cluster/directory/directory.js';
import { isAlive } from '../../../cluster/directory/identity.js';
import { endProcess, type Processes, readProcesses } from '../../../cluster/run/launcher/processes.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const copy = (from: string, to: string) => execFileSync('cp', ['-a', from, to]);
const pathsIn = (at: string) => ({ dir: `${at}/dir`, twin: `${at}/twin`, link: `${at}/link`, moved: `${at}/moved` });
const run = async (dir: string, ...words: string[]) => (await shoalJson(...words, '--dir', dir))[0];

test('a copy of a running crawl is a stopped one, and the original runs by any name', async (t) => {
  const { dir, twin, link, moved } = pathsIn(scratchDir(t));
  let release = (): void => {};
  const released = new Promise<string>((resolve) => {
    release = () => resolve('leaf');
  });
  const site = await startSite(t, { '/': linksTo('/a'), '/a': () => released });
  const crawl = startShoal(['crawl', site.url(), '--dir', dir]);
  t.teardown(() => crawl.child.kill('SIGKILL'));
  await until(() => site.paths().includes('/a'));
  await until(async () => (await shoalJson('pages', '--dir', dir)).length === 2);
  copy(dir, twin);
  symlinkSync(dir, link);

  t.like(await run(twin, 'status'), { state: 'stopped', seeds: 1 });
  await run(twin, 'add', site.url('/b'));
  await run(twin, 'pause');
  for (const name of [link, relative('.', dir)]) t.like(await run(name, 'status'), { state: 'running', seeds: 1 });

  crawl.child.kill('SIGSTOP');
  renameSync(dir, moved);
  t.is((await Directory.open(moved)).readEndpoint()?.pid, crawl.child.pid);
  release();
  crawl.child.kill('SIGCONT');
  t.like(await crawl.done, { code: 3 });
  t.false(existsSync(dir), 'nothing is written where it was');
  t.like(await run(moved, 'crawl'), { fetched: 2 });
  t.like(await shoal('verify', '--dir', moved), { code: 0 });
});

test('a copy of a running cluster never reaches the original, which follows a move', async (t) => {
  const { dir, twin, moved } = pathsIn(scratchDir(t));
  t.teardown(async () => void (await Promise.all([dir, twin, moved].map((d) => shoal('cluster', 'down', '--dir', d)))));
  await run(dir, 'cluster', 'up', '--detach', '--shards', '1');
  const original = readProcesses(await Directory.open(dir)) as Processes;
  const { address } = (await run(dir, 'status')).shards[0];
  copy(dir, twin);

  t.deepEqual(await run(twin, 'cluster', 'down'), { wasUp: false });
  t.like(await shoal('cluster', 'add', '--dir', twin), { code: 2 });
  await run(twin, 'pause');
  t.not((await run(dir, 'status')).state, 'paused');
  // A shard that cannot start leaves the catalog with nothing but the address that came with the copy.
  rmSync(join(twin, 'shards/shard-1'), { recursive: true });
  writeFileSync(join(twin, 'shards/shard-1'), '');
  const up = startShoal(['cluster', 'up', '--dir', twin]);
  const copied = await Directory.open(twin);
  await until(() => copied.readEndpoint());
  t.not((await run(twin, 'status')).shards[0].address, address);
  t.like(await shoal('pages', '--dir', twin), { code: 3 });
  t.deepEqual(await run(twin, 'cluster', 'down'), { wasUp: true });
  await up.done;
  t.true([original.supervisor, ...Object.values(original.nodes)].every(isAlive));

  if (process.platform !== 'linux') return;
  renameSync(dir, moved);
  await until(() => !Object.values(original.nodes).some(isAlive));
  const site = await startSite(t, { '/': 'leaf' });
  await run(moved, 'add', site.url());
  t.like(await run(moved, 'wait'), { fetched: 1 });
  t.deepEqual(await run(moved, 'cluster', 'down'), { wasUp: true });
  t.false(existsSync(dir) || isAlive(original.supervisor));
});

test('a running cluster whose run-time files are lost is still found, steered and stopped', async (t) => {
  const { dir, moved } = pathsIn(scratchDir(t));
  await run(dir, 'cluster', 'up', '--detach', '--shards', '1');
  const directory = await Directory.open(dir);
  const { supervisor } = readProcesses(directory) as Processes;
  t.teardown(() => endProcess(supervisor, 60_000));
  rmSync(join(dir, 'shoal.lock'), { recursive: true });
  t.regex((await shoal('crawl', '--dir', dir)).stderr, /is running in/);

  renameSync(join(dir, 'cluster'), moved);
  rmSync(moved, { recursive: true, maxRetries: 3 });
  writeFileSync(join(dir, 'token'), '\0');
  rmSync(join(dir, 'endpoint.json'));
  await until(() => directory.readEndpoint() && readProcesses(directory));
  t.is(statSync(join(dir, 'token')).mode & 0o077, 0);
  const site = await startSite(t, { '/': 'leaf' });
  await run(dir, 'add', site.url());
  t.like(await run(dir, 'wait'), { fetched: 1 });
  t.deepEqual(await run(dir, 'cluster', 'down'), { wasUp: true });
  t.false(isAlive(supervisor));
});

test('an endpoint is believed only of its own process, also as an older shoal wrote it', async (t) => {
  const { directory, release } = await Directory.lock(scratchDir(t), { create: true });
  const endpoint = { catalog: '127.0.0.1:1', pid: process.pid, kind: 'cluster' } as const;
  const path = join(directory.path, 'endpoint.json');
  directory.writeEndpoint(endpoint);
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), started: 'at another time' }));
  t.is(directory.readEndpoint(), undefined);
  writeFileSync(path, JSON.stringify(endpoint));
  t.deepEqual(directory.readEndpoint(), endpoint);
  await release();
  if (process.platform === 'linux') t.is(directory.readEndpoint(), undefined);
});

for (const content of ['', '\0\u00ff {"ca', '{"catalog":"x","pid":0,"supervisor":{"pid":1},"nodes":{"a":null}}\n\0 ']) {
  test(`run-time files that hold ${JSON.stringify(content)} block nothing`, async (t) => {
    const dir = scratchDir(t);
    const site = await startSite(t, { '/': 'leaf' });
    await run(dir, 'crawl', site.url());
    mkdirSync(join(dir, 'cluster'));
    for (const name of readdirSync(join(dir, 'shoal.lock'))) writeFileSync(join(dir, 'shoal.lock', name), content);
    writeFileSync(join(dir, 'token'), content);
    for (const name of ['endpoint.json', 'cluster/processes.json'])
      writeFileSync(join(dir, name), content.split('\n')[0]!);
    t.like(await run(dir, 'status'), { fetched: 1 });
    t.deepEqual(await run(dir, 'cluster', 'down'), { wasUp: false });
    t.like(await run(dir, 'crawl'), { fetched: 1 });
  });
}
