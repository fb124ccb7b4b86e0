// Watches an open page, to tell when it has come to rest.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { messageOf } from '../../base/errors.js';
import { MEASURE, type Measure, matching } from './page-scripts.js';
import type { Traffic } from './traffic.js';

export const TICK_MS = 100;
/** The DOM is taken once it has been still for this long. */
export const QUIET_MS = 500;
export const MAX_DOM_CHARACTERS = 16_000_000;
// A page that is still blank, or never still, is waited for this long after its last request.
const PATIENCE_MS = 3000;
// And one that lacks an element that it is expected to get, this long.
const EXPECTING_MS = 10_000;
const BLANK_CHARACTERS = 30;

export class View {
  now: Measure = { size: -1, elements: 0, shown: 0, content: 0, isLoading: true };
  isLate = false;
  #changedAtMs = 0;
  #actedAtMs = 0;

  constructor(
    readonly page: Page,
    readonly traffic: Traffic,
  ) {}

  get mustEnd(): boolean {
    return this.isLate || this.now.size > MAX_DOM_CHARACTERS;
  }

  /** Gives `undefined` where the tab is between two pages. */
  async run<Value>(script: string): Promise<Value | undefined> {
    try {
      return await this.page.evaluate<Value>(script);
    } catch (error) {
      if (/context was destroyed/i.test(messageOf(error))) return undefined;
      throw error;
    }
  }

  /** To be called after a scroll or a click, whose effect may take a moment to begin. */
  acted(): void {
    this.#actedAtMs = performance.now();
  }

  /** Waits until the page has been still for `quietMs()`, or until `isDone`. */
  async rest(quietMs = () => QUIET_MS, isDone?: () => Promise<boolean | undefined>): Promise<void> {
    const { traffic } = this;
    while (!this.mustEnd) {
      if (traffic.open === 0 && !this.now.isLoading) {
        const nowMs = performance.now();
        // The first scroll comes a tick into the quiet, and so adds nothing to an ordinary page's wait.
        const stirredAtMs = Math.max(traffic.answeredAtMs, this.#actedAtMs - TICK_MS);
        const isStill = nowMs - Math.max(this.#changedAtMs, stirredAtMs) >= quietMs();
        if (isStill && (this.now.shown > BLANK_CHARACTERS || traffic.wentTo)) return;
        if (nowMs - stirredAtMs >= PATIENCE_MS) return;
      }
      await this.#look();
      if (await isDone?.()) return;
    }
  }

  /** Whether an element came to match. */
  async expect(selector: string): Promise<boolean> {
    while (!this.mustEnd) {
      if (await this.run(matching(selector))) return true;
      if (this.traffic.open === 0 && performance.now() - this.traffic.answeredAtMs >= EXPECTING_MS) break;
      await sleep(TICK_MS);
    }
    return false;
  }

  /** Notes the page as it is at present. */
  async measure(): Promise<Measure> {
    const now = (await this.run<Measure>(MEASURE)) ?? { ...this.now, size: -1, isLoading: true };
    if (now.size !== this.now.size) this.#changedAtMs = performance.now();
    this.now = now;
    return now;
  }

  async #look(): Promise<void> {
    await sleep(TICK_MS);
    if (this.traffic.open === 0) await this.measure();
  }
}
