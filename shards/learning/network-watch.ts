// Tells our own trouble from a server's. A fault that could be either waits here for an answer: first from other
// hosts' answers, which cost nothing, and failing those from the prober. All times are monotonic.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import type { Life } from '../../src/base/life.js';
import type { Exchange } from '../../src/ports/fetcher.js';
import type { HostTurns } from '../../src/ports/host-turns.js';
import type { Prober, ProbeTarget } from '../../src/ports/prober.js';
import { codesOf } from '../../src/reasons/reason.js';
import type { Settings } from '../../src/settings/settings.js';
import { mayPass } from '../policy/pace.js';
import { Lag } from './lag.js';
import type { Observed } from './lessons.js';
import { type Reference, ReferenceHosts, type Subject, targetOf } from './reference-hosts.js';

const LOOK_EVERY_MS = 100;
const PROBE_GAP_MS = 3000;
const FIRST_PROBE_TARGETS = 3;
// The targets may be what has died, and a crawl has to end. After this the servers take the blame again.
const MAX_OUTAGE_MS = { references: 2 * 60_000, baseline: 30 * 60_000 };
// So that a machine that always lags, or a line that keeps dropping, cannot ask one host for ever.
const MAX_EXCUSES_IN_A_ROW = 5;

type Watched = Readonly<{ subject: Subject; startedAtMs: number; lagMs: number; reference: Reference | undefined }>;

export class NetworkWatch {
  readonly #references = new ReferenceHosts();
  readonly #excuses = new BoundedCache<string, number>(10_000);
  readonly #lag: Lag;
  #timedBaseline = '';
  #distrustsBaseline = false;
  /** The start of the latest request or probe that was answered. */
  #upAtMs = Number.NEGATIVE_INFINITY;
  #nextProbeAtMs = 0;
  #isDown = false;
  #outageEndedAtMs = Number.NEGATIVE_INFINITY;
  #inquiry?: Promise<void>;
  #suspectSinceMs = 0;

  constructor(
    private readonly life: Life,
    private readonly prober: Prober,
    private readonly settings: () => Settings,
    private readonly mayFetch: (range: number) => boolean,
    private readonly turns?: HostTurns,
  ) {
    this.#lag = new Lag(life);
  }

  /** How long a host must wait before its next request: for the network, or because a probe has had its turn. */
  waitMs(host: string): number {
    if (this.#isDown) return 1000;
    const reference = this.#references.get(host);
    if (!reference?.isProbed) return 0;
    const waitMs = reference.open > 0 ? LOOK_EVERY_MS : reference.readyAtMs - this.#nowMs;
    reference.isProbed = waitMs > 0;
    return Math.max(0, Math.ceil(waitMs));
  }

  begin(subject: Subject): Watched {
    const reference = this.#references.get(subject.host);
    if (reference) reference.open++;
    const startedAtMs = this.#nowMs;
    return { subject, startedAtMs, lagMs: this.#lag.totalMs(startedAtMs), reference };
  }

  /** Marks a disturbed exchange. True where its failure may be ours, and `isOurs` must be asked. */
  end({ subject, startedAtMs, lagMs, reference }: Watched, exchange: Observed | undefined): boolean {
    const nowMs = this.#nowMs;
    if (reference) {
      reference.open--;
      reference.subject = subject;
      reference.readyAtMs = nowMs + subject.restMs;
    }
    if (!exchange) return false;
    const hasLagged = this.#lag.totalMs(nowMs) - lagMs > (nowMs - startedAtMs) / 4;
    if (hasLagged || this.#isDown || startedAtMs < this.#outageEndedAtMs) exchange.disturbed = true;
    if (couldBeOurs(exchange, subject)) return true;
    if (!exchange.response) return false;
    this.#upAtMs = Math.max(this.#upAtMs, startedAtMs);
    this.#excuses.delete(subject.host);
    if (mayPass(exchange.response.head.status)) this.#references.dismiss(({ host }) => host === subject.host);
    else if (!reference && !this.#references.get(subject.host)) this.#references.consider(subject, nowMs);
    return false;
  }

  async isOurs({ subject, startedAtMs }: Watched, exchange: Observed): Promise<boolean> {
    // An answer shows that the network worked only if it was asked for while this request was failing.
    const sinceMs = Math.max((startedAtMs + this.#nowMs) / 2, this.#nowMs - PROBE_GAP_MS);
    const hasReference = this.#references.all().some((reference) => reference.subject.host !== subject.host);
    if (!exchange.disturbed && this.#upAtMs < sinceMs && (hasReference || this.#baseline.length > 0)) {
      this.#suspectSinceMs = sinceMs;
      this.#inquiry ??= this.#inquire().finally(() => {
        this.#inquiry = undefined;
      });
      await this.#inquiry;
    }
    const excuses = this.#excuses.get(subject.host) ?? 0;
    const isOurs = (exchange.disturbed === true || this.#isDown) && excuses < MAX_EXCUSES_IN_A_ROW;
    if (isOurs) this.#excuses.set(subject.host, excuses + 1);
    else this.#references.dismiss(({ host }) => host === subject.host);
    return isOurs;
  }

  /** Has the prober learn how long new --baseline targets take. */
  settingsChanged(): void {
    const { baseline } = this.settings();
    if (baseline.join(' ') === this.#timedBaseline) return;
    this.#timedBaseline = baseline.join(' ');
    this.#distrustsBaseline = false;
    if (baseline.length > 0) this.life.watch(this.#ask(this.#baseline));
  }

  async #inquire(): Promise<void> {
    await this.life.sleep(LOOK_EVERY_MS);
    const isUp = await this.#probe(FIRST_PROBE_TARGETS, () => this.#upAtMs >= this.#suspectSinceMs);
    if (isUp !== false) return;
    this.#isDown = true;
    this.life.watch(this.#awaitRecovery());
  }

  async #awaitRecovery(): Promise<void> {
    const sinceMs = this.#nowMs;
    const endsAtMs = sinceMs + MAX_OUTAGE_MS[this.#baseline.length > 0 ? 'baseline' : 'references'];
    while ((await this.#probe(1, () => this.#upAtMs > sinceMs)) === false) {
      if (this.#nowMs < endsAtMs) continue;
      this.#distrustsBaseline = true;
      this.#references.dismiss(() => true);
      break;
    }
    this.#isDown = false;
    this.#outageEndedAtMs = this.#nowMs;
  }

  /** Waits for its turn, and for a target that may be asked. `undefined` where there is no telling. */
  async #probe(count: number, isKnownUp: () => boolean): Promise<boolean | undefined> {
    for (const giveUpAtMs = this.#nowMs + this.settings().timeoutMs + 20_000; this.#nowMs < giveUpAtMs; ) {
      if (isKnownUp()) return true;
      this.#references.dismiss(({ range }) => !this.mayFetch(range));
      const baseline = this.#baseline;
      const references = baseline.length > 0 ? [] : this.#references.all();
      if (baseline.length + references.length === 0) return undefined;
      const rested = references
        .filter(({ open, readyAtMs }) => open === 0 && readyAtMs <= this.#nowMs)
        .sort((a, b) => a.readyAtMs - b.readyAtMs);
      // One silent host proves little, so the others are waited for while their requests are open.
      const needed = Math.min(count, 2, references.length);
      const isDue = rested.length >= needed && this.#nowMs >= this.#nextProbeAtMs;
      const chosen = isDue && this.#withTurns(rested.slice(0, count), needed);
      if (chosen) {
        const isUp = await this.#askInTurn(baseline, chosen);
        return isKnownUp() || isUp;
      }
      await this.life.sleep(LOOK_EVERY_MS);
    }
    return undefined;
  }

  /** Those that no other crawl has, if they are enough. */
  #withTurns(references: readonly Reference[], needed: number): Reference[] | undefined {
    const free = references.filter(({ subject }) => !this.turns?.begin(subject.host, subject.restMs));
    if (free.length >= needed) return free;
    for (const { subject } of free) this.turns?.end(subject.host);
    return undefined;
  }

  async #askInTurn(baseline: readonly ProbeTarget[], references: readonly Reference[]): Promise<boolean | undefined> {
    const startedAtMs = this.#nowMs;
    this.#nextProbeAtMs = startedAtMs + PROBE_GAP_MS;
    for (const reference of references) {
      reference.open++;
      reference.isProbed = true;
    }
    const isUp = await this.#ask([...baseline, ...references.map(targetOf)]);
    for (const reference of references) {
      this.turns?.end(reference.subject.host);
      reference.open--;
      reference.readyAtMs = this.#nowMs + reference.subject.restMs;
    }
    if (isUp) this.#upAtMs = Math.max(this.#upAtMs, startedAtMs);
    return isUp;
  }

  #ask(targets: readonly ProbeTarget[]): Promise<boolean | undefined> {
    const { allowNet, dns, ca, proxy, legacyTls, userAgent } = this.settings();
    return this.prober.isUp({ targets, network: { allowNet, dns, ca, proxy, legacyTls }, userAgent });
  }

  get #baseline(): ProbeTarget[] {
    return this.#distrustsBaseline ? [] : this.settings().baseline.map((url) => ({ url, allowPrivate: true }));
  }

  get #nowMs(): number {
    return this.life.clock.monotonicMs();
  }
}

/** A host that has never answered and turns us away is simply dead, and is not worth a probe. */
function couldBeOurs({ failure, response }: Exchange, { times }: Subject): boolean {
  if (!failure?.mayPass) return false;
  if (failure.code === 'TIMEOUT') return true;
  if (response) return false;
  const wasTurnedAway = failure.code === 'BAD_RESPONSE' || codesOf(failure.reason).includes('connection-refused');
  return times !== undefined || !wasTurnedAway;
}
