// Answers every request of one tab, from `load` or with a refusal.
import type { Page, Request, Route } from 'playwright-core';
import type { Load, Resource } from '../../ports/renderer.js';
import type { Reason } from '../../reasons/reason.js';
import { Embeds } from './embeds.js';
import { fulfilment, mayRead } from './fulfilment.js';
import { ownHeaders } from './own-headers.js';
import { Refusals } from './refusals.js';

// Ends a page that polls for ever. Later requests fail.
const MAX_REQUESTS = 200;
const REQUESTS_PER_ACTION = 10;
// A body may go to another shard, in one message.
const MAX_POST_BYTES = 1024 * 1024;

// Pictures, fonts and frames add nothing to the DOM. The crawl takes them as links.
const CODE = ['script', 'stylesheet'];
const DATA = ['fetch', 'xhr', 'other'];

export class Traffic {
  /** Requests that wait for shoal. */
  open = 0;
  answeredAtMs = 0;
  /** Scrolls and clicks so far. Each raises the tab's limits. */
  actions = 0;
  wentTo?: string;
  readonly embeds = new Embeds();
  isOver = false;
  /** Lets the tab go to other pages, as a login must. */
  mayLeave = false;
  /** No URL that has one of these in its query is asked for, since URLs are archived. */
  readonly secrets = new Set<string>();
  hasWithheld = false;
  #requests = 0;
  #wasCutShort = false;
  /** What the tab's next navigation gets. */
  #document?: Resource;
  readonly #refused = new Refusals();

  constructor(
    private readonly page: Page,
    source: Resource,
    private readonly load: Load,
  ) {
    this.#document = source;
  }

  get notes(): Reason[] {
    const notes: Reason[] = [];
    const { listed } = this.#refused;
    if (listed) notes.push(['method-refused', ...listed]);
    if (this.#wasCutShort) notes.push(['render-limit', 'requests for one page']);
    return notes;
  }

  async answer(route: Route): Promise<void> {
    const request = route.request();
    if (request.isNavigationRequest()) return this.#navigate(route);
    const isCode = CODE.includes(request.resourceType());
    if (!isCode && !DATA.includes(request.resourceType())) {
      this.embeds.note(request.url(), request.resourceType());
      return route.abort();
    }
    return this.#fetch(route, isCode, (found) => {
      const isAllowed = isCode || mayRead(this.page.url(), request.url(), found);
      return isAllowed ? route.fulfill(fulfilment(found)) : route.abort();
    });
  }

  async #fetch(route: Route, isCode: boolean, give: (found: Resource) => Promise<void>): Promise<void> {
    const request = route.request();
    const body = request.method() === 'POST' ? (request.postDataBuffer() ?? Buffer.alloc(0)) : undefined;
    if (!this.#admit(request, body)) return route.abort();
    this.open++;
    try {
      const headers = isCode ? undefined : await ownHeaders(request, this.page.context());
      const found = await this.load({
        url: request.url(),
        accept: request.headers().accept ?? '*/*',
        isCode,
        headers,
        body,
      });
      await (found ? give(found) : route.abort());
    } finally {
      this.open--;
      this.answeredAtMs = performance.now();
    }
  }

  #admit(request: Request, body: Buffer | undefined): boolean {
    if (this.isOver) return false;
    if (++this.#requests > MAX_REQUESTS + this.actions * REQUESTS_PER_ACTION) {
      this.#wasCutShort = true;
    } else if (!body && request.method() !== 'GET') {
      this.#refused.add(`${request.method()} ${request.url()}`);
    } else if (body && body.length > MAX_POST_BYTES) {
      this.#refused.add(`a POST of over 1 MiB to ${request.url()}`);
    } else if ([...new URL(request.url()).searchParams.values()].some((value) => this.secrets.has(value))) {
      this.hasWithheld = true;
    } else return true;
    return false;
  }

  #navigate(route: Route): Promise<void> {
    const request = route.request();
    if (request.frame() !== this.page.mainFrame()) return route.abort();
    const document = this.#document;
    this.#document = undefined;
    if (document && new URL(document.url).origin === new URL(request.url()).origin) {
      this.answeredAtMs = performance.now();
      return route.fulfill(fulfilment(document));
    }
    if (this.mayLeave) return this.#fetch(route, false, (found) => this.#arrive(route, found));
    if (request.method() === 'GET') this.wentTo ??= request.url();
    else if (++this.#requests <= MAX_REQUESTS) this.#refused.add(`the form for ${request.url()}`);
    // The tab stays on its page: a 204 ends a navigation and leaves the document as it is.
    return route.fulfill({ status: 204 });
  }

  /** The request that follows a real redirect would not be intercepted, so a script takes the tab to where it led. */
  #arrive(route: Route, found: Resource): Promise<void> {
    if (found.url === route.request().url()) return route.fulfill(fulfilment(found));
    this.#document = found;
    const target = JSON.stringify(found.url).replaceAll('<', '\\u003c');
    return route.fulfill({ contentType: 'text/html', body: `<script>location.replace(${target})</script>` });
  }
}
