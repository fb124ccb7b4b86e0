// URLs that are traps by their shape alone. Those that only may be are in suspects.ts.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Reason } from '../../src/reasons/reason.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Address } from '../../src/web/url/address.js';
import type { Refusal } from '../model/record.js';

// Bundlers and image services put long lists and signatures in an asset's URL, and an asset leads to no page.
const ASSET_LENGTH_FACTOR = 4;

export const trap = (reason: Reason): Refusal => ({ outcome: 'TRAP', reason });

export function shapeRefusal(claim: Claim, { url, path }: Address, settings: Settings): Refusal | undefined {
  if (claim.depth === 0) return undefined;
  const { maxUrlLength, maxPathRepeats } = settings;
  if (url.length > maxUrlLength * (claim.role === 'CODE' || claim.role === 'MEDIA' ? ASSET_LENGTH_FACTOR : 1)) {
    return trap(['max-url-length', url.length, maxUrlLength]);
  }
  if (!hasMoreSlashes(path, maxPathRepeats)) return undefined;
  const counts = new Map<string, number>();
  for (const name of namesIn(path)) {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    if (count > maxPathRepeats) return trap(['max-path-repeats', name.slice(0, 60), maxPathRepeats]);
  }
  return undefined;
}

/** A path's segments, but for numbers and single characters, which repeat in dates, map tiles and hashed folders. */
export function namesIn(path: string): string[] {
  const segments = (path.split('?', 1)[0] as string).split('/');
  return segments.filter((segment) => segment.length > 1 && !/^\d+$/.test(segment));
}

export function hasMoreSlashes(path: string, count: number): boolean {
  let at = -1;
  for (let found = 0; found <= count; found++) {
    at = path.indexOf('/', at + 1);
    if (at < 0) return false;
  }
  return true;
}
