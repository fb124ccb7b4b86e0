import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';

/** The catalog refuses a larger batch, so every sender cuts its seeds to this. */
export const MAX_BATCH_SEEDS = 1000;

export function inBatches(urls: readonly string[], allowPrivate: boolean): SeedBatch[] {
  const batches: SeedBatch[] = [];
  for (let at = 0; at < urls.length; at += MAX_BATCH_SEEDS) {
    batches.push({ urls: urls.slice(at, at + MAX_BATCH_SEEDS), allowPrivate });
  }
  return batches;
}
