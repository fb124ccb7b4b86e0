// Brings captures to the shards that hold their ranges. A batch may be sent any number of times, so whatever a shard
// did not confirm is sent again, by a fresh map.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog, ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type { ImportedCapture, ImportReply_Fate, Shard } from '../../proto/generated/shoal/v1/shard.js';
import { messageOf, ShoalError } from '../../src/base/errors.js';
import { UrlReader } from '../../src/web/url/reader.js';

// A shard reads a batch between its own pages, and commits it at once.
const BATCH_CAPTURES = 256;
const BATCH_BYTES = 4 * 1024 * 1024;
const RETRY_MS = 100;
// Long enough for a shard to restart, or for a range to move.
const PATIENCE_MS = 60_000;

export type Fate = Exclude<ImportReply_Fate, 'NOT_OWNER'> | 'TOO_LARGE';

export type Destination = Readonly<{
  catalog: Catalog;
  shard(shard: ShardPlace): Shard;
  /** The largest capture that can be sent. */
  maxBytes: number;
  close(): Promise<void>;
}>;

type Routed = Readonly<{ capture: ImportedCapture; range: number }>;

export async function deliver(
  captures: AsyncIterable<ImportedCapture>,
  destination: Destination,
  onFate: (fate: Fate) => void,
): Promise<void> {
  const urls = new UrlReader(await destination.catalog.getSettings({}));
  let batch: Routed[] = [];
  let batchBytes = 0;
  for await (const capture of captures) {
    const range = urls.parse(capture.url)?.range;
    const bytes = capture.response.length + capture.requestHead.length;
    if (range === undefined || bytes > destination.maxBytes) {
      onFate(range === undefined ? 'UNREADABLE' : 'TOO_LARGE');
      continue;
    }
    if (batch.length === BATCH_CAPTURES || batchBytes + bytes > BATCH_BYTES) {
      await send(batch, destination, onFate);
      batch = [];
      batchBytes = 0;
    }
    batch.push({ capture, range });
    batchBytes += bytes;
  }
  await send(batch, destination, onFate);
}

async function send(batch: readonly Routed[], destination: Destination, onFate: (fate: Fate) => void): Promise<void> {
  const left = new Set(batch);
  const giveUpAtMs = performance.now() + PATIENCE_MS;
  let cause = 'Their ranges are moving, or have no shard.';
  const noteFailure = (error: unknown): undefined => {
    if (!(error instanceof ShoalError) || error.blame === 'input' || error.code === 'DISK_FULL') throw error;
    cause = messageOf(error);
  };
  while (left.size > 0) {
    const map = await destination.catalog.getMap({}).catch(noteFailure);
    const sendTo = async (shard: ShardPlace): Promise<void> => {
      const share = [...left].filter(({ range }) => map?.ranges[range]?.holder === shard.id);
      if (share.length === 0) return;
      const captures = share.map(({ capture }) => capture);
      const reply = await destination.shard(shard).import({ captures }).catch(noteFailure);
      reply?.fates.forEach((fate, index) => {
        if (fate !== 'NOT_OWNER' && left.delete(share[index] as Routed)) onFate(fate);
      });
    };
    await Promise.all((map?.shards ?? []).map(sendTo));
    if (left.size === 0) return;
    if (performance.now() > giveUpAtMs) {
      const message = `No shard took some captures for a minute. ${cause} Import again later; nothing is stored twice.`;
      throw new ShoalError('IMPORT_STALLED', 'halted', message);
    }
    await sleep(RETRY_MS);
  }
}
