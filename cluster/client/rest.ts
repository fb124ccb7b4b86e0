// A running crawl has always moved on, so a pass over all of it could follow the last without end.
// The next waits this many times as long as the last took.
const REST_FACTOR = 4;
const MIN_REST_MS = 2000;

export function nextPassAtMs(startedMs: number, endedMs: number): number {
  return endedMs + Math.max(MIN_REST_MS, REST_FACTOR * (endedMs - startedMs));
}
