// What a shard answers to its peers. An answer is given only once what it promises is committed.

import type { LinkOffer, Shard } from '../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../src/errors.js';
import type { Frontier } from './frontier/frontier.js';
import type { Scheduler } from './hosts/scheduler.js';
import { takeCaptures } from './import/take-captures.js';
import type { Bequest } from './upkeep/bequest.js';
import { mergeRows } from './upkeep/merge-rows.js';

type Parts = Readonly<{ frontier: Frontier; scheduler: Scheduler; bequest: Bequest; onRefusal(): void }>;

export function shardService({ frontier, scheduler, bequest, onRefusal }: Parts): Shard {
  const { tenure, ledger } = frontier;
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
      const merged = await mergeRows(frontier, batch);
      if (merged) await ledger.committed();
      else onRefusal();
      return { merged };
    },

    async fetch({ url }) {
      const address = frontier.rules.urls.parse(url);
      const reply = address && (await scheduler.errand(address));
      if (!reply) throw new ShoalError('NOT_OWNER', 'halted', `Shard ${tenure.id} may not fetch ${url} at present.`);
      return reply;
    },

    import: (batch) => takeCaptures(frontier, batch),

    putFile: (part) => bequest.receive(part),
  };
}
