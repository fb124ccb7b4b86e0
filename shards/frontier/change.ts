// One step of the crawl, as seen from inside a transaction. What it sets is gathered here and applied at the end,
// so a step that throws leaves nothing half done.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { Address } from '../../src/web/url/address.js';
import { type HostRow, mergeFacts, NEW_HOST } from '../model/host-row.js';
import { type HostRef, hostKey, robotsKey, splitRecordKey } from '../model/keys.js';
import type { Counts, Learned } from '../model/meta.js';
import { leadingClaim, revised, type UrlRecord } from '../model/record.js';
import type { RobotsRow } from '../model/robots-row.js';
import { admit } from '../offers/admit.js';
import { budgetRefusal, type SiteCounts } from '../policy/budget.js';
import type { JudgeContext } from '../policy/judge.js';
import type { Rules } from '../policy/rules.js';
import type { MetaOwner } from '../store/meta-owner.js';
import type { Read } from '../store/write-buffer.js';
import { isRefused } from './derive.js';
import type { RangeOwnership } from './range-ownership.js';
import { isInUse, isTaken, recount, siteKey, suspicionOfRecord } from './site-row.js';

// One page can name any number of URLs that will never be fetched. Past this, a host's are only counted.
const MAX_REFUSED_PER_HOST = 100_000;
// No plan has this version, so to every plan the host was given up under an earlier one. A Retry-After still holds.
const EARLIER_SWEEP = 0;

export type HostDraft = Readonly<{ name: string; before: Readonly<HostRow>; row: HostRow }>;

export class Change {
  readonly records = new Map<string, UrlRecord | undefined>();
  readonly hosts = new Map<string, HostDraft>();
  readonly sites = new Map<string, SiteCounts>();
  readonly rows = new Map<string, object | undefined>();
  readonly counts: Counts[] = [];
  /** Offers that go through the outbox, be it to this same shard. */
  readonly outbound: LinkOffer[] = [];
  /** Keys of hosts that have become a seed's, and whose refusals may no longer hold. */
  readonly promoted: string[] = [];
  /** Hosts that this step has brought into use, and that their sites do not count yet. */
  #newHosts?: Set<string>;
  #newHostCounts?: Map<string, number>;

  constructor(
    readonly read: Read,
    readonly rules: Rules,
    private readonly meta: MetaOwner,
    private readonly ownership: RangeOwnership,
  ) {}

  /** The name of this shard's WARC files. */
  get disk(): string {
    return this.meta.now.disk;
  }

  /** What is known of all hosts together. It may be changed in ref. */
  get learned(): Learned {
    return this.meta.editLearned();
  }

  holds(range: number): boolean {
    return this.ownership.holds(range);
  }

  count(counts: Counts): void {
    this.counts.push(counts);
  }

  record(key: string): UrlRecord | undefined {
    return this.records.has(key) ? this.records.get(key) : this.read<UrlRecord>(key);
  }

  /** The transaction must have named the record's host too. A URL that its site has no budget for is refused. */
  setRecord(key: string, wanted: UrlRecord | undefined): void {
    const ref = splitRecordKey(key);
    const before = this.record(key);
    this.#set(key, ref, before, wanted && this.#withinBudget(ref, before, wanted));
  }

  #set(key: string, { host }: HostRef, before: UrlRecord | undefined, record: UrlRecord | undefined): void {
    if (before?.counted || record?.counted || isTaken(before) || isTaken(record)) {
      recount(this.editSite(host), before, record);
    }
    this.records.set(key, record);
  }

  #withinBudget(ref: HostRef, before: UrlRecord | undefined, record: UrlRecord): UrlRecord {
    const { verdict } = record;
    if (verdict?.outcome !== 'QUEUED' || verdict.lane !== 'page' || record.result || isTaken(before)) return record;
    if (leadingClaim(record).depth === 0) return record;
    const isNewHost = !isInUse(this.host(ref)) && !this.#newHosts?.has(ref.host);
    const site = this.#site(ref.host);
    const counts = isNewHost ? { ...site, hosts: (site.hosts ?? 0) + this.#newHostsOfSite(ref.host) } : site;
    const refusal = budgetRefusal(counts, suspicionOfRecord(record), isNewHost, this.rules.settings);
    if (refusal) return revised(record, { verdict: refusal });
    if (isNewHost) {
      this.#newHosts ??= new Set();
      this.#newHosts.add(ref.host);
      this.#newHostCounts ??= new Map();
      this.#newHostCounts.set(siteKey(ref.host), this.#newHostsOfSite(ref.host) + 1);
    }
    return record;
  }

  #newHostsOfSite(host: string): number {
    return this.#newHostCounts?.get(siteKey(host)) ?? 0;
  }

  #site(host: string): Readonly<SiteCounts> {
    const key = siteKey(host);
    return this.sites.get(key) ?? this.read<SiteCounts>(key) ?? {};
  }

  /** A copy of the counts of the host's site that may be changed in ref. */
  editSite(host: string): SiteCounts {
    const key = siteKey(host);
    const site = this.sites.get(key) ?? { ...this.#site(host) };
    this.sites.set(key, site);
    return site;
  }

  host(ref: HostRef): Readonly<HostRow> {
    const key = hostKey(ref);
    return this.hosts.get(key)?.row ?? this.read<HostRow>(key) ?? NEW_HOST;
  }

  /** A copy of the host's row that may be changed in ref. */
  editHost(ref: HostRef): HostRow {
    const key = hostKey(ref);
    let draft = this.hosts.get(key);
    if (!draft) {
      const before = this.host(ref);
      draft = { name: ref.host, before, row: { ...before, lanes: { ...before.lanes } } };
      this.hosts.set(key, draft);
    }
    return draft.row;
  }

  origin(address: Address): RobotsRow | undefined {
    const key = robotsKey(address);
    return (this.rows.get(key) as RobotsRow | undefined) ?? this.read<RobotsRow>(key);
  }

  reviseOrigin(address: Address, changes: Partial<RobotsRow>): void {
    this.rows.set(robotsKey(address), { expiresAtMs: 0, ...this.origin(address), ...changes });
  }

  contextFor(address: Address): JudgeContext {
    // On the open web a site's hosts share one limit, so that subdomains buy it nothing.
    const { pages = 0 } = this.rules.settings.scope === 'web' ? this.#site(address.host) : this.host(address);
    return { address, rules: this.rules, hostPages: pages };
  }

  /** Takes an offer whose record, `key`, and host the transaction has named. */
  take(key: string, address: Address, offer: LinkOffer): void {
    if (offer.seedAllowsPrivate !== undefined) {
      this.#promote(address, offer.seedAllowsPrivate);
      if (this.#forgive(address)) this.promoted.push(hostKey(address));
    }
    const before = this.record(key);
    const { record: wanted, onward } = admit(before, offer, this.meta.nextSequence(), this.contextFor(address));
    this.outbound.push(...onward);
    if (wanted === before || !wanted) return;
    const record = this.#withinBudget(address, before, wanted);
    if (!before && isRefused(record) && this.host(address).refused >= MAX_REFUSED_PER_HOST)
      this.count({ unrecorded: 1 });
    else this.#set(key, address, before, record);
  }

  /**
   * Whoever gives a seed again has probably mended something, so its host is asked anew, however it failed before.
   * Says whether the host's refusals must be judged again.
   */
  #forgive(address: Address): boolean {
    const wasUnreachable = 'refusal' in (this.origin(address) ?? {});
    if (wasUnreachable) this.reviseOrigin(address, { expiresAtMs: 0 });
    const { sickness: breaker, refused } = this.host(address);
    const wasGivenUp = breaker?.givenUpIn !== undefined;
    if (wasGivenUp) this.editHost(address).sickness = { ...breaker, givenUpIn: EARLIER_SWEEP };
    return (wasUnreachable || wasGivenUp) && refused > 0;
  }

  #promote(address: Address, allowPrivate: boolean): void {
    const host = this.host(address);
    if (host.seeds?.includes(address.origin) && (host.allowPrivate || !allowPrivate)) return;
    if (host.refused > 0) this.promoted.push(hostKey(address));
    Object.assign(this.editHost(address), mergeFacts(host, { seeds: [address.origin], allowPrivate }));
  }
}
