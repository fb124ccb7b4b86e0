// The shard as a member of the crawl: what it tells the catalog in each heartbeat, and what it does on the reply.

import { ShoalError } from '../../src/base/errors.js';
import type { Chore, Life } from '../../src/base/life.js';
import type { Plugin } from '../../src/plugins/hooks.js';
import type { Gauges, Heartbeat, Lease, Plan, ShardBus } from '../../src/rpc/membership.js';
import { SUFFIX_LIST_VERSION } from '../../src/web/url/site.js';
import type { Archiver } from '../archive/archiver.js';
import type { Outbox } from '../frontier/outbox.js';
import type { RangeOwnership } from '../frontier/range-ownership.js';
import type { Spreader } from '../frontier/spreader.js';
import type { Handover } from '../hosts/handover.js';
import type { Scheduler } from '../hosts/scheduler.js';
import type { Logins } from '../login/logins.js';
import { figuresOf } from '../model/meta.js';
import { limitsPages } from '../policy/budget.js';
import type { LoadedPlugin } from '../policy/plugin.js';
import { Rules } from '../policy/rules.js';
import type { RenderQueue } from '../render/render-queue.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import type { PageQuota } from '../visit/page-quota.js';
import type { Requests } from '../visit/requests.js';
import type { FileTransfer } from './file-transfer.js';
import { Heartbeats } from './heartbeats.js';
import type { ShardLease } from './lease.js';
import type { RangeTransfer } from './range-transfer.js';

type Parts = Readonly<{
  life: Life;
  bus: ShardBus;
  heartbeatMs: number;
  lease: ShardLease;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  quota: PageQuota;
  logins: Logins;
  requests: Requests;
  scheduler: Scheduler;
  outbox: Outbox;
  spreader: Spreader;
  sweeper: Chore;
  rangeTransfer: RangeTransfer;
  fileTransfer: FileTransfer;
  renders?: RenderQueue;
  handover?: Handover;
  archiver?: Archiver;
  hooks?: Plugin;
  gauges(): Gauges;
  rules(): Rules;
  setRules(rules: Rules): void;
  onDrained(): void;
}>;

export class Member {
  #gauges: Gauges = { memoryBytes: 0, diskBytes: 0 };
  readonly #heartbeats: Heartbeats;
  #address = '';
  #beats = 0;
  #lastCalm = '';

  constructor(private readonly parts: Parts) {
    this.#heartbeats = new Heartbeats(parts.life, parts.heartbeatMs, () => this.#beat());
  }

  /** `address` is where peers and clients reach this shard. */
  join(address: string): void {
    this.#address = address;
    this.parts.bus.onNudge(() => this.beatSoon());
    this.beatSoon();
  }

  beatSoon(): void {
    this.#heartbeats.beatSoon();
  }

  limitReached(bytesElsewhere: number): Heartbeat['heldBy'] {
    const { rules, writeBuffer, outbox } = this.parts;
    const { minFreeBytes, maxBytes = Infinity } = rules().settings;
    if ((this.#gauges.freeBytes ?? Infinity) < minFreeBytes) return 'min-free';
    if (writeBuffer.meta.now.spent.bytes + bytesElsewhere >= maxBytes) return 'max-bytes';
    if (this.parts.logins.fault !== undefined) return 'login';
    return outbox.isFull ? 'outbox' : undefined;
  }

  report(): Heartbeat {
    const { lease, writeBuffer, ownership, quota, scheduler, rangeTransfer, fileTransfer } = this.parts;
    const meta = writeBuffer.meta.now;
    const { fault } = this.parts.logins;
    const active = scheduler.activeRanges();
    return {
      id: ownership.id,
      address: this.#address,
      crawlId: meta.crawlId,
      suffixList: SUFFIX_LIST_VERSION,
      disk: meta.disk,
      disks: [...fileTransfer.disks].sort(),
      beat: ++this.#beats,
      boot: meta.boot,
      epoch: ownership.map.epoch,
      planVersion: this.parts.rules().plan.version,
      seenEpoch: meta.seenEpoch,
      seenPlanVersion: meta.seenPlanVersion,
      released: ownership.leaving().filter((range) => !active.has(range)),
      strays: rangeTransfer.strays,
      filesWith: fileTransfer.filesWith,
      working: this.#isBusy() || writeBuffer.dirty || this.parts.outbox.size > 0,
      waiting: scheduler.waiting || this.parts.renders?.waiting === true,
      commits: writeBuffer.commits,
      round: lease.latest?.round ?? 0,
      pageQuota: quota.held,
      wantsPages: quota.starved,
      heldBy: lease.heldBy,
      loginFault: fault === undefined ? undefined : { text: fault, run: lease.latest?.run },
      stall: rangeTransfer.stalls.first ?? fileTransfer.stalls.first,
      figures: {
        ...figuresOf(meta),
        ...this.#gauges,
        rate: this.#heartbeats.rateOf(meta.spent.requests),
        openRequests: this.parts.requests.byPhase(),
        uploads: this.parts.archiver?.uploads,
      },
    };
  }

  /** Tells the catalog at once of what it may be waiting for: an end of work, a want of quota, a released range. */
  calmed(): void {
    if (this.#isBusy()) return;
    const { lease, writeBuffer, quota } = this.parts;
    const { waiting } = this.parts.scheduler;
    const state = `${writeBuffer.dirty} ${writeBuffer.commits} ${waiting} ${quota.starved}`;
    const isNews = state !== this.#lastCalm && (!waiting || lease.state !== 'open' || quota.starved);
    this.#lastCalm = state;
    if (isNews) this.beatSoon();
  }

  sweepMayHaveEnded(): void {
    const { lease, sweeper, spreader, scheduler, renders } = this.parts;
    if (!sweeper.busy && !spreader.working && lease.sweepEnded()) scheduler.review();
    renders?.review();
    this.calmed();
  }

  async #beat(): Promise<void> {
    const { life, bus, writeBuffer, quota, scheduler, archiver, rules } = this.parts;
    if (!this.#isBusy()) await writeBuffer.committed();
    if (!scheduler.waiting && !quota.starved) quota.release();
    this.#gauges = this.parts.gauges();
    if (archiver) await archiver.count().catch(() => {});
    const sentAtMs = life.clock.monotonicMs();
    const reply = await bus.beat(this.report());
    const source = reply?.kind === 'lease' ? reply.plan?.given.plugin : undefined;
    const plugin = typeof source === 'string' ? await loadPlugin(source, rules().plugin, this.parts.hooks) : undefined;
    if (life.ended) return plugin?.close();
    switch (reply?.kind) {
      case 'lease':
        return this.#accept(reply, sentAtMs, plugin);
      case 'drained':
        await this.parts.fileTransfer.removeFiles();
        return this.parts.onDrained();
      case 'refused':
        throw new ShoalError('SHARD_REFUSED', 'input', reply.reason);
    }
  }

  #accept(granted: Lease, sentAtMs: number, plugin?: LoadedPlugin): void {
    const { lease, writeBuffer, ownership, quota, requests, scheduler } = this.parts;
    const { plan, map } = granted;
    const hasNewRanges = map !== undefined || lease.state === 'expired';
    const hasNews = map || plan || granted.round !== lease.latest?.round;
    const isRetry = this.parts.logins.fault !== undefined && granted.run !== lease.latest?.run;
    const credentials = plan && credentialsOf(this.parts.rules().plan);
    const hasLastSeeds = lease.latest?.seedsToCome && !granted.seedsToCome;
    lease.renew(granted, sentAtMs);
    quota.grant(granted.pageQuota);
    this.parts.fileTransfer.nameHeir(granted.heir);

    if (plan) this.#adoptPlan(plan, plugin);
    const logsInAnew = isRetry || (plan !== undefined && credentials !== credentialsOf(plan));
    if (logsInAnew) this.parts.logins.reset();
    if (map) {
      const { meta } = writeBuffer;
      ownership.adopt(map);
      meta.mark({ crawlId: granted.crawlId, seenEpoch: Math.max(meta.now.seenEpoch, map.epoch) });
      requests.abort((range) => !ownership.holds(range));
      this.parts.rangeTransfer.mapChanged();
      this.parts.outbox.send();
    }
    if (granted.timeUp) requests.abort(() => true);
    if (hasNewRanges || logsInAnew || hasLastSeeds || (quota.starved && quota.hasRoom)) scheduler.rewind();
    scheduler.review();
    this.parts.renders?.review(hasNewRanges || logsInAnew);
    if (hasNews || logsInAnew) this.beatSoon();
  }

  #adoptPlan(plan: Plan, plugin?: LoadedPlugin): void {
    const { meta } = this.parts.writeBuffer;
    const old = this.parts.rules();
    const rules = new Rules(plan, plugin, meta.now.disk);
    if (plugin !== old.plugin) void old.plugin?.close();
    meta.mark({ seenPlanVersion: Math.max(meta.now.seenPlanVersion, plan.version) });
    this.parts.setRules(rules);
    if (limitsPages(rules.settings)) this.parts.lease.awaitSweep();
    this.parts.sweeper.ask();
    this.parts.spreader.start();
  }

  #isBusy(): boolean {
    const { renders, handover, scheduler, spreader, sweeper, rangeTransfer } = this.parts;
    if (renders?.working || handover?.unread || this.parts.logins.working) return true;
    return scheduler.working || spreader.working || sweeper.busy || rangeTransfer.working;
  }
}

const credentialsOf = ({ given }: Plan): string => JSON.stringify([given.login, given.cookies, given.header]);

async function loadPlugin(source: string, loaded?: LoadedPlugin, hooks?: Plugin): Promise<LoadedPlugin> {
  if (loaded?.source === source) return loaded;
  return (await import('../policy/plugin.js')).LoadedPlugin.load(source, hooks);
}
