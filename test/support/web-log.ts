// What a server was asked, and whether that was polite.
//
// Invariant: a busy server never blames a polite client. A request is logged as starting no earlier than it did, and as
// ending no later.
import type { ServerResponse } from 'node:http';
import type { ExecutionContext } from 'ava';

type Logged = { host: string; path: string; startedAtMs: number; endedAtMs?: number };

const TICK_MS = 5;

export class WebLog {
  requests: Logged[] = [];
  /** Sockets were read between the two, so whatever is heard now happened after the first. */
  #ticksMs = [0, 0];

  constructor(t: Pick<ExecutionContext, 'teardown'>) {
    const timer = setInterval(() => {
      this.#ticksMs = [this.#ticksMs[1]!, performance.now()];
    }, TICK_MS);
    t.teardown(() => clearInterval(timer));
  }

  /** Call the result just before the answer's last byte is written. Without that, the request ends with its socket. */
  begin(host: string, path: string, response: ServerResponse): () => void {
    const request: Logged = { host, path, startedAtMs: performance.now() };
    this.requests.push(request);
    response.on('close', () => {
      request.endedAtMs ??= this.#ticksMs[0];
    });
    return () => {
      request.endedAtMs ??= performance.now();
    };
  }

  clear(): void {
    this.requests = [];
  }

  /** A line for each request that came while its host had another open, or had rested for less than `restMs`. */
  rudeness(restMs: number): string[] {
    const faults: string[] = [];
    const latest = new Map<string, Logged>();
    const endOf = (request: Logged) => request.endedAtMs ?? Number.POSITIVE_INFINITY;
    for (const request of this.requests) {
      const before = latest.get(request.host);
      if (!before || endOf(request) >= endOf(before)) latest.set(request.host, request);
      if (!before) continue;
      const gapMs = request.startedAtMs - endOf(before);
      const when = gapMs < 0 ? `while ${before.path} was open` : `${Math.floor(gapMs)} ms after ${before.path}`;
      if (gapMs < restMs) faults.push(`${request.host}${request.path} came ${when}`);
    }
    return faults;
  }

  /** Host and path of each request that had been made before. */
  repeats(): string[] {
    const seen = new Set<string>();
    return this.requests.map(({ host, path }) => host + path).filter((name) => seen.has(name) || !seen.add(name));
  }
}
