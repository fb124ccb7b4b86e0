// What a shard answers to its peers. An answer is given only once what it promises is committed.

import type { LinkOffer, RowBatch, Shard } from '../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../src/errors.js';
import type { Frontier } from './frontier/frontier.js';
import type { Scheduler } from './hosts/scheduler.js';
import { takeCaptures } from './import/take-captures.js';
import type { RenderDesk } from './render/render-desk.js';
import type { ResourceDesk } from './render/resource-desk.js';
import { kindOfKey, recordKey } from './store/keys.js';
import type { Bequest } from './upkeep/bequest.js';
import { mergeRows } from './upkeep/merge-rows.js';
import { needRoom } from './upkeep/stall.js';

type Parts = Readonly<{
  frontier: Frontier;
  scheduler: Scheduler;
  bequest: Bequest;
  resources: ResourceDesk;
  renders?: RenderDesk;
  freeBytes(): number | undefined;
  onRefusal(): void;
}>;

export function shardService({ frontier, scheduler, bequest, resources, renders, freeBytes, onRefusal }: Parts): Shard {
  const { tenure, ledger } = frontier;
  const needRoomFor = (bytes: number): void => needRoom(bytes, freeBytes(), frontier.rules.settings.minFreeBytes);
  function noteArrivals({ rows }: RowBatch): Promise<void> {
    const records = rows.filter(({ key }) => kindOfKey(key) === 'record');
    const keys = records.map(({ value }) => recordKey(frontier.rules.addressOf(JSON.parse(value).url)));
    return frontier.change(keys, (change) => {
      for (const key of keys) renders?.note(key, change.record(key));
    });
  }
  return {
    async offer({ offers, planVersion, relay }) {
      const { rules } = frontier;
      // A shard that holds nothing may be leaving, and what it took to send on would leave with it.
      const isReady = rules.plan.version >= planVersion && tenure.map.ranges.some(({ holder }) => holder === tenure.id);
      const taken: LinkOffer[] = [];
      const refused: number[] = [];
      offers.forEach((offer, index) => {
        const address = rules.urls.parse(offer.url);
        if (!address || (offer.claim && !rules.urls.parse(offer.claim.seed))) {
          throw new ShoalError('BAD_OFFER', 'input', 'An offer and its seed must be absolute http or https URLs.');
        }
        if (isReady && (relay || tenure.holds(address.range))) taken.push(offer);
        else refused.push(index);
      });
      if (refused.length > 0) onRefusal();
      if (taken.length > 0) {
        await frontier.offer(taken);
        await ledger.committed();
      }
      return { refused, epoch: tenure.map.epoch };
    },

    async merge(batch) {
      needRoomFor(batch.rows.reduce((sum, { value, links }) => sum + value.length + (links?.length ?? 0), 0));
      const merged = await mergeRows(frontier, batch);
      if (merged && frontier.rules.settings.render !== 'never') await noteArrivals(batch);
      if (merged) await ledger.committed();
      else onRefusal();
      return { merged };
    },

    async fetch({ url, resource }) {
      const address = frontier.rules.urls.parse(url);
      const reply = address && (await (resource ? resources.fetch(address, resource) : scheduler.errand(address)));
      if (!reply) throw new ShoalError('NOT_OWNER', 'halted', `Shard ${tenure.id} may not fetch ${url} at present.`);
      return reply;
    },

    import: (batch) => takeCaptures(frontier, batch),

    async putFile(part) {
      needRoomFor(part.bytes.length);
      return bequest.receive(part);
    },
  };
}
