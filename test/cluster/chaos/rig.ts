// A cluster of real processes, driven through the command line. `CHAOS_FULL=1` runs these tests at their full size.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import test, { type ExecutionContext } from 'ava';
import { openClient } from '../../../cluster/client/open.js';
import { Directory } from '../../../cluster/directory/directory.js';
import { findNatsServer } from '../../../cluster/run/launcher/nats-server.js';
import { readProcesses } from '../../../cluster/run/launcher/processes.js';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { GeneratedWeb } from '../../support/generated-web.js';
import { scratchDir } from '../../support/scratch.js';
import { shoalJson, startShoal, until } from '../../support/shoal.js';

export const IS_FULL = process.env.CHAOS_FULL === '1';
export const HOSTS = IS_FULL ? 200 : 12;
export const DELAY_MS = IS_FULL ? 500 : 300;
/** A lease that lapses aborts requests, which are then repeated. This one outlasts any stall of a busy machine. */
export const LONG_LEASE = '2m';
// The time that one step may take. Setting it also holds off the runner's timeout, which a busy machine could reach.
const STUCK_MS = 600_000;

export const clusterTest = hasNatsServer() ? test.serial : test.serial.skip;

export const settingsFor = (web: GeneratedWeb, delayMs = DELAY_MS) => [
  ...web.flags,
  '--delay',
  `${delayMs}ms`,
  '--min-free',
  '1MB',
];

/** All that must not depend on the shards, by URL. */
export async function resultOf(dir: string): Promise<Record<string, string>> {
  const pages = await shoalJson('pages', '--dir', dir);
  return Object.fromEntries(
    pages.map(({ url, outcome, status, depth }) => [url, `${outcome} ${status} depth ${depth}`]),
  );
}

export async function embeddedResult(t: ExecutionContext, web: GeneratedWeb): Promise<Record<string, string>> {
  const dir = scratchDir(t);
  await shoalJson('crawl', web.seed, ...settingsFor(web, 0), '--dir', dir);
  return resultOf(dir);
}

/** Waits until every host has been asked again, and so every range is held under a lease. */
export async function goesOn(t: ExecutionContext, { log, hosts }: GeneratedWeb, after: string): Promise<void> {
  t.timeout(STUCK_MS);
  const from = log.requests.length;
  await until(() => new Set(log.requests.slice(from).map(({ host }) => host)).size === hosts.length);
  t.deepEqual(log.rudeness(DELAY_MS), [], after);
  t.log(`${after}: ${log.requests.length} requests, ${log.repeats().length} repeated`);
}

export async function startCluster(t: ExecutionContext, dir: string, shards: number, lease: string, ...more: string[]) {
  t.timeout(STUCK_MS);
  const flags = ['--shards', String(shards), '--lease', lease, '--heartbeat', '750ms', '--dir', dir, ...more];
  const supervisor = startShoal(['cluster', 'up', ...flags]);
  // A test that the runner kills has no teardown. This shell's input closes all the same.
  const guard = spawn('/bin/sh', ['-c', `read _; kill ${supervisor.child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  void supervisor.done.then(() => guard.kill());
  t.teardown(async () => {
    supervisor.child.kill();
    await supervisor.done;
  });
  await new Promise((resolve, reject) => {
    supervisor.child.stdout?.once('data', resolve);
    void supervisor.done.then(({ stderr }) => reject(new Error(`The cluster did not come up: ${stderr}`)));
  });
  const directory = await Directory.open(dir);
  const client = await openClient({ dir }, undefined, STUCK_MS);
  t.teardown(() => client.close());

  const pidOf = (name: string) => readProcesses(directory)?.nodes[name]?.pid;
  const run = (...words: string[]) => shoalJson(...words, '--dir', dir);
  async function reaches(holds: (status: Status) => boolean): Promise<void> {
    while (!holds(await client.status())) await sleep(250);
  }
  const signal = (name: string, which: NodeJS.Signals) => void process.kill(pidOf(name) ?? Number.NaN, which);
  return {
    run,
    reaches,
    signal,
    map: () => client.catalog.getMap({}),
    /** That many shards are up, in the processes that run now, and no range is moving. */
    settles: (count: number) =>
      reaches(
        ({ shards, movingRanges }) =>
          movingRanges === 0 &&
          shards.filter(({ id, state, pid }) => state === 'up' && pid === pidOf(id)).length === count,
      ),
    /** Waits for the supervisor to replace the process that `fault` brings down. */
    async restartsAfter(name: string, fault = () => signal(name, 'SIGKILL')): Promise<void> {
      const old = pidOf(name);
      fault();
      await until(() => ![old, undefined].includes(pidOf(name)));
    },
    async down(): Promise<void> {
      await run('cluster', 'down');
      await supervisor.done;
    },
  };
}

function hasNatsServer(): boolean {
  try {
    return findNatsServer() !== '';
  } catch (error) {
    console.error(`Skipping the cluster's chaos tests. ${(error as Error).message}`);
    return false;
  }
}
