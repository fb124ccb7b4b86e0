// Whatever is done to a cluster, it is polite and ends as the embedded crawl does. A web without an end is sealed only
// after the last event, so that each comes in mid-crawl however slow the machine is.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { type GeneratedWeb, startGeneratedWeb } from '../../support/generated-web.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson, startShoal } from '../../support/shoal.js';
import {
  clusterTest,
  DELAY_MS,
  embeddedResult,
  goesOn,
  HOSTS,
  IS_FULL,
  LONG_LEASE,
  resultOf,
  settingsFor,
  startCluster,
} from './rig.js';

const ENDLESS = Number.POSITIVE_INFINITY;
const OUTCOMES = ['DNS_FAILED', 'FETCHED', 'HTTP_ERROR', 'REDIRECTED', 'ROBOTS_DISALLOWED'];

type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Gives what was asked for twice. */
async function endsAsEmbedded(
  t: ExecutionContext,
  web: GeneratedWeb,
  cluster: Cluster,
  dir: string,
): Promise<string[]> {
  const [status] = await cluster.run('wait');
  t.is(status.state, 'finished');
  t.deepEqual(Object.keys(status.byOutcome).sort(), OUTCOMES);
  t.deepEqual(web.log.rudeness(DELAY_MS), []);
  const repeats = web.log.repeats();
  const result = await resultOf(dir);
  t.log(`${Object.keys(result).length} URLs, ${web.log.requests.length} requests, ${repeats.length} repeated`);
  t.is(status.fetched, Object.values(result).filter((line) => line.startsWith('FETCHED')).length);

  await cluster.down();
  t.deepEqual(await resultOf(dir), result);
  t.like(await shoalJson('verify', '--dir', dir), [{ ok: true }]);
  t.deepEqual(result, await embeddedResult(t, web));
  return repeats;
}

for (const shards of IS_FULL ? [1, 3, 5] : []) {
  clusterTest(`a cluster of ${shards} fetches nothing twice`, async (t) => {
    const web = await startGeneratedWeb(t, { seed: 1, hosts: HOSTS, pages: 5 });
    const dir = scratchDir(t);
    const cluster = await startCluster(t, dir, shards, LONG_LEASE);
    await cluster.run('add', web.seed, ...settingsFor(web));
    t.deepEqual(await endsAsEmbedded(t, web, cluster, dir), []);
  });
}

clusterTest('an embedded crawl goes on as a cluster that grows and shrinks, and fetches nothing twice', async (t) => {
  const web = await startGeneratedWeb(t, { seed: 2, hosts: HOSTS, pages: ENDLESS });
  const dir = scratchDir(t);
  const shards = IS_FULL ? 4 : 2;
  await shoalJson('crawl', web.seed, ...settingsFor(web), '--max-pages', String(HOSTS), '--dir', dir);
  const cluster = await startCluster(t, dir, shards, LONG_LEASE);
  await cluster.run('add', '--max-pages', 'none');
  await cluster.settles(shards);
  await goesOn(t, web, 'cluster up');

  const before = await cluster.map();
  await cluster.run('cluster', 'add');
  await cluster.settles(shards + 1);
  const moved = (await cluster.map()).ranges.filter(({ holder }, range) => holder !== before.ranges[range]?.holder);
  t.true(moved.length > 0 && moved.length <= before.ranges.length / shards);
  await goesOn(t, web, `a new shard took ${moved.length} ranges`);

  await cluster.run('cluster', 'drain', 'shard-1');
  await cluster.settles(shards);
  await goesOn(t, web, 'a shard drained');

  web.seal();
  t.deepEqual(await endsAsEmbedded(t, web, cluster, dir), []);
});

clusterTest('a cluster loses nothing to kills, a freeze, a lost disk or a restart of NATS', async (t) => {
  const web = await startGeneratedWeb(t, { seed: 3, hosts: HOSTS, pages: ENDLESS });
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 3, IS_FULL ? '5s' : '3s');
  await cluster.run('add', web.seed, ...settingsFor(web));
  await goesOn(t, web, 'cluster up');

  await cluster.restartsAfter('shard-1');
  await cluster.settles(3);
  await goesOn(t, web, 'a shard killed');

  cluster.signal('shard-2', 'SIGSTOP');
  await cluster.reaches(({ shards }) => shards.some(({ id, state }) => id === 'shard-2' && state === 'silent'));
  const [partial, status] = await Promise.all([shoal('pages', '--dir', dir), shoal('status', '--dir', dir)]);
  t.is(partial.code, 3);
  t.regex(partial.stdout, /^FETCHED/m);
  t.regex(partial.stderr, /Shard shard-2 is missing from this answer/);
  t.regex(status.stderr, /Shard shard-2 is silent/);
  cluster.signal('shard-2', 'SIGCONT');
  await goesOn(t, web, 'a shard frozen and thawed');

  // Deleting file by file would race with the shard's writes.
  await cluster.restartsAfter('shard-3', () => renameSync(join(dir, 'shards', 'shard-3'), join(scratchDir(t), 'gone')));
  await cluster.settles(3);
  await goesOn(t, web, "a shard's directory deleted");

  const waiting = startShoal(['wait', '--dir', dir]);
  t.teardown(() => void waiting.child.kill());
  await cluster.restartsAfter('catalog');
  await cluster.settles(3);
  await goesOn(t, web, 'the catalog killed');

  await cluster.restartsAfter('nats');
  // The catalog takes a change only once it has NATS again.
  await cluster.run('pause');
  await cluster.run('resume');
  await goesOn(t, web, 'nats-server restarted');

  web.seal();
  t.like(await waiting.done, { code: 0 });
  await endsAsEmbedded(t, web, cluster, dir);
});
