// One URL's visit: fetch it, decide what the answer means for its record, and apply that in one step.
// This is the shell. `attempt.ts` does the fetching, and `decide.ts` the deciding.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import { serial } from '../../src/base/serial.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import type { LinkBudget } from '../frontier/link-budget.js';
import { sitemapsOf } from '../frontier/robots.js';
import type { Fresh } from '../frontier/spreader.js';
import { learn } from '../learning/lessons.js';
import { Variants } from '../learning/variants.js';
import { linksKey } from '../model/keys.js';
import { revised, type UrlRecord } from '../model/record.js';
import { isLeavingQueue } from '../offers/importance.js';
import { offersFrom } from '../offers/offers.js';
import { sameClaims } from '../policy/claims.js';
import type { Rules } from '../policy/rules.js';
import { type Attempt, attempt, type Job } from './attempt.js';
import { ofShell } from './borrow.js';
import { archive } from './copies.js';
import type { CrashGuard } from './crash-guard.js';
import { decide, type Effects, effectsOf, type Visited, visitedBy } from './decide.js';
import type { Doorkeeper, Ruling } from './doorkeeper.js';
import { exchangeKeys, noteEnding } from './exchange.js';
import type { PageQuota } from './page-quota.js';
import { privateRequest } from './private-request.js';
import { refused } from './recheck.js';
import { exchangeOf } from './requests.js';
import { isTrial } from './retry.js';
import { type RequestParts, sideRequest } from './side-request.js';

type Parts = RequestParts &
  Readonly<{
    budget: LinkBudget;
    quota: PageQuota;
    crashGuard: CrashGuard;
    logins: Doorkeeper;
    rules(): Rules;
    mayFetch(range: number): boolean;
    /** Resolves once the links of a page that was stored `unspread` have been offered. */
    spread(page: Fresh): Promise<void>;
    /** Called in the transaction that stores a URL's result. */
    onStored(rowKey: string, record: UrlRecord | undefined): void;
  }>;

/** What the host's rows said as the request began. */
type Outset = Readonly<{ isTrial: boolean; sitemaps: readonly string[] }>;

/** `offered` is set where the links were too many for one step, and were left to the spreader. */
type Stored = Readonly<{ offered?: Promise<void> }>;

export class Visitor {
  /** Row keys. A better claim can move a URL's queue entry while it is being fetched, and it must not start again. */
  readonly #visiting = new Set<string>();
  readonly #variants = new Variants();
  readonly #oneBodyAtATime = serial();

  constructor(private readonly parts: Parts) {}

  isVisiting(rowKey: string): boolean {
    return this.#visiting.has(rowKey);
  }

  /** The request starts before this returns, so `change` is only read while its transaction lasts. */
  async visit(change: Change, job: Job): Promise<void> {
    const { clock, requests, crashGuard, budget, quota } = this.parts;
    if (job.isPage) quota.reserve();
    this.#visiting.add(job.rowKey);
    const outset = {
      isTrial: isTrial(change.host(job.address), change.rules.settings),
      sitemaps: sitemapsOf(change, job.address),
    };
    let letGoOfBody = (): void => {};
    const heldUntil = new Promise<void>((resolve) => {
      letGoOfBody = resolve;
    });
    const pass = this.parts.logins.enter(change, job);
    let isHeard = false;
    const release = (): void => {
      this.#visiting.delete(job.rowKey);
      if (job.isPage) quota.unreserve();
    };
    // The hearing makes requests of its own, so the visit gives its host's turn back, and keeps only the answer.
    const storeUnlessDoubted = async (attempted: Attempt): Promise<Stored> => {
      const hearing = await pass?.doubt(attempted);
      if (!hearing) return this.#store(job, attempted, outset);
      await this.#noteOnly(job, attempted);
      isHeard = true;
      hearing((ruling) => this.#settle(job, attempted, outset, ruling).finally(release));
      return {};
    };
    let stored: Stored;
    try {
      const fetching = attempt(
        { clock, requests, crashGuard, budget, inTurn: this.#oneBodyAtATime },
        change,
        job,
        heldUntil,
      );
      // Not awaited one by one: this frame would keep the body and its links while it waits for the spreader.
      stored = await fetching.then((attempted) =>
        pass ? storeUnlessDoubted(attempted) : this.#store(job, attempted, outset),
      );
    } finally {
      letGoOfBody();
      pass?.leave();
      if (!isHeard) release();
    }
    await stored.offered;
  }

  sideRequest(change: Change, address: Address, wish?: ResourceWish): Promise<ErrandReply | undefined> {
    return sideRequest(this.parts, change, address, wish);
  }

  privateRequest(change: Change, address: Address, wish: ResourceWish): Promise<ErrandReply | undefined> {
    return privateRequest(this.parts, change, address, wish);
  }

  #noteOnly(job: Job, attempted: Attempt): Promise<void> {
    return this.parts.frontier.change(exchangeKeys(job.address), (change) => {
      if (change.holds(job.address.range)) noteExchange(change, job, attempted, this.parts.clock.nowMs());
    });
  }

  async #settle(job: Job, attempted: Attempt, outset: Outset, ruling: Ruling): Promise<void> {
    const { rowKey, address } = job;
    if (ruling === 'again' || !this.parts.mayFetch(address.range)) return;
    if (ruling === 'keep') return (await this.#store(job, attempted, outset, true)).offered;
    await this.parts.frontier.change([rowKey, ...exchangeKeys(address)], (change) => {
      const before = change.record(rowKey);
      if (!before || !change.holds(address.range)) return;
      const { record, counts } = refused(before, ruling, this.parts.clock.nowMs(), change.contextFor(address));
      change.setRecord(rowKey, record);
      if (counts) change.count(counts);
    });
  }

  async #store(job: Job, attempted: Attempt, outset: Outset, isNoted = false): Promise<Stored> {
    const { clock, frontier, warc, budget, crashGuard } = this.parts;
    const { rowKey, address } = job;
    const rules = this.parts.rules();
    const visited = visitedBy(job, attempted, outset.isTrial, frontier.nextStamp(address.range), rules.settings);
    const { result, conclusion } = visited ?? {};

    // The offers come first, since the transaction must name the rows that they lead to.
    const { claims } = frontier.peek(rowKey) ?? job.record;
    const offers = offersFrom(revised(job.record, { claims, result }), conclusion?.links, rules, outset.sitemaps);
    const outgoing = result ? crashGuard.reading(rowKey, () => budget.allAtOnce(offers)) : [];

    let offered: Stored['offered'];
    await frontier.changeAndOffer([rowKey, ...exchangeKeys(address)], outgoing ?? [], (change) => {
      if (!change.holds(address.range)) return false;
      const nowMs = clock.nowMs();
      if (!isNoted) noteExchange(change, job, attempted, nowMs);
      const before = change.record(rowKey);
      if (!before || !visited) return false;

      const { fate, order } = decide(before, visited, change.disk, nowMs);
      const copy = ofShell(order ? archive(warc, order) : attempted.borrowed, address);
      const effects = effectsOf(fate, before, visited, {
        copy,
        context: change.contextFor(address),
        host: change.host(address),
        habit: change.origin(address)?.habit,
        nowMs,
        areLinksLeft: !outgoing,
        // Claims or a plan that came while the rows were read have not been handed on.
        areOffersStale: change.rules !== rules || !sameClaims(claims, before.claims),
      });
      this.#apply(change, visited, effects);

      if (fate !== 'answered') return false;
      if (job.isPage && !address.shell)
        this.#variants.note(change, address, visited.conclusion, visited.entry?.response);
      if (!outgoing)
        offered = this.parts.spread({ rowKey, links: result?.links ?? 0, pays: isLeavingQueue(job.record) });
      return true;
    });
    return { offered };
  }

  #apply(change: Change, { job }: Visited, { record, links, habit, counts, offers = [] }: Effects): void {
    change.setRecord(job.rowKey, record);
    if (links) change.rows.set(linksKey(job.rowKey), links.stored);
    if (habit) change.reviseOrigin(job.address, { habit });
    if (counts) change.count(counts);
    for (const offer of offers) change.outbound.push(offer);
    this.parts.onStored(job.rowKey, change.record(job.rowKey));
  }
}

/** Starts the host's rest, and learns from its answer. An inferred redirect has asked the host nothing. */
function noteExchange(change: Change, { address, record }: Job, attempted: Attempt, nowMs: number): void {
  const { ending, conclusion, borrowed } = attempted;
  if (conclusion?.observation.inferred || borrowed) return;
  noteEnding(change, address, ending, nowMs);
  const exchange = exchangeOf(ending);
  if (exchange)
    learn(change, address, exchange, record.retry ? 'retry' : 'first', conclusion?.observation.family, nowMs);
}
