import type { ShardStatus } from '../../proto/generated/shoal/v1/catalog.js';

/** Whether a status lacks this shard's URLs: it has not reported, or its folder is elsewhere. Any store takes some disk. */
export function isUncounted({ state, diskBytes }: ShardStatus): boolean {
  return (state === 'silent' || state === 'down') && diskBytes === 0;
}
