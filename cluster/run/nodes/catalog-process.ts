// `shoal catalog`: leads the cluster where no other catalog does, and otherwise stands by.
//
// Asking who leads only keeps two catalogs from deposing each other by turns. Safety rests on compare-and-set.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../../proto/generated/shoal/v1/catalog.js';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import { systemClock } from '../../../src/ports/clock.js';
import { CatalogNode } from '../../catalog/catalog.js';
import type { CatalogState } from '../../catalog/state.js';
import { Directory } from '../../directory/directory.js';
import { openState } from '../../directory/open-state.js';
import type { Log } from '../log.js';
import { Bucket } from '../nats/bucket.js';
import { findLeader, type Leader, NatsCatalogBus } from '../nats/bus.js';
import { CopiedStore } from './copied-store.js';
import type { Health } from './health.js';
import { type NodeContext, type NodeOptions, withNodeContext } from './node-context.js';

type CatalogProcessOptions = NodeOptions &
  Readonly<{
    id: string;
    leaseMs: number;
    lostAfterMs: number;
    replicas?: number;
    /** The supervisor holds the directory's lock, and has written its endpoint. */
    isSupervised: boolean;
  }>;

const RETRY_MS = 200;

/** Resolves once it has been asked to stop. */
export async function runCatalog(options: CatalogProcessOptions): Promise<void> {
  const { dir, isSupervised } = options;
  const locked = isSupervised ? undefined : await Directory.lock(dir, { create: true });
  const directory = locked?.directory ?? (await Directory.open(dir));
  try {
    await withNodeContext(options, (context) => new CatalogProcess(options, directory, context).run());
  } finally {
    // A supervisor that was killed has left its endpoint behind.
    if (!isSupervised || !process.connected) directory.removeEndpoint();
    await locked?.release();
  }
}

class CatalogProcess {
  /** Who answers calls: this catalog, the one in charge, or for the moment nobody. */
  #service?: Catalog;
  #isInCharge = false;
  /** Why nobody answers, where that is known. */
  #fault?: string;

  constructor(
    private readonly options: CatalogProcessOptions,
    private readonly directory: Directory,
    private readonly context: NodeContext,
  ) {}

  async run(): Promise<void> {
    const { id, log, signal, tls, isSupervised } = this.options;
    const { nats, serve, stopping } = this.context;
    const address = await serve({ Catalog: this.#relay() });
    if (!isSupervised)
      this.directory.keepEndpoint({ catalog: address, pid: process.pid, kind: 'cluster', ca: tls?.ca });
    this.options.reportHealth(() => this.#health());
    while (!signal.aborted && !nats.isClosed()) {
      try {
        const store = await CopiedStore.open(await Bucket.create(nats, this.options.replicas), this.directory.path);
        await this.#standBy(store);
        if (!signal.aborted) await this.#lead({ id, address }, store);
      } catch (error) {
        if (error instanceof ShoalError && error.blame === 'input') throw error;
        const fault = messageOf(error);
        if (fault !== this.#fault) log('warn', 'Not in charge; trying again', { fault });
        this.#fault = fault;
        this.#service = undefined;
        await sleep(RETRY_MS);
      }
    }
    await stopping;
  }

  #relay(): Catalog {
    return new Proxy({} as Catalog, {
      get: (_, name: keyof Catalog) => (request: never) => {
        if (this.#service) return this.#service[name](request);
        const why = this.#fault ?? 'It is starting, or waiting for NATS. Try again.';
        throw new ShoalError('UNREACHABLE', 'halted', `The catalog takes no calls at present. ${why}`);
      },
    });
  }

  /** A standby shows no figures of the crawl, so that they stand once. */
  async #health(): Promise<Health> {
    if (!this.#service) return { trouble: 'It is neither in charge nor standing by. See its log.' };
    return this.#isInCharge ? { status: await this.#service.getStatus({}) } : {};
  }

  /** Returns once no other catalog answers. Until then it passes calls on, and keeps its copy up. */
  async #standBy(store: CopiedStore): Promise<void> {
    const { leaseMs, log, signal } = this.options;
    let last: Leader | undefined;
    while (!signal.aborted) {
      const leader = await findLeader(this.context.nats, leaseMs);
      this.#service = leader && this.context.clients.service('Catalog', leader.address);
      if (!leader) return;
      this.#fault = undefined;
      if (leader.address !== last?.address) log('info', 'Standing by', { leader });
      last = leader;
      await sleep(leaseMs / 5, undefined, { signal }).catch(() => {});
      await store.catchUp();
    }
  }

  async #lead(leader: Leader, store: CopiedStore): Promise<void> {
    const { leaseMs, lostAfterMs, log } = this.options;
    const { nats, clients, stopping } = this.context;
    const durable = await openState(this.directory, store);
    const bus = new NatsCatalogBus(nats, leader, (plan) => store.blobOf(plan));
    const node = await CatalogNode.open(durable, {
      clock: systemClock,
      bus,
      peer: ({ address }) => clients.service('Shard', address),
      leaseMs,
      lostAfterMs,
      leader,
      onChange: (state, before) => logChange(state, before, log),
    });
    this.#service = node.service;
    this.#isInCharge = true;
    this.#fault = undefined;
    log('info', 'In charge', { epoch: durable.state.epoch });
    try {
      await Promise.race([node.failed, stopping]);
    } finally {
      this.#service = undefined;
      this.#isInCharge = false;
      bus.close();
      await node.stop();
    }
  }
}

function logChange({ members, epoch, ended }: CatalogState, before: CatalogState, log: Log): void {
  for (const [shard, { state, address, disk }] of Object.entries(members)) {
    const old = before.members[shard];
    if (state !== old?.state || disk !== old.disk) log('info', `A shard is ${state}`, { shard, address, disk, epoch });
  }
  if (ended && !before.ended) log('info', ended.stopReason ? 'The crawl has stopped' : 'The crawl has finished', ended);
}
