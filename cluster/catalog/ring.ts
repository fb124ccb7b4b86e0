// Which shard each range belongs on. It follows from the shards' ids alone, so every catalog finds the same, and a
// shard that joins or leaves moves only its own share.
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { RANGE_COUNT } from '../../src/web/url/site.js';

type Ring = { add(node: string, count: number, points: number[]): void; get(key: string): string };

const POINTS_PER_SHARD = 512;
// The package hashes a key to 24 bits. This is the largest prime below that.
const RING_SIZE = 16_777_213;

// Placing the ranges takes thousands of hashes, and a shard that leaves and returns brings back an earlier ring.
const known = new BoundedCache<string, readonly string[]>(256);

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();

/** A shard's id for each range. `shardIds` must not be empty. */
export function targetsOf(shardIds: readonly string[]): readonly string[] {
  if (shardIds.length === 1) return new Array<string>(RANGE_COUNT).fill(shardIds[0] as string);
  const ids = [...shardIds].sort();
  const targets = known.get(ids.join(' ')) ?? placeRanges(ids);
  known.set(ids.join(' '), targets);
  return targets;
}

function placeRanges(ids: readonly string[]): string[] {
  const ConsistentHash = createRequire(import.meta.url)('consistent-hash') as new (options: { range: number }) => Ring;
  const ring = new ConsistentHash({ range: RING_SIZE });
  for (const id of ids) ring.add(id, POINTS_PER_SHARD, pointsOf(id));
  // The package's own hash would put short, similar keys side by side.
  return Array.from({ length: RANGE_COUNT }, (_, range) => ring.get(sha256(`range ${range}`).toString('hex')));
}

/** The package's default points are random. */
function pointsOf(id: string): number[] {
  return Array.from({ length: POINTS_PER_SHARD }, (_, index) => sha256(`${id} ${index}`).readUInt32BE() % RING_SIZE);
}
