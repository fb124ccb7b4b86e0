// Tells what a status's totals do not: that a shard's part of them is old or is not there, or why a move waits.
import { isUncounted } from '../../cluster/client/status.js';
import type { ShardStatus, Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Suggest } from '../terminal/command.js';
import type { Output } from '../terminal/output.js';

// A store that compacts can use this much between two heartbeats.
const NEARLY_FULL_BYTES = 64 * 1024 * 1024;

/** Gives a function for each new status. A note is made once, and again only after the shard has been back. */
export function shardNoter(err: Output, suggest: Suggest): (status: Status) => void {
  let told: readonly string[] = [];
  return ({ shards }) => {
    const notes = shards.flatMap((shard) => noteOn(shard, suggest) ?? []);
    for (const note of notes) if (!told.includes(note)) err.note(note);
    told = notes;
  };
}

function noteOn(shard: ShardStatus, suggest: Suggest): string | undefined {
  const { id, state, stall, freeBytes } = shard;
  if (stall) return `Shard ${id} waits for ${stall.on} (${stall.code}). ${stall.reason} It keeps trying.`;
  if (state === 'down' && isUncounted(shard))
    return `Shard ${id} is missing from these figures: its store is not here.`;
  if (shard.keepsRestarting && state === 'up')
    return `Shard ${id} keeps restarting. Its log may say why. To move its work to the others: ${suggest(`cluster drain ${id}`)}`;
  if (state !== 'silent') return undefined;
  const figures = isUncounted(shard) ? 'is missing from these figures' : 'its figures are those it last gave';
  const disk = (freeBytes ?? Infinity) < NEARLY_FULL_BYTES ? ' Its disk was nearly full: free some space there.' : '';
  return `Shard ${id} is silent, and ${figures}.${disk} Its ranges wait for it. If it is gone for good: ${suggest(`cluster forget ${id}`)}`;
}
