// One step of the crawl, as seen from inside a transaction. What it sets is gathered here and applied at the end,
// so a step that throws leaves nothing half done.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { Address } from '../../src/url/address.js';
import type { Rules } from '../policy/rules.js';
import { admit } from '../records/admit.js';
import type { Court } from '../records/judge.js';
import type { UrlRecord } from '../records/record.js';
import { hostKey, recordKey } from '../store/keys.js';
import type { Read } from '../store/ledger.js';
import type { Meta } from '../store/meta.js';
import { isRefused } from './derive.js';
import { type HostRow, mergeFacts, NEW_HOST } from './host-row.js';

// One page can name any number of URLs that will never be fetched. Past this, a host's are only counted.
const MAX_REFUSED_PER_HOST = 100_000;

export type Place = Pick<Address, 'range' | 'host'>;
export type HostDraft = Readonly<{ name: string; before: Readonly<HostRow>; row: HostRow }>;

export class Change {
  readonly records = new Map<string, UrlRecord | undefined>();
  readonly hosts = new Map<string, HostDraft>();
  readonly rows = new Map<string, object | undefined>();
  /** Offers that go through the outbox, be it to this same shard. */
  readonly outbound: LinkOffer[] = [];
  /** Keys of hosts that have become a seed's, and whose refusals may no longer hold. */
  readonly promoted: string[] = [];

  constructor(
    readonly read: Read,
    readonly rules: Rules,
    readonly meta: Meta,
  ) {}

  record(key: string): UrlRecord | undefined {
    return this.records.has(key) ? this.records.get(key) : this.read<UrlRecord>(key);
  }

  /** The transaction must have named the record's host too. */
  setRecord(key: string, record: UrlRecord | undefined): void {
    this.records.set(key, record);
  }

  host(place: Place): Readonly<HostRow> {
    const key = hostKey(place);
    return this.hosts.get(key)?.row ?? this.read<HostRow>(key) ?? NEW_HOST;
  }

  /** A copy of the host's row that may be changed in place. */
  editHost(place: Place): HostRow {
    const key = hostKey(place);
    let draft = this.hosts.get(key);
    if (!draft) {
      const before = this.host(place);
      draft = { name: place.host, before, row: { ...before, lanes: { ...before.lanes } } };
      this.hosts.set(key, draft);
    }
    return draft.row;
  }

  courtFor(address: Address): Court {
    return { address, rules: this.rules, hostPages: this.host(address).pages };
  }

  /** Takes an offer whose record and host the transaction has named. */
  take(address: Address, offer: LinkOffer): void {
    if (offer.seedAllowsPrivate !== undefined) this.#promote(address, offer.seedAllowsPrivate);
    const key = recordKey(address);
    const before = this.record(key);
    const { record, onward } = admit(before, offer, ++this.meta.sequence, this.courtFor(address));
    this.outbound.push(...onward);
    if (record === before || !record) return;
    if (!before && isRefused(record) && this.host(address).refused >= MAX_REFUSED_PER_HOST) this.meta.unrecorded++;
    else this.setRecord(key, record);
  }

  #promote(address: Address, allowPrivate: boolean): void {
    const host = this.host(address);
    if (host.seeds?.includes(address.origin) && (host.allowPrivate || !allowPrivate)) return;
    if (host.refused > 0) this.promoted.push(hostKey(address));
    Object.assign(this.editHost(address), mergeFacts(host, { seeds: [address.origin], allowPrivate }));
  }
}
