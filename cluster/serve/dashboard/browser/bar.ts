// The bar above every view: where the user is, the crawl's state, and whether the server still answers.
import { get, token } from './api.js';
import { type Crawl, type Crawls, stateBadge, stateOf } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { plainly } from './lists.js';
import type { Live } from './live.js';
import { pauseButton } from './pause-button.js';
import { HOME, here, prefixOf, route } from './place.js';
import type { Polled } from './polled.js';
import { sitePicker } from './site-picker.js';
import { button, failure } from './widgets.js';
import { moment } from './words.js';

export type Tab = Readonly<{ path: string; title: string; isCurrent: boolean }>;

export class Bar {
  readonly #crumbs = html('div', { class: 'crumbs' });
  readonly #nav = html('nav', { 'aria-label': 'Views' });
  readonly #site = html('div');
  readonly #state = html('span', { role: 'status' });
  readonly #signOut = button('Sign out', () => token.forget());
  readonly #steer;
  readonly element: HTMLElement;
  /** Goes above the view. */
  readonly trouble = html('div');
  #name?: Readonly<{ crawl: string; text: string }>;

  constructor(
    private readonly live: Live,
    private readonly crawls: Polled<Crawls>,
    onFault: (error: unknown) => void,
  ) {
    this.#steer = pauseButton(
      () => here().crawl,
      () => live.refresh(),
      onFault,
    );
    const icon = html('img', { src: '/assets/icon.svg', alt: '' });
    const brand = html('a', { class: 'brand', href: `#/${HOME}` }, icon, 'shoal');
    const controls = html('div', { class: 'controls' }, this.#site, this.#state, this.#steer.element, this.#signOut);
    this.element = html('header', { class: 'top' }, brand, this.#crumbs, controls, this.#nav);
    for (const polled of [live, crawls]) polled.onAnswer(() => this.#draw());
  }

  /** Outside a crawl there are no `tabs`. */
  enter(tabs: readonly Tab[], signal: AbortSignal): void {
    const isInCrawl = tabs.length > 0;
    const tab = ({ path, title, isCurrent }: Tab) =>
      html('a', { href: route(path), 'aria-current': isCurrent && 'page' }, title);
    fill(this.#nav, tabs.map(tab));
    fill(this.#site, isInCrawl && sitePicker(signal));
    this.#nav.hidden = this.#crumbs.hidden = !isInCrawl;
    this.#signOut.hidden = token.get() === null;
    const { crawl } = here();
    if (!isInCrawl || this.#name?.crawl !== crawl) this.#name = undefined;
    if (isInCrawl && crawl !== undefined) {
      const onName = ({ name }: Crawl) => {
        this.#name = { crawl, text: name };
        this.#draw();
      };
      get<Crawl>(prefixOf(crawl), {}, signal).then(onName, () => {}); // The status fails alike, and says why.
    }
    this.#draw();
  }

  #draw(): void {
    const isInCrawl = !this.#nav.hidden;
    const { error, answeredAtMs } = isInCrawl ? this.live : this.crawls;
    const status = isInCrawl && !error ? this.live.status : undefined;
    const isGone = isInCrawl && this.live.isGone;
    const all = html('a', { href: `#/${HOME}` }, 'All crawls');
    fill(this.#crumbs, all, isInCrawl && this.#name && html('strong', {}, this.#name.text));
    fill(this.#state, isInCrawl && !isGone && (error ? stateBadge('unknown') : status && stateBadge(stateOf(status))));
    fill(this.trouble, Boolean(error) && token.get() !== null && troubleOf(error, isGone ? undefined : answeredAtMs));
    this.#steer.update(status);
  }
}

function troubleOf(error: unknown, answeredAtMs: number | undefined): Child {
  const why = plainly(error instanceof Error ? error.message : String(error));
  if (answeredAtMs === undefined) return failure(why);
  const then = moment(new Date(answeredAtMs).toISOString());
  return failure(`${why} The figures below are old: they are from ${then}. This page keeps asking.`);
}
