// How large one type's bodies are. Entry N counts those of up to 2^N KiB.
export type Sizes = number[];

export const SIZE_FLOOR_BYTES = 2_000_000;
const BUCKETS = 20;
// With fewer, a size that one body in a hundred has may not have been seen yet.
const MIN_SAMPLES = 500;
// At this count all are halved, so that the limit follows a crawl that moves on to other sites.
const MAX_SAMPLES = 20_000;
const SHARE_ABOVE = 0.002;
const MARGIN = 4;

/** Changes `sizes` in place. A body that was cut counts as endless, so a limit that cuts too many rises again. */
export function countSize(sizes: Sizes, bytes: number): void {
  while (sizes.length < BUCKETS) sizes.push(0);
  const bucket = Math.min(BUCKETS - 1, Math.ceil(Math.log2(Math.max(1, bytes / 1024))));
  sizes[bucket] = (sizes[bucket] as number) + 1;
  if (totalOf(sizes) < MAX_SAMPLES) return;
  for (let at = 0; at < BUCKETS; at++) sizes[at] = (sizes[at] as number) >> 1;
}

export function learnedSizeBytes(sizes: Readonly<Sizes> | undefined, ceilingBytes: number): number {
  const total = sizes ? totalOf(sizes) : 0;
  if (!sizes || total < MIN_SAMPLES) return ceilingBytes;
  let bucket = BUCKETS - 1;
  for (let above = 0; bucket > 0; bucket--) {
    above += sizes[bucket] as number;
    if (above > total * SHARE_ABOVE) break;
  }
  return Math.min(Math.max(MARGIN * 1024 * 2 ** bucket, SIZE_FLOOR_BYTES), ceilingBytes);
}

function totalOf(sizes: Readonly<Sizes>): number {
  let total = 0;
  for (const count of sizes) total += count;
  return total;
}
