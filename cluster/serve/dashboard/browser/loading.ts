// Parts of a view that wait for the API: each has a loading state and an error state that can try again.
import type { List } from './answers.js';
import { ApiError, get } from './api.js';
import { type Child, fill, html } from './dom.js';
import { downloadButton } from './download-button.js';
import { here, type Query, routeWith } from './place.js';
import { button, failure } from './widgets.js';
import { count } from './words.js';

const PAGE_ROWS = 50;

const PATIENCE_MS = 1500;

type Preparation = { step: 'tables' | 'check' | 'audit' | null; urls?: number; total?: number };

function wordsFor({ step, urls, total }: Preparation): string {
  if (step === null) return 'Loading…';
  const read = total ? `: ${count(urls)} of ${count(total)} URLs` : '';
  const doing = { tables: `Reading the crawl${read}`, check: 'Going through the links', audit: 'Auditing the pages' };
  return `${doing[step]}. For a large crawl this takes some minutes the first time. It goes on if you leave.`;
}

/** For as long as it is on the page, it says what the server is busy with. */
function waiting(): Child {
  const element = html('p', { class: 'loading', role: 'status' }, 'Loading…');
  const explain = async () => {
    if (!element.isConnected) return;
    element.textContent = wordsFor(await get<Preparation>('/preparation').catch(() => ({ step: null })));
    setTimeout(explain, PATIENCE_MS);
  };
  setTimeout(explain, PATIENCE_MS);
  return element;
}

/** A mistake in what was typed stays one. */
const mayPass = (error: unknown): boolean => !(error instanceof ApiError && error.status === 400);

export function loaded(draw: () => Promise<Child>): HTMLElement {
  const container = html('div', { class: 'stack' });
  const load = async () => {
    fill(container, waiting());
    fill(container, await draw().catch((error) => [failure(error), mayPass(error) && button('Try again', load)]));
  };
  void load();
  return container;
}

type Listing<Item, Answer> = Readonly<{
  path: string;
  query?: Query;
  signal: AbortSignal;
  draw(items: Item[]): Child;
  /** For what the answer holds besides its items. */
  onList?(list: Answer): void;
  none: Child;
  /** The parameter of the address that holds its place, where a view has several lists. */
  placeName?: string;
  hasCsv?: boolean;
}>;

/** One page of a list at a time, so that a list of any length costs the same. Its place is `NUMBER.CURSOR`. */
export function paged<Item, Answer extends List<Item> = List<Item>>(listing: Listing<Item, Answer>): HTMLElement {
  const { path, query, signal, draw, onList, none, placeName = 'at', hasCsv } = listing;
  const place = here().query.get(placeName) ?? '';
  const [, number = '1', cursor] = /^(\d+)\.(.+)$/.exec(place) ?? [];
  const link = (text: string, to: string) => html('a', { href: routeWith({ [placeName]: to }) }, text);
  return loaded(async () => {
    const list = await get<Answer>(path, { ...query, limit: PAGE_ROWS, cursor }, signal);
    onList?.(list);
    if (list.items.length === 0 && !cursor && !list.next) return gapsIn(list) || none;
    const next = list.next && `${Number(number) + 1}.${list.next}`;
    // A cursor only leads on, so the tab remembers the way back.
    if (next) sessionStorage.setItem(`${path} ${next}`, place);
    const previous = sessionStorage.getItem(`${path} ${place}`);
    const back = cursor && link(previous === null ? 'First' : 'Previous', previous ?? '');
    const save = hasCsv && downloadButton('Download as CSV', path, { ...query, format: 'csv' });
    const turns = (back || next) && [back, `Page ${number}`, next && link('Next', next)];
    return [
      gapsIn(list),
      save && html('div', { class: 'above-list' }, save),
      draw(list.items),
      turns && html('div', { class: 'pager' }, turns),
    ];
  });
}

function gapsIn({ missingShards, truncated }: List<unknown>): Child {
  const warning = (text: string) => html('p', { class: 'notice warn' }, text);
  if (missingShards) return warning(`This list is partial. No answer came from ${missingShards.join(', ')}.`);
  return truncated && warning('This list is too long to show whole. Narrow it with a filter.');
}
