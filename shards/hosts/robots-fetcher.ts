// Gets an origin's robots.txt, as RFC 9309 §2.3 says. Each hop takes a turn of its own host, on whichever shard that
// is; meanwhile the origin's host holds no slot.
import type { ErrandReply } from '../../proto/generated/shoal/v1/shard.js';
import type { Life } from '../../src/base/life.js';
import { fromWire, type Reason } from '../../src/reasons/reason.js';
import { parseRobots, type Robots } from '../../src/web/robots/rules.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import type { Frontier } from '../frontier/frontier.js';
import type { HostFacts } from '../model/host-row.js';
import { robotsKey } from '../model/keys.js';
import type { Refusal } from '../model/record.js';
import { backOffMs } from '../policy/pace.js';
import type { Rules } from '../policy/rules.js';
import type { AskHost } from '../visit/side-request.js';

const MAX_HOPS = 5;
const KEEP_MS = 24 * 60 * 60 * 1000;
const KEEP_FAILURE_MS = 10 * 60 * 1000;
// Lookups that sleep between attempts hold no slot, so they have a limit of their own. At it, no new host starts.
const MAX_LOOKUPS = 10_000;
const AWAY_RETRY_MS = 1000;

const ALLOW_ALL: Robots = { rules: '', sitemaps: [] };
// These would befall any URL of the origin, and say more than that its robots.txt is unreachable.
const OWN_OUTCOMES = ['DNS_FAILED', 'CONNECT_FAILED', 'TLS_FAILED', 'PRIVATE_ADDRESS'] as const;

type Found = Readonly<{ robots: Robots } | { refusal: Refusal; mayPass: boolean }>;

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  askHost: AskHost;
  rules(): Rules;
  mayFetch(range: number): boolean;
  onDone(address: Address): Promise<void>;
}>;

export class RobotsFetcher {
  readonly #origins = new Set<string>();

  constructor(private readonly parts: Parts) {}

  get size(): number {
    return this.#origins.size;
  }

  get isFull(): boolean {
    return this.#origins.size >= MAX_LOOKUPS;
  }

  isLookingUp(origin: string): boolean {
    return this.#origins.has(origin);
  }

  /** A refusal is noted against `host` as it is now, since a seed that arrives meanwhile may lift the address guard. */
  lookUp(address: Address, host: HostFacts): void {
    if (this.#origins.has(address.origin)) return;
    this.#origins.add(address.origin);
    this.parts.life.watch(this.#lookUp(address, host.seeds !== undefined));
  }

  async #lookUp(address: Address, hadSeeds: boolean): Promise<void> {
    const { frontier, rules, life } = this.parts;
    const { sweepVersion } = rules().plan;
    let found = await this.#follow(address);
    for (let attempts = 1; found && 'refusal' in found && found.mayPass; attempts++) {
      if (attempts > rules().settings.retries) break;
      await life.sleep(backOffMs(attempts));
      found = await this.#follow(address);
    }
    await frontier.change([robotsKey(address)], (change) => {
      this.#origins.delete(address.origin);
      if (!found || !change.holds(address.range)) return;
      const old = change.origin(address);
      const expiresAtMs = life.clock.nowMs() + ('robots' in found ? KEEP_MS : KEEP_FAILURE_MS);
      // Where it cannot be read, the last one that could be still holds.
      const known = 'robots' in found || !old || !('robots' in old) ? found : old;
      const row = 'robots' in known ? { robots: known.robots } : { refusal: known.refusal, sweepVersion, hadSeeds };
      change.rows.set(robotsKey(address), { expiresAtMs, ...row, habit: old?.habit, families: old?.families });
    });
    await this.parts.onDone(address);
  }

  /** `undefined` where this shard may no longer fetch for the origin. */
  async #follow(home: Address): Promise<Found | undefined> {
    const { rules, life, askHost } = this.parts;
    let next: Address | undefined = rules().addressOf(`${home.origin}/robots.txt`);
    for (let hops = 0; next && hops <= MAX_HOPS; hops++) {
      let reply = await askHost(next);
      while (!reply) {
        if (!this.parts.mayFetch(home.range)) return undefined;
        await life.sleep(AWAY_RETRY_MS);
        reply = await askHost(next);
      }
      if (reply.location === undefined) return interpret(reply, hops);
      const target = absoluteUrl(locationHref(reply.location), next.url, undefined, undefined);
      next = target === undefined ? undefined : rules().urls.parse(target);
    }
    // Redirects that lead nowhere count as a missing file.
    return { robots: ALLOW_ALL };
  }
}

function interpret({ status, body, failure }: ErrandReply, hops: number): Found {
  if (status !== undefined && status < 300) return { robots: parseRobots(body) };
  // Google reads a 429 as a server's error, and that is the cautious reading.
  if (status !== undefined && status < 500 && status !== 429) return { robots: ALLOW_ALL };
  const mayPass = failure?.mayPass ?? true;
  const outcome = hops === 0 ? OWN_OUTCOMES.find((code) => code === failure?.code) : undefined;
  const cause: Reason = failure ? fromWire(failure) : ['http-status', status as number, ''];
  const refusal: Refusal = outcome
    ? { outcome, reason: cause }
    : { outcome: 'ROBOTS_UNREACHABLE', reason: ['robots-unreadable', cause] };
  return { refusal, mayPass };
}
