// A shard: its parts joined together, and what it does on the catalog's word.
import type { ErrandReply, ResourceWish, Shard } from '../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../src/errors.js';
import { Turnstile } from '../src/fetch/turnstile.js';
import { Chore, Life } from '../src/life.js';
import type { Heartbeat, Lease, Plan } from '../src/membership.js';
import type { Cancel } from '../src/ports/clock.js';
import type { Address } from '../src/url/address.js';
import { SUFFIX_LIST_VERSION } from '../src/url/site.js';
import { cutOff, tailOf, type WarcMark } from '../src/warc/series.js';
import type { WarcWriter } from '../src/warc/writer.js';
import { Archiver } from './archive/archiver.js';
import { Frontier } from './frontier/frontier.js';
import { Heart } from './heart.js';
import type { Crew } from './hosts/crew.js';
import { Handover } from './hosts/handover.js';
import { PageQuota } from './hosts/page-quota.js';
import { Scheduler } from './hosts/scheduler.js';
import { NetworkWatch } from './learning/network-watch.js';
import type { LoadedPlugin } from './plugins/plugin.js';
import { ratesOf } from './policy/rates.js';
import { Rules } from './policy/rules.js';
import type { Gauges, ShardPorts } from './ports.js';
import { RenderDesk } from './render/render-desk.js';
import { ResourceDesk } from './render/resource-desk.js';
import { shardService } from './service.js';
import { KeyFilter } from './store/key-filter.js';
import { STORE_FORMAT } from './store/keys.js';
import { Ledger } from './store/ledger.js';
import { figuresOf, type Meta, newMeta } from './store/meta.js';
import { openWarc } from './store/open-warc.js';
import { readMeta } from './store/read-meta.js';
import { Witness } from './store/witness.js';
import { Tenure } from './tenure.js';
import { Bequest } from './upkeep/bequest.js';
import { Outbox } from './upkeep/outbox.js';
import { Spreader } from './upkeep/spreader.js';
import { sweep } from './upkeep/sweep.js';
import { Transfer } from './upkeep/transfer.js';
import { Variants } from './variants/variants.js';
import { CrashGuard } from './visit/crash-guard.js';
import { ReadingLine } from './visit/reading-line.js';
import { Requests } from './visit/requests.js';
import { RobotsDesk } from './visit/robots-desk.js';

const NO_PLAN: Plan = { version: 0, sweepVersion: 0, given: {}, policies: [], lostDisks: [] };

export class ShardNode {
  readonly service: Shard;
  readonly handover?: Handover;
  /** Resolves when the shard has been drained, and rejects when it cannot go on. Either way, call `stop`. */
  readonly ended: Promise<void>;
  #settle = { resolve: (): void => {}, reject: (_error: unknown): void => {} };

  readonly #life: Life;
  readonly #ledger: Ledger;
  readonly #tenure: Tenure;
  readonly #frontier: Frontier;
  readonly #turnstile: Turnstile;
  readonly #crew: Crew;
  readonly #scheduler: Scheduler;
  readonly #resources: ResourceDesk;
  readonly #renders?: RenderDesk;
  readonly #outbox: Outbox;
  readonly #spreader: Spreader;
  readonly #sweeper: Chore;
  readonly #transfer: Transfer;
  readonly #bequest: Bequest;
  readonly #heart: Heart;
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
    await node.#bequest.load();
    await node.handover?.load();
    // From here on, a start that finds no `cleanStop` knows that this run was cut off.
    meta.cleanStop = undefined;
    meta.boot++;
    node.#ledger.touch();
    await node.#ledger.committed();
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
    this.#ledger = new Ledger(
      ports.store,
      warc,
      meta,
      clock,
      (error) => life.fail(error),
      meta.boot === 0 ? new KeyFilter(ports.keyFilterBits) : undefined,
    );
    this.#ledger.onCommit = () => {
      witness?.committed(meta);
      this.#outbox.send();
    };
    this.#tenure = new Tenure(ports.id, clock, meta.cleanStop);
    const handover = ports.handover && new Handover(this.#ledger, ports.handover, () => this.#calmed());
    this.handover = handover;
    const frontier: Frontier = new Frontier(this.#ledger, this.#tenure, new Rules(NO_PLAN), clock, {
      laneChanged: (host, lane, entry, present) => this.#scheduler.laneChanged(host, lane, entry, present),
      scheduleChanged: (entry, present) => this.#scheduler.scheduleChanged(entry, present),
      spreadChanged: (entry, present) => this.#spreader.changed(entry, present),
      send: (offers) => this.#outbox.push(offers),
      recordChanged: handover && ((before, after) => handover.note(before, after, frontier.rules.settings)),
    });
    this.#frontier = frontier;
    this.#turnstile = new Turnstile(clock, () => this.#isOpen());
    const holds = (range: number): boolean => this.#crew.mayFetch(range);
    const watch = ports.prober && new NetworkWatch(life, ports.prober, () => frontier.rules.settings, holds);
    this.#crew = {
      life,
      frontier,
      variants: new Variants(),
      requests: new Requests((network) => ports.newFetcher(network), this.#turnstile, watch, ports.maxOpenRequests),
      quota: new PageQuota(meta),
      crashGuard: new CrashGuard(meta, ports.note, meta.cleanStop === undefined),
      readingLine: new ReadingLine(frontier.budget),
      spread: (page) => this.#spreader.finish(page),
      handover,
      stored: (rowKey, record) => this.#renders?.note(rowKey, record),
      mayFetch: (range) => this.#isOpen() && this.#tenure.mayFetch(range),
    };
    const robots = new RobotsDesk(this.#crew, {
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
    this.#resources = new ResourceDesk(this.#crew, files, this.#scheduler, robots);
    this.#renders =
      renderer &&
      new RenderDesk(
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
    this.#transfer = new Transfer(frontier, life, peer, news);
    this.#bequest = new Bequest(this.#ledger, ports.files, life, peer, news);
    this.#heart = new Heart(life, ports.heartbeatMs, () => this.#beat());
    this.#archiver =
      ports.archive &&
      new Archiver(ports.archive, ports.files, clock, {
        disk: meta.disk,
        archive: () => frontier.rules.settings.archive,
        hasEnded: () => this.#lease?.ended === true,
        mark: async () => {
          const mark = meta.warc;
          await this.#ledger.committed();
          return mark;
        },
      });
    this.service = shardService({
      frontier,
      scheduler: this.#scheduler,
      bequest: this.#bequest,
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
    const { meta } = this.#ledger;
    const wasWell = !this.#life.ended;
    this.#life.end();
    this.handover?.close();
    this.#spreader.review();
    await this.#crew.requests.close();
    await this.ports.renderer?.close();
    await this.#frontier.rules.plugin?.close();
    await this.#scheduler.allRetired();
    if (wasWell) meta.cleanStop = this.#tenure.cleanStop;
    this.#ledger.touch();
    let last: { mark: WarcMark | undefined } | undefined;
    try {
      await this.#ledger.close();
      if (wasWell) last = { mark: meta.warc };
    } finally {
      await this.#archiver?.stop(last);
      // No commit was tried for these bytes. They go now, since other programs read these files.
      const { tornPast } = this.#ledger;
      if (tornPast) await cutTail(this.ports, meta.disk, tornPast.mark).catch(() => {});
    }
  }

  /** Also read without a heartbeat, for a status that is exact at the end of a crawl. */
  report(): Heartbeat {
    const { meta, commits, dirty } = this.#ledger;
    const { quota, requests } = this.#crew;
    const active = this.#scheduler.activeRanges();
    return {
      id: this.ports.id,
      address: this.#address,
      crawlId: meta.crawlId,
      suffixList: SUFFIX_LIST_VERSION,
      disk: meta.disk,
      disks: [...this.#bequest.disks].sort(),
      beat: ++this.#beats,
      boot: meta.boot,
      epoch: this.#tenure.map.epoch,
      planVersion: this.#frontier.rules.plan.version,
      seenEpoch: meta.seenEpoch,
      seenPlanVersion: meta.seenPlanVersion,
      released: this.#tenure.leaving().filter((range) => !active.has(range)),
      strays: this.#transfer.strays,
      filesWith: this.#bequest.filesWith,
      working: this.#isBusy() || dirty || this.#outbox.size > 0,
      waiting: this.#scheduler.waiting || this.#renders?.waiting === true,
      commits,
      round: this.#lease?.round ?? 0,
      pageQuota: quota.held,
      wantsPages: quota.starved,
      heldBy: this.#heldBy(),
      stall: this.#transfer.stalls.first ?? this.#bequest.stalls.first,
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
    if (!this.#isBusy()) await this.#ledger.committed();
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
        await this.#bequest.removeFiles();
        return this.#settle.resolve();
      case 'refused':
        throw new ShoalError('SHARD_REFUSED', 'input', reply.reason);
    }
  }

  #accept(lease: Lease, sentAtMs: number, plugin?: LoadedPlugin): void {
    const { meta } = this.#ledger;
    const { quota, requests } = this.#crew;
    const wasOpen = this.#tenure.leased;
    const hasNews = lease.map || lease.plan || lease.round !== this.#lease?.round;
    this.#lease = lease;
    this.#tenure.renew(sentAtMs + lease.leaseMs);
    this.#cancelExpiry();
    this.#cancelExpiry = this.#life.after(sentAtMs + lease.leaseMs - this.ports.clock.monotonicMs(), () => {
      requests.abort(() => true);
      this.#scheduler.review();
    });
    quota.grant(lease.pageQuota);
    this.#bequest.nameHeir(lease.heir);

    if (lease.plan) this.#adoptPlan(lease.plan, plugin);
    if (lease.map) {
      this.#tenure.adopt(lease.map);
      meta.crawlId = lease.crawlId;
      meta.seenEpoch = Math.max(meta.seenEpoch, lease.map.epoch);
      this.#ledger.touch();
      requests.abort((range) => !this.#tenure.holds(range));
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
    const { meta } = this.#ledger;
    const rules = new Rules(plan, plugin, this.#ledger.meta.disk);
    if (plugin !== this.#frontier.rules.plugin) void this.#frontier.rules.plugin?.close();
    this.#frontier.rules = rules;
    meta.seenPlanVersion = Math.max(meta.seenPlanVersion, plan.version);
    this.#ledger.touch();
    this.#turnstile.configure(ratesOf(plan.given));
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
    return this.#tenure.leased && this.#heldBy() === undefined;
  }

  #heldBy(): Heartbeat['heldBy'] {
    const { minFreeBytes, maxBytes = Infinity } = this.#frontier.rules.settings;
    if ((this.#gauges.freeBytes ?? Infinity) < minFreeBytes) return 'min-free';
    if (this.#ledger.meta.spent.bytes + (this.#lease?.bytesElsewhere ?? 0) >= maxBytes) return 'max-bytes';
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
    const state = `${this.#ledger.dirty} ${this.#ledger.commits} ${waiting} ${this.#crew.quota.starved}`;
    const isNews = state !== this.#lastCalm && (!waiting || !this.#isOpen() || this.#crew.quota.starved);
    this.#lastCalm = state;
    if (isNews) this.#heart.beatSoon();
  }

  #peer(id: string | undefined): Shard | undefined {
    const place = this.#tenure.placeOf(id);
    return place && this.ports.peer(place);
  }

  async #errand(address: Address, resource?: ResourceWish): Promise<ErrandReply | undefined> {
    if (this.#tenure.holds(address.range))
      return resource ? this.#resources.fetch(address, resource) : this.#scheduler.errand(address);
    const holder = this.#peer(this.#tenure.holderOf(address.range));
    return holder?.fetch({ url: address.url, resource }).catch(() => undefined);
  }
}

async function loadPlugin(source: string, loaded?: LoadedPlugin): Promise<LoadedPlugin> {
  if (loaded?.source === source) return loaded;
  return (await import('./plugins/plugin.js')).LoadedPlugin.load(source);
}

async function cutTail({ files }: ShardPorts, disk: string, mark: WarcMark | undefined): Promise<void> {
  for (const span of await tailOf(files, disk, mark)) await cutOff(files, span);
}
