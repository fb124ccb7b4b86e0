// How long answers take, kept as TCP keeps its round trips (RFC 6298): a moving mean and a moving deviation.
export type Estimate = readonly [samples: number, meanMs: number, deviationMs: number];

/** A page that is built on demand can take this long on a server that is otherwise quick. */
const TIMEOUT_FLOOR_MS = 10_000;
const MIN_SAMPLES = 8;
const MARGIN = 4;

export function withTime(estimate: Estimate | undefined, tookMs: number): Estimate {
  if (!estimate) return [1, Math.ceil(tookMs), Math.ceil(tookMs / 2)];
  const errorMs = tookMs - estimate[1];
  const deviationMs = estimate[2] + (Math.abs(errorMs) - estimate[2]) / 4;
  return [estimate[0] + 1, tenths(estimate[1] + errorMs / 8), tenths(deviationMs)];
}

/** A time that hardly any normal answer takes. */
export const boundMs = (estimate: Estimate): number => MARGIN * (estimate[1] + 4 * estimate[2]);

/** The host's own times count, or until it has enough, its neighbours'. A slow type can only lengthen the wait. */
export function learnedTimeoutMs(
  host: Estimate | undefined,
  addressRange: Estimate | undefined,
  type: Estimate | undefined,
  ceilingMs: number,
): number {
  const server = isTrusted(host) ? host : addressRange;
  if (!isTrusted(server) || !isTrusted(type)) return ceilingMs;
  const wantedMs = Math.max(TIMEOUT_FLOOR_MS, boundMs(server), boundMs(type), host ? boundMs(host) : 0);
  return Math.min(Math.ceil(wantedMs), ceilingMs);
}

/** The /24 of an IPv4 address, or the /48 of an IPv6 one. */
export function addressRangeOf(address: string): string {
  if (!address.includes(':')) return `${address.slice(0, address.lastIndexOf('.'))}.0/24`;
  return `${(address.split('::', 1)[0] as string).split(':', 3).join(':')}::/48`;
}

const isTrusted = (estimate: Estimate | undefined): estimate is Estimate => (estimate?.[0] ?? 0) >= MIN_SAMPLES;
const tenths = (ms: number): number => Math.round(ms * 10) / 10;
