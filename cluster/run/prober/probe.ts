// Times known-good targets. Questions that come together, or soon after one another, share one probe.
import { boundMs, type Estimate, withTime } from '../../../shards/model/response-times.js';
import { BoundedCache } from '../../../src/base/bounded-cache.js';
import { HttpFetcher } from '../../../src/net/fetch/http-fetcher.js';
import type { ProbeQuestion, Prober, ProbeTarget } from '../../../src/ports/prober.js';

const ANSWER_HOLDS_MS = 1000;
const MIN_WAIT_MS = 2000;
const MAX_WAIT_MS = 10_000;
const MAX_TARGETS = 8;
/** How long a shard waits for the prober. */
export const REPLY_WAIT_MS = MAX_WAIT_MS + 5000;

export class Probe implements Prober {
  readonly #normal = new BoundedCache<string, Estimate>(1000);
  #latest?: { answer: Promise<boolean | undefined>; holdsUntilMs: number };

  isUp(question: ProbeQuestion): Promise<boolean | undefined> {
    if (this.#latest && performance.now() < this.#latest.holdsUntilMs) return this.#latest.answer;
    const latest = { answer: this.#probe(question).catch(() => undefined), holdsUntilMs: Number.POSITIVE_INFINITY };
    this.#latest = latest;
    return latest.answer.finally(() => {
      latest.holdsUntilMs = performance.now() + ANSWER_HOLDS_MS;
    });
  }

  async #probe({ targets, network, userAgent }: ProbeQuestion): Promise<boolean | undefined> {
    // A new fetcher has no connections and no names, so the probe tries DNS and the handshakes too.
    const fetcher = new HttpFetcher(network);
    try {
      const timed = targets.slice(0, MAX_TARGETS).map((target) => this.#time(fetcher, target, userAgent));
      const answers = await Promise.all(timed);
      return answers.includes(true) || (answers.includes(false) ? false : undefined);
    } finally {
      await fetcher.close();
    }
  }

  /** Any status will do. A failure that lasts, such as a refused address, says nothing of the network. */
  async #time(fetcher: HttpFetcher, target: ProbeTarget, userAgent: string): Promise<boolean | undefined> {
    const { url, allowPrivate, normalMs } = target;
    const known = this.#normal.get(url);
    const normal = known ?? (normalMs === undefined ? undefined : withTime(undefined, normalMs));
    const timeoutMs = Math.min(Math.max(normal ? boundMs(normal) : MAX_WAIT_MS, MIN_WAIT_MS), MAX_WAIT_MS);
    const headers = ['User-Agent', userAgent];
    const request = { url, headers, secretHeaders: [], timeoutMs, maxBytes: 64 * 1024, allowPrivate };
    const startedAtMs = performance.now();
    const exchange = await fetcher.start(request, { head() {}, write: () => false }).done;
    if (!exchange?.response) return exchange?.failure?.mayPass ? false : undefined;
    this.#normal.set(url, withTime(known, performance.now() - startedAtMs));
    return true;
  }
}
