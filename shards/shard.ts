// A shard: its parts joined together, and what it does on the catalog's word.
import type { ErrandReply, ResourceWish, Shard } from '../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../src/base/errors.js';
import { Chore, Life } from '../src/base/life.js';
import { RateLimiter } from '../src/net/fetch/rate-limiter.js';
import type { Cancel } from '../src/ports/clock.js';
import type { Heartbeat, Lease, Plan } from '../src/rpc/membership.js';
import { cutOff, tailOf, type WarcMark } from '../src/warc/series.js';
import type { WarcWriter } from '../src/warc/writer.js';
import type { Address } from '../src/web/url/address.js';
import { SUFFIX_LIST_VERSION } from '../src/web/url/site.js';
import { Archiver } from './archive/archiver.js';
import { Frontier } from './frontier/frontier.js';
import { Outbox } from './frontier/outbox.js';
import { RangeOwnership } from './frontier/range-ownership.js';
import { Spreader } from './frontier/spreader.js';
import { sweep } from './frontier/sweep.js';
import { Handover } from './hosts/handover.js';
import { RobotsFetcher } from './hosts/robots-fetcher.js';
import { Scheduler } from './hosts/scheduler.js';
import { NetworkWatch } from './learning/network-watch.js';
import { Variants } from './learning/variants.js';
import { FileTransfer } from './membership/file-transfer.js';
import { Heartbeats } from './membership/heartbeats.js';
import { RangeTransfer } from './membership/range-transfer.js';
import { STORE_FORMAT } from './model/keys.js';
import { figuresOf, type Meta, newMeta } from './model/meta.js';
import type { LoadedPlugin } from './policy/plugin.js';
import { ratesOf } from './policy/rates.js';
import { Rules } from './policy/rules.js';
import type { Gauges, ShardPorts } from './ports.js';
import { RenderQueue } from './render/render-queue.js';
import { ResourceFetcher } from './render/resource-fetcher.js';
import { shardService } from './service.js';
import { Witness } from './store/commit-note.js';
import { KeyFilter } from './store/key-filter.js';
import { openWarc } from './store/open-warc.js';
import { readMeta } from './store/read-meta.js';
import { WriteBuffer } from './store/write-buffer.js';
import { CrashGuard } from './visit/crash-guard.js';
import type { Crew } from './visit/crew.js';
import { PageQuota } from './visit/page-quota.js';
import { ReadingLine } from './visit/reading-line.js';
import { Requests } from './visit/requests.js';

const NO_PLAN: Plan = { version: 0, sweepVersion: 0, given: {}, policies: [], lostDisks: [] };

export class ShardNode {
  readonly service: Shard;
  readonly handover?: Handover;
  /** Resolves when the shard has been drained, and rejects when it cannot go on. Either way, call `stop`. */
  readonly ended: Promise<void>;
  #settle = { resolve: (): void => {}, reject: (_error: unknown): void => {} };

  readonly #life: Life;
  readonly #writeBuffer: WriteBuffer;
  readonly #ownership: RangeOwnership;
  readonly #frontier: Frontier;
  readonly #limiter: RateLimiter;
  readonly #crew: Crew;
  readonly #scheduler: Scheduler;
  readonly #resources: ResourceFetcher;
  readonly #renders?: RenderQueue;
  readonly #outbox: Outbox;
  readonly #spreader: Spreader;
  readonly #sweeper: Chore;
  readonly #transfer: RangeTransfer;
  readonly #fileTransfer: FileTransfer;
  readonly #heart: Heartbeats;
  readonly #archiver?: Archiver;

  #address = '';
  #beats = 0;
  #lease?: Lease;
  #cancelExpiry: Cancel = () => {};
  #gauges: Gauges = { memoryBytes: 0, diskBytes: 0 };
  /** Fetching waits for the sweep and its offers, so that it goes on in the order that it would have had. */
  #awaitsSweep = true;
  #lastCalm = '';

  static async open(ports: ShardPorts): Promise<ShardNode> {
    const meta =
      (await readMeta(ports.store, `shard ${ports.id}`)) ??
      newMeta(STORE_FORMAT, `${ports.id}-${ports.newUuid().slice(0, 8)}`);
    const witness = ports.witness && new Witness(ports.witness, meta);
    const node = new ShardNode(ports, meta, await openWarc(ports, meta, witness?.vouches ?? true), witness);
    await node.#fileTransfer.load();
    await node.handover?.load();
    // From here on, a start that finds no `cleanStop` knows that this run was cut off.
    meta.cleanStop = undefined;
    meta.boot++;
    node.#writeBuffer.touch();
    await node.#writeBuffer.committed();
    return node;
  }

  private constructor(
    private readonly ports: ShardPorts,
    meta: Meta,
    warc: WarcWriter,
    witness: Witness | undefined,
  ) {
    const { clock } = ports;
    this.ended = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    this.ended.catch(() => {});
    const life = new Life(clock, (error) => {
      this.#crew.requests.abort(() => true);
      this.#settle.reject(error);
    });
    const news = (): void => this.#heart.beatSoon();
    const peer = (id: string): Shard | undefined => this.#peer(id);

    this.#life = life;
    this.#writeBuffer = new WriteBuffer(
      ports.store,
      warc,
      meta,
      clock,
      (error) => life.fail(error),
      meta.boot === 0 ? new KeyFilter(ports.keyFilterBits) : undefined,
    );
    this.#writeBuffer.onCommit = () => {
      witness?.committed(meta);
      this.#outbox.send();
    };
    this.#ownership = new RangeOwnership(ports.id, clock, meta.cleanStop);
    const handover = ports.handover && new Handover(this.#writeBuffer, ports.handover, () => this.#calmed());
    this.handover = handover;
    const frontier: Frontier = new Frontier(this.#writeBuffer, this.#ownership, new Rules(NO_PLAN), clock, {
      laneChanged: (host, lane, entry, present) => this.#scheduler.laneChanged(host, lane, entry, present),
      scheduleChanged: (entry, present) => this.#scheduler.scheduleChanged(entry, present),
      spreadChanged: (entry, present) => this.#spreader.changed(entry, present),
      send: (offers) => this.#outbox.push(offers),
      recordChanged: handover && ((before, after) => handover.note(before, after, frontier.rules.settings)),
    });
    this.#frontier = frontier;
    this.#limiter = new RateLimiter(clock, () => this.#isOpen());
    const holds = (range: number): boolean => this.#crew.mayFetch(range);
    const watch = ports.prober && new NetworkWatch(life, ports.prober, () => frontier.rules.settings, holds);
    this.#crew = {
      life,
      frontier,
      variants: new Variants(),
      requests: new Requests((network) => ports.newFetcher(network), this.#limiter, watch, ports.maxOpenRequests),
      quota: new PageQuota(meta),
      crashGuard: new CrashGuard(meta, ports.note, meta.cleanStop === undefined),
      readingLine: new ReadingLine(frontier.budget),
      spread: (page) => this.#spreader.finish(page),
      handover,
      stored: (rowKey, record) => this.#renders?.note(rowKey, record),
      mayFetch: (range) => this.#isOpen() && this.#ownership.mayFetch(range),
    };
    const robots = new RobotsFetcher(this.#crew, {
      fetch: (address) => this.#errand(address),
      done: (address) => this.#scheduler.wake(address),
    });
    this.#scheduler = new Scheduler(
      this.#crew,
      robots,
      () => this.#isOpen(),
      () => this.#calmed(),
    );
    const { files, renderer } = ports;
    this.#resources = new ResourceFetcher(this.#crew, files, this.#scheduler, robots);
    this.#renders =
      renderer &&
      new RenderQueue(
        this.#crew,
        { files, renderer, courier: (address, wish) => this.#errand(address, wish) },
        () => this.#isOpen(),
        () => this.#calmed(),
      );
    this.#outbox = new Outbox(frontier, life, peer, news, () => this.#calmed());
    this.#spreader = new Spreader(frontier, life, holds, () => this.#sweepMayHaveEnded());
    this.#sweeper = new Chore(
      life,
      () => sweep(frontier, life),
      () => this.#sweepMayHaveEnded(),
    );
    this.#transfer = new RangeTransfer(frontier, life, peer, news);
    this.#fileTransfer = new FileTransfer(this.#writeBuffer, ports.files, life, peer, news);
    this.#heart = new Heartbeats(life, ports.heartbeatMs, () => this.#beat());
    this.#archiver =
      ports.archive &&
      new Archiver(ports.archive, ports.files, clock, {
        disk: meta.disk,
        archive: () => frontier.rules.settings.archive,
        hasEnded: () => this.#lease?.ended === true,
        mark: async () => {
          const mark = meta.warc;
          await this.#writeBuffer.committed();
          return mark;
        },
      });
    this.service = shardService({
      frontier,
      scheduler: this.#scheduler,
      fileTransfer: this.#fileTransfer,
      resources: this.#resources,
      renders: this.#renders,
      freeBytes: () => ports.gauges().freeBytes,
      onRefusal: news,
    });
  }

  /** Joins the crawl. `address` is where peers and clients reach this shard. */
  start(address: string): void {
    this.#address = address;
    this.#archiver?.start();
    this.ports.bus.onNudge(() => this.#heart.beatSoon());
    this.#heart.beatSoon();
  }

  /** Gives up the open requests and commits the rest. The caller closes the store and the files. */
  async stop(): Promise<void> {
    const { meta } = this.#writeBuffer;
    const wasWell = !this.#life.ended;
    this.#life.end();
    this.handover?.close();
    this.#spreader.review();
    await this.#crew.requests.close();
    await this.ports.renderer?.close();
    await this.#frontier.rules.plugin?.close();
    await this.#scheduler.allRetired();
    if (wasWell) meta.cleanStop = this.#ownership.cleanStop;
    this.#writeBuffer.touch();
    let last: { mark: WarcMark | undefined } | undefined;
    try {
      await this.#writeBuffer.close();
      if (wasWell) last = { mark: meta.warc };
    } finally {
      await this.#archiver?.stop(last);
      // No commit was tried for these bytes. They go now, since other programs read these files.
      const { tornPast } = this.#writeBuffer;
      if (tornPast) await cutTail(this.ports, meta.disk, tornPast.mark).catch(() => {});
    }
  }

  /** Also read without a heartbeat, for a status that is exact at the end of a crawl. */
  report(): Heartbeat {
    const { meta, commits, dirty } = this.#writeBuffer;
    const { quota, requests } = this.#crew;
    const active = this.#scheduler.activeRanges();
    return {
      id: this.ports.id,
      address: this.#address,
      crawlId: meta.crawlId,
      suffixList: SUFFIX_LIST_VERSION,
      disk: meta.disk,
      disks: [...this.#fileTransfer.disks].sort(),
      beat: ++this.#beats,
      boot: meta.boot,
      epoch: this.#ownership.map.epoch,
      planVersion: this.#frontier.rules.plan.version,
      seenEpoch: meta.seenEpoch,
      seenPlanVersion: meta.seenPlanVersion,
      released: this.#ownership.leaving().filter((range) => !active.has(range)),
      strays: this.#transfer.strays,
      filesWith: this.#fileTransfer.filesWith,
      working: this.#isBusy() || dirty || this.#outbox.size > 0,
      waiting: this.#scheduler.waiting || this.#renders?.waiting === true,
      commits,
      round: this.#lease?.round ?? 0,
      pageQuota: quota.held,
      wantsPages: quota.starved,
      heldBy: this.#heldBy(),
      stall: this.#transfer.stalls.first ?? this.#fileTransfer.stalls.first,
      figures: {
        ...figuresOf(meta),
        ...this.#gauges,
        rate: this.#heart.rateOf(meta.spent.requests),
        openRequests: requests.byPhase(),
        uploads: this.#archiver?.uploads,
      },
    };
  }

  async #beat(): Promise<void> {
    const { quota } = this.#crew;
    if (!this.#isBusy()) await this.#writeBuffer.committed();
    if (!this.#scheduler.waiting && !quota.starved) quota.release();
    this.#gauges = this.ports.gauges();
    if (this.#archiver) await this.#archiver.count().catch(() => {});
    const sentAtMs = this.ports.clock.monotonicMs();
    const reply = await this.ports.bus.beat(this.report());
    const source = reply?.kind === 'lease' ? reply.plan?.given.plugin : undefined;
    const plugin = typeof source === 'string' ? await loadPlugin(source, this.#frontier.rules.plugin) : undefined;
    if (this.#life.ended) return plugin?.close();
    switch (reply?.kind) {
      case 'lease':
        return this.#accept(reply, sentAtMs, plugin);
      case 'drained':
        await this.#fileTransfer.removeFiles();
        return this.#settle.resolve();
      case 'refused':
        throw new ShoalError('SHARD_REFUSED', 'input', reply.reason);
    }
  }

  #accept(lease: Lease, sentAtMs: number, plugin?: LoadedPlugin): void {
    const { meta } = this.#writeBuffer;
    const { quota, requests } = this.#crew;
    const wasOpen = this.#ownership.leased;
    const hasNews = lease.map || lease.plan || lease.round !== this.#lease?.round;
    this.#lease = lease;
    this.#ownership.renew(sentAtMs + lease.leaseMs);
    this.#cancelExpiry();
    this.#cancelExpiry = this.#life.after(sentAtMs + lease.leaseMs - this.ports.clock.monotonicMs(), () => {
      requests.abort(() => true);
      this.#scheduler.review();
    });
    quota.grant(lease.pageQuota);
    this.#fileTransfer.nameHeir(lease.heir);

    if (lease.plan) this.#adoptPlan(lease.plan, plugin);
    if (lease.map) {
      this.#ownership.adopt(lease.map);
      meta.crawlId = lease.crawlId;
      meta.seenEpoch = Math.max(meta.seenEpoch, lease.map.epoch);
      this.#writeBuffer.touch();
      requests.abort((range) => !this.#ownership.holds(range));
      this.#transfer.mapChanged();
      this.#outbox.send();
    }
    if (lease.timeUp) requests.abort(() => true);
    if (lease.map || !wasOpen || (quota.starved && quota.hasRoom)) this.#scheduler.rewind();
    this.#scheduler.review();
    this.#renders?.review(lease.map !== undefined || !wasOpen);
    if (hasNews) this.#heart.beatSoon();
  }

  #adoptPlan(plan: Plan, plugin?: LoadedPlugin): void {
    const { meta } = this.#writeBuffer;
    const rules = new Rules(plan, plugin, this.#writeBuffer.meta.disk);
    if (plugin !== this.#frontier.rules.plugin) void this.#frontier.rules.plugin?.close();
    this.#frontier.rules = rules;
    meta.seenPlanVersion = Math.max(meta.seenPlanVersion, plan.version);
    this.#writeBuffer.touch();
    this.#limiter.configure(ratesOf(plan.given));
    this.#life.watch(this.#crew.requests.configure(rules.settings));
    // Under a limit on pages, the order decides which pages are fetched at all.
    if ((rules.settings.maxPages ?? rules.settings.maxPagesPerHost) !== undefined) this.#awaitsSweep = true;
    this.#sweeper.ask();
    this.#spreader.start();
  }

  #sweepMayHaveEnded(): void {
    if (this.#awaitsSweep && !this.#sweeper.busy && !this.#spreader.working) {
      this.#awaitsSweep = false;
      this.#scheduler.review();
    }
    this.#renders?.review();
    this.#calmed();
  }

  #isOpen(): boolean {
    if (this.#life.ended || this.#awaitsSweep || this.#lease?.hold !== false) return false;
    return this.#ownership.leased && this.#heldBy() === undefined;
  }

  #heldBy(): Heartbeat['heldBy'] {
    const { minFreeBytes, maxBytes = Infinity } = this.#frontier.rules.settings;
    if ((this.#gauges.freeBytes ?? Infinity) < minFreeBytes) return 'min-free';
    if (this.#writeBuffer.meta.spent.bytes + (this.#lease?.bytesElsewhere ?? 0) >= maxBytes) return 'max-bytes';
    return this.#outbox.isFull ? 'outbox' : undefined;
  }

  #isBusy(): boolean {
    if (this.#renders?.working || this.handover?.unread) return true;
    return this.#scheduler.working || this.#spreader.working || this.#sweeper.busy || this.#transfer.working;
  }

  /** Tells the catalog at once of what it may be waiting for: an end of work, a want of quota, a released range. */
  #calmed(): void {
    if (this.#isBusy()) return;
    const { waiting } = this.#scheduler;
    const state = `${this.#writeBuffer.dirty} ${this.#writeBuffer.commits} ${waiting} ${this.#crew.quota.starved}`;
    const isNews = state !== this.#lastCalm && (!waiting || !this.#isOpen() || this.#crew.quota.starved);
    this.#lastCalm = state;
    if (isNews) this.#heart.beatSoon();
  }

  #peer(id: string | undefined): Shard | undefined {
    const place = this.#ownership.placeOf(id);
    return place && this.ports.peer(place);
  }

  async #errand(address: Address, resource?: ResourceWish): Promise<ErrandReply | undefined> {
    if (this.#ownership.holds(address.range))
      return resource ? this.#resources.fetch(address, resource) : this.#scheduler.errand(address);
    const holder = this.#peer(this.#ownership.holderOf(address.range));
    return holder?.fetch({ url: address.url, resource }).catch(() => undefined);
  }
}

async function loadPlugin(source: string, loaded?: LoadedPlugin): Promise<LoadedPlugin> {
  if (loaded?.source === source) return loaded;
  return (await import('./policy/plugin.js')).LoadedPlugin.load(source);
}

async function cutTail({ files }: ShardPorts, disk: string, mark: WarcMark | undefined): Promise<void> {
  for (const span of await tailOf(files, disk, mark)) await cutOff(files, span);
}
