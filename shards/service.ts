// What a shard answers to its peers. An answer is given only once what it promises is committed.
import type { LinkOffer, RowBatch, Shard } from '../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../src/base/errors.js';
import { type ImportParts, takeCaptures } from './archive/take-captures.js';
import type { Scheduler } from './hosts/scheduler.js';
import type { FileTransfer } from './membership/file-transfer.js';
import { mergeRows } from './membership/merge-rows.js';
import { needRoom } from './membership/stall.js';
import { kindOfKey, recordKey } from './model/keys.js';
import type { RenderQueue } from './render/render-queue.js';
import type { ResourceFetcher } from './render/resource-fetcher.js';

type Parts = ImportParts &
  Readonly<{
    scheduler: Scheduler;
    fileTransfer: FileTransfer;
    resources: ResourceFetcher;
    renders?: RenderQueue;
    freeBytes(): number | undefined;
    onRefusal(): void;
  }>;

export function shardService(parts: Parts): Shard {
  const { frontier, writeBuffer, ownership, scheduler, fileTransfer, resources, renders, freeBytes, onRefusal } = parts;
  const needRoomFor = (bytes: number): void => needRoom(bytes, freeBytes(), parts.rules().settings.minFreeBytes);
  function noteArrivals({ rows }: RowBatch): Promise<void> {
    const records = rows.filter(({ key }) => kindOfKey(key) === 'record');
    const keys = records.map(({ value }) => recordKey(parts.rules().addressOf(JSON.parse(value).url)));
    return frontier.change(keys, (change) => {
      for (const key of keys) renders?.note(key, change.record(key));
    });
  }
  return {
    async offer({ offers, planVersion, relay }) {
      const rules = parts.rules();
      // A shard that holds nothing may be leaving, and what it took to send on would leave with it.
      const isReady =
        rules.plan.version >= planVersion && ownership.map.ranges.some(({ holder }) => holder === ownership.id);
      const taken: LinkOffer[] = [];
      const refused: number[] = [];
      offers.forEach((offer, index) => {
        const address = rules.urls.parseStored(offer.url);
        if (!address || (offer.claim && !rules.urls.parse(offer.claim.seed))) {
          throw new ShoalError('BAD_OFFER', 'input', 'An offer and its seed must be absolute http or https URLs.');
        }
        if (isReady && (relay || ownership.holds(address.range))) taken.push(offer);
        else refused.push(index);
      });
      if (refused.length > 0) onRefusal();
      if (taken.length > 0) {
        await frontier.offer(taken);
        await writeBuffer.committed();
      }
      return { refused, epoch: ownership.map.epoch };
    },

    async merge(batch) {
      needRoomFor(batch.rows.reduce((sum, { value, links }) => sum + value.length + (links?.length ?? 0), 0));
      const merged = await mergeRows(frontier, parts.rules(), batch);
      if (merged && parts.rules().settings.render !== 'never') await noteArrivals(batch);
      if (merged) await writeBuffer.committed();
      else onRefusal();
      return { merged };
    },

    async fetch({ url, resource }) {
      const address = parts.rules().urls.parse(url);
      const reply = address && (await (resource ? resources.fetch(address, resource) : scheduler.sideRequest(address)));
      if (!reply) throw new ShoalError('NOT_OWNER', 'halted', `Shard ${ownership.id} may not fetch ${url} at present.`);
      return reply;
    },

    import: (batch) => takeCaptures(parts, batch),

    async putFile(part) {
      needRoomFor(part.bytes.length);
      return fileTransfer.receive(part);
    },
  };
}
