// A shard: its parts, joined together. `membership/member.ts` has what it does on the catalog's word.

import type { Shard } from '../proto/generated/shoal/v1/shard.js';
import { Chore, Life } from '../src/base/life.js';
import { RateLimiter } from '../src/net/fetch/rate-limiter.js';
import type { HostActivity } from '../src/ports/host-turns.js';
import type { Heartbeat, Plan } from '../src/rpc/membership.js';
import { cutOff, tailOf } from '../src/warc/series.js';
import type { WarcWriter } from '../src/warc/writer.js';
import { Archiver } from './archive/archiver.js';
import { Frontier } from './frontier/frontier.js';
import { LinkBudget } from './frontier/link-budget.js';
import { Outbox } from './frontier/outbox.js';
import { RangeOwnership } from './frontier/range-ownership.js';
import { Spreader } from './frontier/spreader.js';
import { sweep } from './frontier/sweep.js';
import { Handover } from './hosts/handover.js';
import { HostActivities } from './hosts/host-activities.js';
import { HostActor } from './hosts/host-actor.js';
import { RobotsFetcher } from './hosts/robots-fetcher.js';
import { Scheduler } from './hosts/scheduler.js';
import { NetworkWatch } from './learning/network-watch.js';
import { Logins } from './login/logins.js';
import { FileTransfer } from './membership/file-transfer.js';
import { ShardLease } from './membership/lease.js';
import { Member } from './membership/member.js';
import { RangeTransfer } from './membership/range-transfer.js';
import { type HostRef, STORE_FORMAT } from './model/keys.js';
import { type Meta, newMeta } from './model/meta.js';
import { limitsPages } from './policy/budget.js';
import { ratesOf } from './policy/rates.js';
import { Rules } from './policy/rules.js';
import type { ShardPorts } from './ports.js';
import { renderPage } from './render/render-page.js';
import { RenderQueue } from './render/render-queue.js';
import { ResourceFetcher } from './render/resource-fetcher.js';
import { shardService } from './service.js';
import { CommitNote } from './store/commit-note.js';
import { KeyFilter } from './store/key-filter.js';
import { openWarc } from './store/open-warc.js';
import { readMeta } from './store/read-meta.js';
import { WriteBuffer } from './store/write-buffer.js';
import { CrashGuard } from './visit/crash-guard.js';
import { PageQuota } from './visit/page-quota.js';
import { Requests } from './visit/requests.js';
import type { AskHost } from './visit/side-request.js';
import { Visitor } from './visit/visit.js';

const NO_PLAN: Plan = { version: 0, sweepVersion: 0, given: {}, policies: [], lostDisks: [] };

export class ShardNode {
  readonly service: Shard;
  readonly handover?: Handover;
  /** Resolves when the shard has been drained, and rejects when it cannot go on. Either way, call `stop`. */
  readonly ended: Promise<void>;

  static async open(ports: ShardPorts): Promise<ShardNode> {
    const meta =
      (await readMeta(ports.store, `shard ${ports.id}`)) ??
      newMeta(STORE_FORMAT, `${ports.id}-${ports.newUuid().slice(0, 8)}`);
    const commitNote = ports.commitNote && new CommitNote(ports.commitNote, meta);
    const parts = wire(ports, meta, await openWarc(ports, meta, commitNote?.vouches ?? true), commitNote);
    const { fileTransfer, handover, writeBuffer } = parts;
    await fileTransfer.load();
    await handover?.load();
    // From here on, a start that finds no `cleanStop` knows that this run was cut off.
    writeBuffer.meta.mark({ cleanStop: undefined, boot: meta.boot + 1 });
    await writeBuffer.committed();
    return new ShardNode(ports, parts);
  }

  private constructor(
    private readonly ports: ShardPorts,
    private readonly parts: ReturnType<typeof wire>,
  ) {
    ({ service: this.service, handover: this.handover, ended: this.ended } = parts);
  }

  /** Joins the crawl. `address` is where peers and clients reach this shard. */
  start(address: string): void {
    this.parts.archiver?.start();
    this.parts.member.join(address);
  }

  /** The heartbeat that it would send now, for a status that is exact at the end of a crawl. */
  report(): Heartbeat {
    return this.parts.member.report();
  }

  activityOf(host: string): HostActivity | undefined {
    return this.parts.turns.of(host);
  }

  /** Gives up the open requests and commits the rest. The caller closes the store and the files. */
  async stop(): Promise<void> {
    const { life, writeBuffer, ownership, rules, requests, scheduler, spreader, archiver } = this.parts;
    const { files, renderer } = this.ports;
    const { meta } = writeBuffer;
    const wasWell = !life.ended;
    life.end();
    this.handover?.close();
    spreader.review();
    await requests.close();
    await renderer?.close();
    await rules().plugin?.close();
    await scheduler.allRetired();
    meta.mark(wasWell ? { cleanStop: ownership.cleanStop } : {});
    let isWhole = false;
    try {
      await writeBuffer.close();
      isWhole = wasWell;
    } finally {
      await archiver?.stop(isWhole ? { mark: meta.now.warc } : undefined);
      // No commit was tried for these bytes. They go now, since other programs read these files.
      const { tornPast } = writeBuffer;
      const torn = tornPast ? await tailOf(files, meta.now.disk, tornPast.mark).catch(() => []) : [];
      for (const span of torn) await cutOff(files, span).catch(() => {});
    }
  }
}

/** Builds the parts from the bottom up. A part reaches a later one only through a function that it is given here. */
function wire(ports: ShardPorts, stored: Meta, warc: WarcWriter, commitNote: CommitNote | undefined) {
  const { clock, files, renderer } = ports;
  let ends!: { onDrained(): void; onFailure(error: unknown): void };
  const ended = new Promise<void>((onDrained, onFailure) => {
    ends = { onDrained, onFailure };
  });
  ended.catch(() => {});
  const life = new Life(clock, (error) => {
    requests.abort(() => true);
    ends.onFailure(error);
  });
  let currentRules = new Rules(NO_PLAN);
  const rules = (): Rules => currentRules;
  const onNews = (): void => member.beatSoon();
  const onCalm = (): void => member.calmed();
  const onSwept = (): void => member.sweepMayHaveEnded();

  // What is stored, and whose it is.
  const written = stored.boot === 0 ? new KeyFilter(ports.keyFilterBits) : undefined;
  const writeBuffer = new WriteBuffer(ports.store, warc, stored, clock, (error) => life.fail(error), written);
  const { meta } = writeBuffer;
  writeBuffer.onCommit = () => {
    commitNote?.committed(meta.now);
    outbox.send();
  };
  const ownership = new RangeOwnership(ports.id, clock, stored.cleanStop);
  const lease: ShardLease = new ShardLease({
    life,
    ownership,
    limitReached: (bytesElsewhere) => member.limitReached(bytesElsewhere),
    onExpiry() {
      requests.abort(() => true);
      scheduler.review();
    },
  });
  const isOpen = (): boolean => lease.state === 'open';
  const mayFetch = (range: number): boolean => lease.mayFetch(range);
  const peer = (id: string | undefined): Shard | undefined => {
    const shard = ownership.map.shards.find((each) => each.id === id);
    return shard && ports.peer(shard);
  };

  // The frontier, and what keeps it right.
  const budget = new LinkBudget(writeBuffer, clock);
  const handover = ports.handover && new Handover(writeBuffer, ports.handover, onCalm);
  const frontier = new Frontier(
    { clock, writeBuffer, ownership, budget, rules },
    {
      laneChanged: (host, lane, entry, present) => scheduler.laneChanged(host, lane, entry, present),
      scheduleChanged: (entry, present) => scheduler.scheduleChanged(entry, present),
      spreadChanged: (entry, present) => spreader.changed(entry, present),
      send: (offers) => outbox.push(offers),
      recordChanged: handover && ((before, after) => handover.note(before, after, rules().settings)),
    },
  );
  // The type of each part says which of these it uses.
  const base = { life, clock, writeBuffer, ownership, rules, frontier, budget, isOpen, mayFetch, peer };
  const outbox: Outbox = new Outbox({ ...base, onRefusal: onNews, onCalm });
  const spreader: Spreader = new Spreader(base, onSwept);
  const sweeper = new Chore(life, () => sweep(base), onSwept);

  // Fetching.
  const limiter = new RateLimiter(clock, isOpen);
  const turns = new HostActivities(clock, ports.turns);
  const watch = ports.prober && new NetworkWatch(life, ports.prober, () => rules().settings, mayFetch, turns);
  const requests = new Requests((network) => ports.newFetcher(network), limiter, watch);
  const quota = new PageQuota(meta.now);
  const logins: Logins = new Logins({
    ...base,
    renderer,
    askHost: (address, wish) => askHost(address, wish),
    askPrivately: (address, wish) => scheduler.sideRequest(address, wish, true),
    wake: (host) => scheduler.wake(host),
    onCalm,
  });
  const visitor = new Visitor({
    ...base,
    logins,
    warc,
    requests,
    quota,
    crashGuard: new CrashGuard(meta, ports.note),
    spread: (page) => spreader.finish(page),
    onStored: (rowKey, record) => renders?.note(rowKey, record),
  });
  const askHost: AskHost = async (address, resource) => {
    const holder = ownership.holderOf(address.range);
    if (holder === ports.id) return resource ? resources.fetch(address, resource) : scheduler.sideRequest(address);
    return peer(holder)
      ?.fetch({ url: address.url, resource })
      .catch(() => undefined);
  };
  const robots = new RobotsFetcher({ ...base, askHost, onDone: (host) => scheduler.wake(host) });
  const seedsGoFirst = (): boolean => lease.latest?.seedsToCome === true && limitsPages(rules().settings);
  const forActors = { ...base, quota, watch, visitor, robots, logins, handover, turns, seedsGoFirst };
  const newActor = (host: HostRef): HostActor => new HostActor(host, forActors, scheduler);
  const maxSlots = (): number => Math.min(rules().settings.concurrency, ports.maxOpenRequests ?? Infinity);
  const scheduler: Scheduler = new Scheduler({ ...base, quota, robots, requests, maxSlots, newActor }, onCalm);

  // Rendering.
  const resources = new ResourceFetcher({ ...base, files, scheduler, robots });
  const forPages = renderer && {
    ...base,
    warc,
    renderer: logins.around(renderer, () => resources.forgetAll()),
    resources,
    askHost,
  };
  const renders: RenderQueue | undefined =
    forPages && new RenderQueue({ ...base, render: (rowKey) => renderPage(forPages, rowKey) }, onCalm);

  // The other nodes.
  const rangeTransfer = new RangeTransfer(base, onNews);
  const fileTransfer = new FileTransfer(writeBuffer, files, life, peer, onNews, ports.archive?.files);
  const archiver =
    ports.archive &&
    new Archiver(ports.archive, clock, {
      disk: stored.disk,
      archive: () => rules().settings.archive,
      dropsFiles: () => rules().settings.dropUploaded,
      hasEnded: () => lease.latest?.ended === true,
      async mark() {
        const mark = meta.now.warc;
        await writeBuffer.committed();
        return mark;
      },
    });
  const parts = { ...base, requests, scheduler, spreader, fileTransfer, renders, handover, archiver };
  const member: Member = new Member({
    ...parts,
    bus: ports.bus,
    hooks: ports.hooks,
    heartbeatMs: ports.heartbeatMs,
    lease,
    quota,
    logins,
    outbox,
    sweeper,
    rangeTransfer,
    gauges: () => ports.gauges(),
    setRules(next) {
      currentRules = next;
      warc.rollBytes = next.settings.warcSizeBytes;
      if (next.settings.dropUploaded) meta.mark({ dropsFiles: true });
      limiter.configure(ratesOf(next.plan.given));
      life.watch(requests.configure(next.settings));
    },
    onDrained: ends.onDrained,
  });
  const service = shardService({ ...parts, resources, freeBytes: () => ports.gauges().freeBytes, onRefusal: onNews });
  return { ...parts, member, service, ended, turns };
}
