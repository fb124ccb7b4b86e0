// The few steady hosts that stand in for --baseline. A probe takes a turn of its host like any other request.
import type { ProbeTarget } from '../../src/ports/prober.js';
import type { Estimate } from '../model/response-times.js';

/** The host of a request, as the request starts. */
export type Subject = Readonly<{
  host: string;
  range: number;
  origin: string;
  allowPrivate: boolean;
  restMs: number;
  times: Estimate | undefined;
}>;

export type Reference = { subject: Subject; open: number; readyAtMs: number; isProbed: boolean };

const MAX_REFERENCES = 8;
const STEADY_SAMPLES = 2;
// An inquiry may have to wait out a reference host's rest.
const MAX_REST_MS = 16_000;
// One that has not been asked for this long gives way to another.
const STALE_MS = 60_000;

export class ReferenceHosts {
  readonly #byHost = new Map<string, Reference>();

  get(host: string): Reference | undefined {
    return this.#byHost.get(host);
  }

  all(): Reference[] {
    return [...this.#byHost.values()];
  }

  /** To be called for a good answer from a host that is none yet. */
  consider(subject: Subject, nowMs: number): void {
    if ((subject.times?.[0] ?? 0) < STEADY_SAMPLES || subject.restMs > MAX_REST_MS) return;
    if (this.#byHost.size >= MAX_REFERENCES) {
      for (const [host, { open, readyAtMs }] of this.#byHost)
        if (open === 0 && nowMs - readyAtMs > STALE_MS) this.#byHost.delete(host);
      if (this.#byHost.size >= MAX_REFERENCES) return;
    }
    this.#byHost.set(subject.host, { subject, open: 0, readyAtMs: nowMs + subject.restMs, isProbed: false });
  }

  dismiss(isAffected: (subject: Subject) => boolean): void {
    for (const [host, { subject }] of this.#byHost) if (isAffected(subject)) this.#byHost.delete(host);
  }
}

export function targetOf({ subject }: Reference): ProbeTarget {
  return { url: `${subject.origin}/robots.txt`, allowPrivate: subject.allowPrivate, normalMs: subject.times?.[1] };
}
