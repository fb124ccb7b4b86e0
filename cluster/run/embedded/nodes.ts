// The catalog and all of a directory's shards in one process. They call each other directly; clients call over gRPC.
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import { type OpenShard, openShard, type ShardOptions } from '../../../shards/open-shard.js';
import { ShoalError } from '../../../src/base/errors.js';
import { systemClock } from '../../../src/ports/clock.js';
import type { ShardBus } from '../../../src/rpc/membership.js';
import { serve } from '../../../src/rpc/server.js';
import type { RpcServer, Services } from '../../../src/rpc/services.js';
import { CatalogNode } from '../../catalog/catalog.js';
import type { DurableState } from '../../catalog/durable-state.js';
import { workingIds } from '../../catalog/heartbeat-tracker.js';
import type { CatalogState } from '../../catalog/state.js';
import type { Directory } from '../../directory/directory.js';
import { SiblingTurns } from '../../directory/sibling-turns.js';
import { ChildProber } from '../prober/child-prober.js';
import { LocalBus } from './local-bus.js';

const FIRST_SHARD = 'shard-1';
// Quick enough for a progress line.
const HEARTBEAT_MS = 250;
// Nobody else can take a range, so a busy or sleeping laptop need not lose its open requests.
const LEASE_MS = 24 * 60 * 60 * 1000;

/** A cluster waits until there is room for a move. A command ends, as for any other want of space. */
function haltingOnFullDisk(bus: ShardBus): ShardBus {
  return {
    onNudge: (listener) => bus.onNudge(listener),
    async beat(heartbeat) {
      const { id, stall } = heartbeat;
      if (stall?.code !== 'DISK_FULL') return bus.beat(heartbeat);
      throw new ShoalError('DISK_FULL', 'halted', `Shard ${id} waits for ${stall.on}. ${stall.reason}`);
    },
  };
}

export class Nodes {
  readonly shards = new Map<string, OpenShard>();
  readonly peer = (shard: ShardPlace) => this.shard(shard).node.service;
  readonly #bus = new LocalBus();
  readonly #prober = new ChildProber();
  readonly #servers: RpcServer[] = [];
  #catalog?: CatalogNode;
  #stopped?: Promise<void>;

  constructor(
    private readonly directory: Directory,
    private readonly durable: DurableState,
  ) {}

  async openShards({ handover, hooks, warn }: Pick<ShardOptions, 'handover' | 'hooks' | 'warn'> = {}): Promise<void> {
    const bus = haltingOnFullDisk(this.#bus);
    const shared = { bus, heartbeatMs: HEARTBEAT_MS, peer: this.peer, prober: this.#prober, handover, hooks, warn };
    for (const id of this.#shardIds()) {
      const openTurns = () => new SiblingTurns(this.directory.path, id);
      this.shards.set(id, await openShard({ ...shared, id, openTurns, folder: this.directory.shardFolder(id) }));
    }
  }

  async start(onChange?: (state: CatalogState) => void): Promise<CatalogNode> {
    const catalog = await CatalogNode.open(this.durable, {
      clock: systemClock,
      bus: this.#bus,
      peer: this.peer,
      leaseMs: LEASE_MS,
      lostAfterMs: Number.POSITIVE_INFINITY,
      onChange,
    });
    this.#catalog = catalog;
    for (const { node, reader, search, tables } of this.shards.values())
      node.start(await this.#serve({ Reader: reader, Search: search, ShardTables: tables, Shard: node.service }));
    const address = await this.#serve({ Catalog: catalog.service });
    this.directory.keepEndpoint({ catalog: address, pid: process.pid, kind: 'crawl' });
    return catalog;
  }

  shard({ id }: ShardPlace): OpenShard {
    const shard = this.shards.get(id);
    if (!shard) throw new ShoalError('NO_STORE', 'halted', `Shard ${id} has no folder in ${this.directory.path}.`);
    return shard;
  }

  /** Ends all work, and commits it. The shards can still be read until `close`. */
  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      const nodes = [...this.shards.values()].map(({ node }) => node);
      const stops = await Promise.allSettled([this.#catalog?.stop(), ...nodes.map((node) => node.stop())]);
      this.#prober.close();
      this.directory.removeEndpoint();
      await Promise.all(this.#servers.map((server) => server.close()));
      for (const stop of stops) if (stop.status === 'rejected') throw stop.reason;
    })();
    return this.#stopped;
  }

  async close(): Promise<void> {
    // A failure to stop has been reported to whoever asked for that.
    await this.stop().catch(() => {});
    await Promise.all([...this.shards.values()].map((shard) => shard.close()));
  }

  async #serve(services: Partial<Services>): Promise<string> {
    const server = await serve({ listen: '127.0.0.1:0', token: this.directory.token(), services });
    this.#servers.push(server);
    return server.address;
  }

  #shardIds(): string[] {
    const { state } = this.durable;
    const working = workingIds(state);
    const here = this.directory.shardIds();
    if (!working.some((id) => state.members[id]?.state === 'active')) working.push(FIRST_SHARD);
    const absent = working.filter((id) => !here.includes(id));
    // A lone shard without its folder starts again from the seeds.
    if (absent.length === 0 || working.length === 1) return [...new Set(working)];
    const message =
      `Shard ${absent[0]} of this crawl has no folder in ${this.directory.path}. ` +
      `Run the cluster with it, or give it up with: shoal cluster forget ${absent[0]}`;
    throw new ShoalError('SHARD_ELSEWHERE', 'input', message);
  }
}
