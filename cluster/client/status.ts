// The state of a crawl, as the commands and the API both give it.
import type { ShardStatus, Status } from '../../proto/generated/shoal/v1/catalog.js';

export function hasEnded({ state }: Status): boolean {
  return state === 'finished' || state === 'stopped';
}

export function stateOf({ state, stopReason }: Status): string {
  return stopReason === undefined ? state : `${state} (${stopReason})`;
}

/** A rate is a mean over the last seconds, which outlasts the last request. */
export function atRest(status: Status): Status {
  if (!hasEnded(status)) return status;
  return { ...status, rate: 0, shards: status.shards.map((shard) => ({ ...shard, rate: 0 })) };
}

export function statusJson(status: Status): Record<string, unknown> {
  const { state, stopReason, shards, ...counts } = atRest(status);
  return {
    state,
    stopReason: stopReason ?? null,
    ...counts,
    shards: shards.map((shard) => ({
      ...shard,
      pid: shard.pid ?? null,
      address: shard.address || null,
      freeBytes: shard.freeBytes ?? null,
      heldBy: shard.heldBy ?? null,
      stall: shard.stall ?? null,
      uptimeMs: shard.uptimeMs ?? null,
      restarts: shard.restarts ?? 0,
      keepsRestarting: shard.keepsRestarting ?? false,
    })),
  };
}

/** Whether a status lacks this shard's URLs: it has not reported, or its folder is elsewhere. Any store takes some disk. */
export function isUncounted({ state, diskBytes }: ShardStatus): boolean {
  return (state === 'silent' || state === 'down') && diskBytes === 0;
}
