// Every change to records and hosts goes through here, and leaves with its queue entries, its ref in the schedule
// and its outbox rows in the same commit.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { Clock } from '../../src/ports/clock.js';
import { isBlank, lanePrefix, scheduleKey, timeOfEntry } from '../model/host-row.js';
import {
  hostKey,
  kindOfKey,
  recordKey,
  robotsKey,
  SCHEDULE_PREFIX,
  SPREAD_PREFIX,
  splitRecordKey,
} from '../model/keys.js';
import type { Lane, Result, UrlRecord } from '../model/record.js';
import type { Outgoing } from '../offers/offers.js';
import type { Rules } from '../policy/rules.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { Change, type HostDraft } from './change.js';
import { derive } from './derive.js';
import { type LinkBudget, nextStep } from './link-budget.js';
import type { RangeOwnership } from './range-ownership.js';
import { add, isInUse, siteKey } from './site-row.js';

/** Those who keep the head of a queue in memory hear of each entry as it is written. */
export interface FrontierWatcher {
  laneChanged(host: string, lane: Lane, entry: string, present: boolean): void;
  scheduleChanged(entry: string, present: boolean): void;
  spreadChanged(entry: string, present: boolean): void;
  send(offers: readonly LinkOffer[]): void;
  recordChanged?(before: UrlRecord | undefined, after: UrlRecord | undefined): void;
}

type Parts = Readonly<{
  clock: Clock;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  budget: LinkBudget;
  rules(): Rules;
}>;

export class Frontier {
  constructor(
    private readonly parts: Parts,
    private readonly watcher: FrontierWatcher,
  ) {}

  /** The record, if it can be had without waiting for the disk. */
  peek(rowKey: string): UrlRecord | undefined {
    return this.parts.writeBuffer.peek(rowKey);
  }

  /** For a new result. It is later than any that the range has had, on any shard. */
  nextStamp(range: number): Result['stamp'] {
    return [this.parts.ownership.generationOf(range), this.parts.writeBuffer.meta.nextSequence()];
  }

  /** Runs `turn` on the named rows, and applies what it set. */
  change<T>(keys: Iterable<string>, turn: (change: Change) => T): Promise<T> {
    const { writeBuffer, ownership, rules } = this.parts;
    return writeBuffer.transact(withSites(keys), (read) => {
      const change = new Change(read, rules(), writeBuffer.meta, ownership);
      const result = turn(change);
      this.#apply(change);
      return result;
    });
  }

  /** The same, and unless `turn` gives false, the offers are made in the same step. They must be fresh from `rules`. */
  changeAndOffer(keys: string[], offers: readonly Outgoing[], turn: (change: Change) => boolean): Promise<void> {
    const { ownership, budget } = this.parts;
    const rules = this.parts.rules();
    const outgoing = rules.hasReadPatterns ? offers.filter(({ offer }) => !isFromReadPage(offer, rules)) : offers;
    const loadedKeys = outgoing.map(({ address }) => (ownership.holds(address.range) ? recordKey(address) : undefined));
    let lastHost: string | undefined;
    outgoing.forEach(({ address, offer }, index) => {
      const key = loadedKeys[index];
      if (key === undefined) return;
      keys.push(key);
      if (offer.seedAllowsPrivate !== undefined) keys.push(robotsKey(address));
      if (address.host !== lastHost) keys.push(hostKey(address));
      lastHost = address.host;
    });
    const made = this.change(keys, (change) => {
      if (!turn(change)) return;
      outgoing.forEach(({ address, offer }, index) => {
        // The map or the plan may have changed while the rows were read. The outbox is right in any case.
        const key = loadedKeys[index];
        if (key && change.rules === rules && ownership.holds(address.range)) change.take(key, address, offer);
        else change.outbound.push(offer);
      });
      for (const { offer, fingerprint } of outgoing) {
        if (fingerprint && offer.claim) rules.seen.add(fingerprint, offer.claim.depth);
      }
    });
    return outgoing.length === 0 ? made : budget.whileMaking(outgoing, made);
  }

  /** Takes offers from outside this shard's own pages. Those for other shards are sent on. */
  async offer(offers: readonly LinkOffer[]): Promise<void> {
    const source = this.#parsed(offers);
    for (;;) {
      const step = nextStep(source);
      await this.changeAndOffer([], step.offers, () => true);
      if (step.isLast) return;
      await this.parts.budget.pause();
    }
  }

  /** Each is parsed as it is taken, and so by the rules of that moment. */
  *#parsed(offers: readonly LinkOffer[]): Generator<Outgoing> {
    for (const offer of offers) {
      const address = this.parts.rules().urls.parseStored(offer.url);
      if (address) yield { address, offer };
    }
  }

  #apply(change: Change): void {
    const { writeBuffer, clock } = this.parts;
    const { watcher } = this;
    const woken = new Set<string>();
    for (const [key, record] of change.records) {
      const ref = splitRecordKey(key);
      const host = change.editHost(ref);
      const { removed, added, unspread } = derive(
        key,
        change.read<UrlRecord>(key),
        record,
        host,
        writeBuffer.meta.editTally(),
      );
      watcher.recordChanged?.(change.read<UrlRecord>(key), record);
      writeBuffer.set(key, record);
      if (unspread !== undefined) this.setSpreadEntry(key, unspread);
      if (removed) this.#setLaneEntry(ref.host, removed.lane, removed.key, false);
      if (!added) continue;
      this.#setLaneEntry(ref.host, added.lane, added.key, true);
      const wantedAtMs = added.lane === 'later' ? timeOfEntry(added.key) : 0;
      const readyAtMs = Math.max(clock.nowMs(), host.restUntilMs ?? 0, wantedAtMs);
      host.dueAtMs = Math.min(host.dueAtMs ?? readyAtMs, readyAtMs);
      woken.add(ref.host);
    }
    for (const [key, draft] of change.hosts) {
      const step = Number(isInUse(draft.row)) - Number(isInUse(draft.before));
      if (step !== 0) add(change.editSite(draft.name), 'hosts', step);
      this.#saveHost(key, draft, woken.has(draft.name));
    }
    for (const [key, site] of change.sites) writeBuffer.set(key, Object.values(site).some(Boolean) ? site : undefined);
    for (const [key, row] of change.rows) writeBuffer.set(key, row);
    for (const counts of change.counts) writeBuffer.meta.add(counts);
    for (const key of change.promoted) this.setSpreadEntry(key, true);
    if (change.outbound.length > 0) watcher.send(change.outbound);
  }

  setSpreadEntry(rowKey: string, present: boolean): void {
    this.parts.writeBuffer.setEntry(SPREAD_PREFIX, SPREAD_PREFIX + rowKey, present);
    this.watcher.spreadChanged(SPREAD_PREFIX + rowKey, present);
  }

  #setLaneEntry(host: string, lane: Lane, entry: string, present: boolean): void {
    this.parts.writeBuffer.setEntry(lanePrefix(host, lane), entry, present);
    this.watcher.laneChanged(host, lane, entry, present);
  }

  #saveHost(key: string, { name, before, row }: HostDraft, isWoken: boolean): void {
    if (!row.lanes.asset && !row.lanes.later && !row.lanes.page) row.dueAtMs = undefined;
    if (row.pages !== before.pages) this.parts.writeBuffer.meta.add({ keptPages: row.pages - before.pages });
    this.parts.writeBuffer.set(key, isBlank(row) ? undefined : row);
    const hasMoved = row.dueAtMs !== before.dueAtMs;
    if (hasMoved && before.dueAtMs !== undefined) {
      this.parts.writeBuffer.setEntry(SCHEDULE_PREFIX, scheduleKey(name, before.dueAtMs), false);
      this.watcher.scheduleChanged(scheduleKey(name, before.dueAtMs), false);
    }
    if (row.dueAtMs === undefined || !(hasMoved || isWoken)) return;
    if (hasMoved) this.parts.writeBuffer.setEntry(SCHEDULE_PREFIX, scheduleKey(name, row.dueAtMs), true);
    this.watcher.scheduleChanged(scheduleKey(name, row.dueAtMs), true);
  }
}

/** Naming a host names its site too. */
function withSites(keys: Iterable<string>): string[] {
  const named = [...keys];
  for (let at = named.length - 1; at >= 0; at--) {
    const key = named[at] as string;
    if (kindOfKey(key) === 'host') named.push(siteKey(key.slice('RRRRh'.length)));
  }
  return named;
}

/** A redirect is not a link, and is followed from any page. */
function isFromReadPage({ claim }: LinkOffer, rules: Rules): boolean {
  if (claim?.via === undefined || claim.redirects) return false;
  return rules.patternFor(rules.addressOf(claim.via))?.policy === 'read';
}
