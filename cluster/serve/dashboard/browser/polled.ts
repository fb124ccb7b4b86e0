// An answer that is asked for over and over, and what is known of how old it is.
import { ApiError, NO_ANSWER } from './api.js';

// A frozen server takes a request and says nothing. The request stays open, since the server may only be busy.
const LATE_MS = 4000;
const GIVE_UP_MS = 60_000;

export class Polled<Value> {
  value?: Value;
  /** Why the latest request failed. `value` is then the last one known. */
  error?: unknown;
  answeredAtMs?: number;
  readonly #events = new EventTarget();
  #asked = 0;
  #heard = 0;
  #open = 0;
  #era = new AbortController();

  constructor(private readonly ask: (signal: AbortSignal) => Promise<Value>) {}

  /** Calls `draw` after each request, from the value at hand until `signal` ends. */
  watch(draw: (value: Value) => void, signal?: AbortSignal): void {
    const tell = () => this.value && draw(this.value);
    this.onAnswer(tell, signal);
    tell();
  }

  onAnswer(listener: () => void, signal?: AbortSignal): void {
    this.#events.addEventListener('answer', listener, { signal });
  }

  /** Asks, unless an answer is awaited already. */
  tick(): void {
    if (this.#open === 0) void this.refresh();
  }

  async refresh(): Promise<void> {
    const turn = ++this.#asked;
    // An answer that a later one has overtaken is dropped.
    const hear = (keep: () => void) => {
      if (turn < this.#heard) return;
      this.#heard = turn;
      keep();
      this.#events.dispatchEvent(new Event('answer'));
    };
    const fail = (error: unknown) => hear(() => Object.assign(this, { error }));
    const late = setTimeout(() => fail(new ApiError(0, NO_ANSWER)), LATE_MS);
    this.#open++;
    const answer = this.ask(AbortSignal.any([this.#era.signal, AbortSignal.timeout(GIVE_UP_MS)]));
    await answer.then((value) => hear(() => this.keep(value)), fail);
    this.#open--;
    clearTimeout(late);
  }

  /** Forgets all, and the answers on their way too. */
  reset(): void {
    this.#heard = this.#asked + 1;
    this.#era.abort();
    this.#era = new AbortController();
    this.value = this.error = this.answeredAtMs = undefined;
  }

  protected keep(value: Value): void {
    this.value = value;
    this.error = undefined;
    this.answeredAtMs = Date.now();
  }
}

/** For a question that costs more in a larger crawl: calls are dropped while it is asked, and for a rest after. */
export function unhurried(ask: () => Promise<unknown>): () => void {
  let restsUntilMs = 0;
  return async () => {
    const startedMs = performance.now();
    if (startedMs < restsUntilMs) return;
    restsUntilMs = Number.POSITIVE_INFINITY;
    await ask().catch(() => {}); // The bar says why the crawl does not answer.
    restsUntilMs = startedMs + 5 * (performance.now() - startedMs);
  };
}
