import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { openClient } from '../../../../cluster/client/open.js';
import { Directory } from '../../../../cluster/directory/directory.js';
import { identify, isAlive } from '../../../../cluster/directory/identity.js';
import { restartWaitMs } from '../../../../cluster/run/launcher/child.js';
import { endProcess, type Processes, readProcesses } from '../../../../cluster/run/launcher/processes.js';
import { Roster } from '../../../../cluster/run/launcher/roster.js';
import { scratchDir } from '../../../support/scratch.js';
import { outcomes, shoal, shoalJson, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';

test.serial('a crawl goes from one process to a cluster, through crashes, and back', async (t) => {
  const dir = scratchDir(t);
  t.teardown(async () => void (await shoal('cluster', 'down', '--dir', dir)));
  const run = async (...words: string[]) => (await shoalJson(...words, '--dir', dir))[0];
  const site = await startSite(t, { '/': linksTo('/a'), '/a': linksTo('/b'), '/b': linksTo('/c'), '/c': 'leaf' });
  await run('crawl', site.url(), '--max-depth', '0');

  const up = await run('cluster', 'up', '--detach', '--shards', '1', '--lease', '2s');
  t.deepEqual(up.shards, ['shard-1']);
  const directory = await Directory.open(dir);
  const processes = () => readProcesses(directory) as Processes;
  t.is(statSync(join(dir, 'token')).mode & 0o777, 0o600);
  for (const { pid } of existsSync('/proc/self') ? Object.values(processes().nodes) : []) {
    t.false(readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(directory.token()));
  }
  const again = await shoal('cluster', 'up', '--detach', '--dir', dir);
  t.is(again.code, 2);
  t.regex(again.stderr, /^shoal: (?!shoal:)/);

  t.is(up.link, `${up.api}/#token=${directory.token()}`);
  await until(() => Object.keys(processes().http ?? {}).length === 4);
  const ownMetrics = {
    catalog: 'shoal_crawl_shards{state="up"}',
    prober: 'shoal_prober_answers_total{network="down"} 0',
    serve: 'shoal_http_request_duration_seconds_count{route="GET /healthz",status="200"}',
    'shard-1': 'shoal_shard_urls{outcome="FETCHED"} 1',
  };
  for (const { targets, labels } of JSON.parse(readFileSync(join(dir, 'cluster', 'prometheus.json'), 'utf8'))) {
    await until(async () => (await fetch(`http://${targets[0]}/healthz`)).ok);
    const metrics = await (await fetch(`http://${targets[0]}/metrics`)).text();
    t.true(metrics.includes(ownMetrics[labels.node]), metrics);
  }

  const client = await openClient({ dir });
  t.teardown(() => client.close());
  const status = () => client.status().catch(() => undefined);
  const crashed = processes().nodes;
  t.deepEqual(Object.keys(crashed), ['nats', 'catalog', 'prober', 'serve', 'shard-1']);
  for (const { pid } of Object.values(crashed)) process.kill(pid, 'SIGKILL');
  await until(async () => ![undefined, crashed['shard-1']?.pid].includes((await status())?.shards[0]?.pid));
  t.is((await status())?.shards[0]?.pid, processes().nodes['shard-1']?.pid);

  t.deepEqual(await run('cluster', 'add'), { id: 'shard-2' });
  t.deepEqual(await run('cluster', 'drain', 'shard-1'), { id: 'shard-1', state: 'drained' });
  await until(() => !new Roster(directory).ids().includes('shard-1'));
  await run('add', '--max-depth', '1');
  await until(async () => (await status())?.fetched === 2 && (await status())?.state === 'finished');

  const { supervisor, nodes } = processes();
  process.kill(nodes['shard-2']?.pid as number, 'SIGSTOP');
  process.kill(supervisor.pid, 'SIGKILL');
  await until(() => Object.entries(nodes).every(([name, node]) => name === 'shard-2' || !isAlive(node)));
  t.deepEqual(await run('cluster', 'down'), { wasUp: true });
  t.false(Object.values(nodes).some(isAlive), 'even a frozen orphan is ended');

  t.like(await shoal('cat', site.url(), '--dir', dir), { code: 0, stdout: linksTo('/a') });
  t.like(await run('crawl', '--max-depth', '2'), { fetched: 3 });
  t.deepEqual(
    site.paths().filter((path) => !path.endsWith('.xml')),
    ['/', '/a', '/b'],
  );

  await run('cluster', 'forget', 'shard-2');
  t.deepEqual((await run('cluster', 'up', '--detach', '--shards', '1', '--lease', '1s')).shards, ['shard-3']);
  await run('wait');
  const last = processes();
  await run('cluster', 'down');
  t.false([last.supervisor, ...Object.values(last.nodes)].some(isAlive));
  t.like(await outcomes(dir, site.origin), { '/': 'FETCHED', '/a': 'FETCHED', '/b': 'FETCHED' });
});

test('the wait before a restart doubles up to 30 seconds, and starts over after a steady run', (t) => {
  t.deepEqual([restartWaitMs(0, 5), restartWaitMs(200, 5), restartWaitMs(25_600, 5)], [200, 400, 30_000]);
  t.is(restartWaitMs(30_000, 60_000), 200);
});

test('a pid that another process has now is left alone', async (t) => {
  await endProcess({ pid: process.pid, started: 'at another time' }, 0);
  t.true(isAlive(identify(process.pid)));
});
