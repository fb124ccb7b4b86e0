// The real catalog and shards on simulated ports, under a supervisor that starts again whatever dies.
import { CatalogNode } from '../../../cluster/catalog/catalog.js';
import { DurableState } from '../../../cluster/catalog/durable-state.js';
import { type CatalogState, newState } from '../../../cluster/catalog/state.js';
import type { Catalog } from '../../../proto/generated/shoal/v1/catalog.js';
import type { ShardPorts } from '../../../shards/ports.js';
import { ShardNode } from '../../../shards/shard.js';
import { codeOf } from '../../../src/base/errors.js';
import { HEARTBEAT_MS, LEASE_MS } from '../../../src/rpc/membership.js';
import { SUFFIX_LIST_VERSION } from '../../../src/web/url/site.js';
import { checkSoundness } from './audit.js';
import { CatalogDisk, Disk } from './disk.js';
import { Network } from './network.js';
import type { Servers } from './servers.js';
import { Process, type World } from './world.js';

export type Machine = { readonly id: string; disk: Disk; process?: Process; node?: ShardNode; isGone?: boolean };
type Tuning = Readonly<{ diskMs: number; lostAfterMs: number }>;

const ORDER_RETRY_MS = 500;
const RESTART_MS = 1000;

export class Cluster {
  readonly network: Network;
  readonly machines: Machine[] = [];
  readonly catalogs: { process: Process; node?: CatalogNode }[] = [];
  /** By the name that each has in the catalog. */
  readonly disks = new Map<string, Disk>();
  /** Orders and troubles that have yet to run their course. */
  pending = 0;
  readonly #catalogDisk = new CatalogDisk(({ state }, before) => this.#saved(state, before?.state));
  #uuids = 0;

  constructor(
    readonly world: World,
    readonly servers: Servers,
    private readonly tuning: Tuning,
  ) {
    this.network = new Network(world);
  }

  get state(): CatalogState | undefined {
    return this.#catalogDisk.saved?.state;
  }

  /** The run does not end before `action` has happened. */
  later(waitMs: number, action: () => void): void {
    this.pending++;
    this.world.after(waitMs, () => {
      this.pending--;
      action();
    });
  }

  /** Gives the order until a catalog has taken it or refused it, and then calls `next`. */
  order(give: (catalog: Catalog) => Promise<unknown>, next?: () => void): void {
    let isDone = false;
    const done = (): void => {
      if (!isDone) next?.();
      isDone = true;
    };
    const attempt = (): void => {
      if (isDone) return;
      const { process, node } = this.catalogs.findLast(({ process }) => process.alive) ?? {};
      if (node && !process?.frozen) give(node.service).then(done, (error) => codeOf(error) === 'BAD_SHARD' && done());
      this.later(ORDER_RETRY_MS, attempt);
    };
    attempt();
  }

  addShard(): void {
    const machine = { id: `shard-${this.machines.length + 1}`, disk: new Disk() };
    this.machines.push(machine);
    this.startShard(machine);
  }

  startShard(machine: Machine): void {
    if (machine.process?.alive || machine.isGone) return;
    const process = new Process(this.world, machine.id);
    machine.process = process;
    machine.node = undefined;
    this.world.log(`${machine.id} starts`);
    const run = async (): Promise<void> => {
      await checkSoundness(this.world, machine.disk);
      const node = await ShardNode.open(this.#portsFor(machine, process));
      machine.node = node;
      this.disks.set(node.report().disk, machine.disk);
      this.network.listen(process, node.service);
      node.start(machine.id);
      await node.ended;
      await node.stop();
      machine.isGone = true;
      this.kill(process);
    };
    run().catch(async (error) => {
      const isFull = codeOf(error) === 'DISK_FULL' || codeOf(error) === 'ENOSPC';
      if (!isFull || !process.alive) return this.#failed(process, error);
      const { node } = machine;
      machine.node = undefined;
      await node?.stop().catch(() => {});
      this.kill(process);
      this.later(RESTART_MS, () => this.startShard(machine));
    });
  }

  startCatalog(): void {
    const { network, world } = this;
    const process = new Process(world, 'catalog');
    const entry: Cluster['catalogs'][number] = { process };
    const leader = { id: `catalog-${this.catalogs.push(entry)}`, address: 'catalog' };
    world.log(`${leader.id} starts`);
    const run = async (): Promise<void> => {
      const blank = newState('crawl', SUFFIX_LIST_VERSION, process.clock.nowMs());
      entry.node = await CatalogNode.open(await DurableState.open(this.#catalogDisk.storeFor(process), blank), {
        clock: process.clock,
        bus: network.catalogBus(process),
        peer: ({ address }) => network.peer(process, address),
        leaseMs: LEASE_MS,
        lostAfterMs: this.tuning.lostAfterMs,
        leader,
      });
      await entry.node.failed;
    };
    run().catch((error) => {
      if (codeOf(error) !== 'DEPOSED') return this.#failed(process, error);
      this.kill(process);
      this.later(ORDER_RETRY_MS, () => this.keepCatalog());
    });
  }

  keepCatalog(): void {
    if (!this.catalogs.some(({ process }) => process.alive)) this.startCatalog();
  }

  kill(process: Process | undefined): void {
    if (!process?.alive) return;
    this.world.log(`${process.name} is down`);
    process.diedAtMs = this.world.nowMs;
    this.servers.hangUpOn(process);
  }

  #portsFor({ id, disk }: Machine, process: Process): ShardPorts {
    const { network, servers } = this;
    return {
      id,
      clock: process.clock,
      ...disk.portsFor(process, this.tuning.diskMs, (writes) => servers.noteCommit(disk, writes)),
      bus: network.shardBus(process),
      heartbeatMs: HEARTBEAT_MS,
      keyFilterBits: 4,
      newFetcher: () => servers.fetcherFor(process, disk),
      peer: ({ address }) => network.peer(process, address),
      newUuid: () => `${(++this.#uuids).toString(16).padStart(8, '0')}-0000-4000-8000-000000000000`,
      gauges: () => ({ memoryBytes: 0, diskBytes: 0, freeBytes: disk.full === 'seen' ? 0 : undefined }),
    };
  }

  #failed(process: Process, error: unknown): void {
    if (process.alive) this.world.violate('NODE_FAILED', `${process.name}: ${(error as Error).stack}`);
  }

  #saved(state: CatalogState, before: CatalogState | undefined): void {
    for (const member of Object.values(state.members)) {
      const disk = this.disks.get(member.disk)!;
      if (member.state === 'forgotten' || member.state === 'lost') disk.wasLost = true;
      for (const name of member.inherited) this.disks.get(name)!.heirs.add(disk);
    }
    if (state.members === before?.members && state.ended === before.ended) return;
    const members = Object.entries(state.members).map(([id, member]) => `${id} ${member.state}`);
    this.world.log(
      `epoch ${state.epoch}, plan ${state.plan.version}: ${members.join(', ')}${state.ended ? '; ended' : ''}`,
    );
  }
}
