// One page in a browser context of its own, from its stored response to its DOM once that has come to rest.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext, Page, Route } from 'playwright-core';
import { messageOf } from '../../base/errors.js';
import type { Load, Rendering, Resource } from '../../ports/renderer.js';
import { fulfilment, mayRead } from './fulfilment.js';

/** `ownMs` does not run while the page waits for shoal, whose pace is no fault of the page's. `totalMs` does. */
export type Deadlines = Readonly<{ ownMs: number; totalMs: number }>;
export const DEADLINES: Deadlines = { ownMs: 20_000, totalMs: 300_000 };
export const CRASHED: Rendering = { fault: 'Its tab crashed.' };

const TICK_MS = 100;
// The DOM is taken once it has been still for this long.
const QUIET_MS = 500;
// A page that is still blank, or never still, is waited for this long after its last request.
const PATIENCE_MS = 3000;
const BLANK_CHARACTERS = 30;
// A tab has this long to give its DOM after a deadline, and again to close.
const GRACE_MS = 3000;
// Ends a page that polls for ever. Later requests fail.
const MAX_REQUESTS = 200;
const MAX_DOM_CHARACTERS = 16_000_000;

// Pictures, fonts and frames add nothing to the DOM. The crawl takes them as links.
const CODE = ['script', 'stylesheet'];
const DATA = ['fetch', 'xhr', 'other'];

const MEASURE =
  '[document.documentElement.outerHTML.length, document.body?.innerText.trim().length ?? 0, document.readyState]';

export class Tab {
  #page?: Page;
  #isServed = false;
  #wentTo?: string;
  #requests = 0;
  #open = 0;
  #answeredAtMs = 0;
  #isLate = false;
  #isOver = false;

  constructor(
    private readonly source: Resource,
    private readonly load: Load,
    private readonly deadlines: Deadlines,
  ) {}

  async render(browser: Browser, userAgent: string): Promise<Rendering> {
    let context: BrowserContext | undefined;
    try {
      context = await browser.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false });
      await context.route('**/*', (route) => this.#answer(route).catch(() => route.abort().catch(() => {})));
      const page = await context.newPage();
      this.#page = page;
      page.on('popup', (popup) => void popup.close().catch(() => {}));
      return await Promise.race([this.#read(page), this.#watch()]);
    } catch (error) {
      if (/crashed/i.test(messageOf(error))) return CRASHED;
      return { fault: `Its tab failed: ${messageOf(error).split('\n', 1)[0]?.slice(0, 200)}` };
    } finally {
      this.#isOver = true;
      await Promise.race([context?.close().catch(() => {}), sleep(GRACE_MS, undefined, { ref: false })]);
    }
  }

  async #read(page: Page): Promise<Rendering> {
    await page.goto(this.source.url, { waitUntil: 'commit', timeout: 0 });
    let lastSize = -1;
    let changedAtMs = 0;
    while (!this.#isLate) {
      await sleep(TICK_MS);
      if (this.#open > 0) continue;
      const [size, characters, state] = await page.evaluate<[number, number, string]>(MEASURE);
      if (size > MAX_DOM_CHARACTERS) return { fault: `Its DOM has more than ${MAX_DOM_CHARACTERS} characters.` };
      const nowMs = performance.now();
      if (size !== lastSize) changedAtMs = nowMs;
      lastSize = size;
      if (this.#open > 0 || state === 'loading') continue;
      const isStill = nowMs - Math.max(changedAtMs, this.#answeredAtMs) >= QUIET_MS;
      if ((isStill && (characters > BLANK_CHARACTERS || this.#wentTo)) || nowMs - this.#answeredAtMs >= PATIENCE_MS)
        break;
    }
    return { html: await page.content(), wentTo: this.#wentTo };
  }

  async #watch(): Promise<Rendering> {
    const { ownMs, totalMs } = this.deadlines;
    for (let own = 0, total = 0; own < ownMs && total < totalMs && !this.#isOver; total += TICK_MS) {
      await sleep(TICK_MS);
      if (this.#open === 0) own += TICK_MS;
    }
    this.#isLate = true;
    await sleep(GRACE_MS, undefined, { ref: false });
    return { fault: 'Its scripts were still running at the deadline.' };
  }

  async #answer(route: Route): Promise<void> {
    const request = route.request();
    if (request.isNavigationRequest()) return this.#navigate(route);
    const isCode = CODE.includes(request.resourceType());
    // A crawler changes nothing on a server, so it sends nothing but GET.
    const isWanted = request.method() === 'GET' && (isCode || DATA.includes(request.resourceType()));
    if (!isWanted || this.#isOver || ++this.#requests > MAX_REQUESTS) return route.abort();
    this.#open++;
    try {
      const found = await this.load({ url: request.url(), accept: request.headers().accept ?? '*/*', isCode });
      const isAllowed = found && (isCode || mayRead(this.source.url, request.url(), found));
      await (isAllowed ? route.fulfill(fulfilment(found)) : route.abort());
    } finally {
      this.#open--;
      this.#answeredAtMs = performance.now();
    }
  }

  /** The tab stays on its page: a 204 ends a navigation and leaves the document as it is. */
  #navigate(route: Route): Promise<void> {
    const request = route.request();
    if (request.frame() !== this.#page?.mainFrame()) return route.abort();
    if (this.#isServed) {
      if (request.method() === 'GET') this.#wentTo ??= request.url();
      return route.fulfill({ status: 204 });
    }
    this.#isServed = true;
    this.#answeredAtMs = performance.now();
    return route.fulfill(fulfilment(this.source));
  }
}
