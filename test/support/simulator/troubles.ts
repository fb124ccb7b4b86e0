// What can befall a cluster. Each trouble passes, or is put right as an operator would, so the crawl must still finish.
import { codeOf } from '../../../src/base/errors.js';
import { LEASE_MS } from '../../../src/rpc/membership.js';
import type { Cluster, Machine } from './cluster.js';
import { Disk } from './disk.js';
import type { Process } from './world.js';

type Trouble = (cluster: Cluster, victim: Machine) => void;

const MAX_SHARDS = 6;
const SLOW_DELAY_MS = 1500;

/** Half of the outages last longer than a lease. */
const outageMs = ({ world }: Cluster): number =>
  world.chance(0.5) ? world.between(1, 1500) : world.between(LEASE_MS, 3 * LEASE_MS);

const catalogOf = ({ catalogs }: Cluster): Process | undefined =>
  catalogs.findLast(({ process }) => process.alive)?.process;

function crash(cluster: Cluster, victim: Machine): void {
  cluster.kill(victim.process);
  cluster.later(outageMs(cluster), () => cluster.startShard(victim));
}

function freeze(cluster: Cluster, process: Process | undefined): void {
  if (!process || process.frozen) return;
  const forMs = outageMs(cluster);
  process.frozenUntilMs = cluster.world.nowMs + forMs;
  cluster.later(forMs, () => cluster.world.log(`${process.name} thaws`));
  // A frozen process cannot close its sockets, so no lease can bound a request that the server keeps open.
  if (forMs >= LEASE_MS) cluster.world.after(LEASE_MS / 2, () => cluster.servers.hangUpOn(process));
}

function cut(cluster: Cluster, forMs: number, isCut: (from: string, to: string) => boolean): void {
  cluster.network.cut(forMs, isCut);
  cluster.later(forMs, () => cluster.world.log('a partition heals'));
}

/** Every process dies at once. Until then each disk is watched for a moment at which it has something to lose. */
function powerCut(cluster: Cluster): void {
  const { world, machines, catalogs } = cluster;
  let isCut = false;
  const cutNow = (): void => {
    if (isCut) return;
    isCut = true;
    world.log('the power fails');
    for (const { process } of [...machines, ...catalogs]) cluster.kill(process);
    for (const { disk } of machines) void disk.losePower(world);
    const forMs = outageMs(cluster);
    for (const machine of machines) cluster.later(forMs + world.between(0, 500), () => cluster.startShard(machine));
    cluster.later(forMs + world.between(0, 500), () => cluster.keepCatalog());
  };
  for (const { id, disk } of machines) {
    // A file that another shard sends is rare beside the shard's own.
    disk.onUnsynced = (name) => world.chance(name.startsWith(id) ? 0.1 : 0.8) && cluster.later(0, cutNow);
  }
  cluster.later(world.between(0, 5000), cutNow);
}

const forget: Trouble = (cluster, { id }) => cluster.order((catalog) => catalog.forget({ id }));

export const TROUBLES = {
  add: (cluster) => cluster.machines.length < MAX_SHARDS && cluster.addShard(),
  drain: (cluster, { id }) => cluster.order((catalog) => catalog.drain({ id })),
  crash,
  restart(cluster, victim) {
    const { process, node } = victim;
    if (!process?.alive || process.frozen || !node) return;
    victim.node = undefined;
    void node
      .stop()
      .catch((error) => codeOf(error) === 'DISK_FULL' || Promise.reject(error))
      .then(() => crash(cluster, victim));
  },
  freeze: (cluster, victim) => freeze(cluster, victim.process),
  powerCut,
  fullDisk(cluster, { disk }) {
    disk.full = cluster.world.random.pick(['seen', 'sudden', 'filesOnly'] as const);
    cluster.later(outageMs(cluster), () => {
      disk.full = undefined;
    });
  },
  wipe(cluster, victim) {
    crash(cluster, victim);
    victim.disk.wasLost = true;
    victim.disk = new Disk();
  },
  /** The machine is gone for good, and another takes its place. */
  destroy(cluster, victim) {
    cluster.kill(victim.process);
    victim.disk.wasLost = true;
    victim.isGone = true;
    cluster.addShard();
  },
  /** A new machine under the id of one that was drained or destroyed. */
  reuseId(cluster) {
    const machine = cluster.machines.find(({ isGone }) => isGone);
    if (!machine) return;
    Object.assign(machine, { disk: new Disk(), isGone: false });
    cluster.startShard(machine);
  },
  /** The shard is given up by mistake. It runs on, and comes back. */
  forget,
  isolateAndForget(cluster, victim) {
    cut(cluster, 3 * LEASE_MS, (from, to) => from === victim.id || to === victim.id);
    forget(cluster, victim);
  },
  isolate: (cluster, { id }) => cut(cluster, outageMs(cluster), (from, to) => from === id || to === id),
  /** In one direction only. */
  cutLink(cluster, { id }) {
    const other = cluster.world.random.pick(['catalog', ...cluster.machines.map((machine) => machine.id)]);
    const [source, target] = cluster.world.random.shuffled([id, other]);
    cut(cluster, outageMs(cluster), (from, to) => from === source && to === target);
  },
  noise(cluster) {
    cluster.network.noise = cluster.world.between(2, 20) / 100;
    cluster.later(2 * LEASE_MS, () => {
      cluster.network.noise = 0;
    });
  },
  pause(cluster) {
    const resume = () => cluster.later(outageMs(cluster), () => cluster.order((catalog) => catalog.resume({})));
    cluster.order((catalog) => catalog.pause({}), resume);
  },
  /** A setting that changes no outcome, but has every record judged again and every link offered again. */
  replan(cluster) {
    const givenJson = JSON.stringify({ exclude: [`/nothing-${cluster.world.nowMs}`] });
    cluster.order((catalog) => catalog.configure({ givenJson, retryUnreachable: false }));
  },
  /** A longer --delay binds once every lease that was granted without it is over. */
  slowDown(cluster) {
    const { servers } = cluster;
    const givenJson = JSON.stringify({ delay: SLOW_DELAY_MS });
    const bind = (): void => {
      servers.delayMs = SLOW_DELAY_MS;
    };
    // The first settings must not come after these.
    if (!cluster.state?.seeds.count) return;
    cluster.order(
      (catalog) => catalog.configure({ givenJson, retryUnreachable: false }),
      () => cluster.world.after(LEASE_MS, bind),
    );
  },
  crashCatalog(cluster) {
    cluster.kill(catalogOf(cluster));
    cluster.later(outageMs(cluster), () => cluster.keepCatalog());
  },
  freezeCatalog: (cluster) => freeze(cluster, catalogOf(cluster)),
  secondCatalog: (cluster) => cluster.startCatalog(),
} satisfies Record<string, Trouble>;

export type TroubleName = keyof typeof TROUBLES;
export const PLAIN_MOVES: readonly TroubleName[] = ['add', 'drain'];
