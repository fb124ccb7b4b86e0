// Parts of a view that wait for the API: each has a loading state and an error state that can try again.
import type { List } from './answers.js';
import { get, type Query } from './api.js';
import { type Child, fill, html } from './dom.js';
import { button, failure } from './widgets.js';

const PAGE_ROWS = 50;

const waiting = (): Child => html('p', { class: 'loading', role: 'status' }, 'Loading…');

export function loaded(draw: () => Promise<Child>): HTMLElement {
  const container = html('div', { class: 'stack' });
  const load = async () => {
    fill(container, waiting());
    fill(container, await draw().catch((error) => [failure(error), button('Try again', load)]));
  };
  void load();
  return container;
}

type Listing<Item> = Readonly<{
  path: string;
  query?: Query;
  signal: AbortSignal;
  draw(items: Item[]): Child;
  none: Child;
}>;

/** One page of a list at a time, so that a list of any length costs the same. */
export function paged<Item>({ path, query, signal, draw, none }: Listing<Item>): HTMLElement {
  const container = html('div');
  const show = (cursors: readonly string[]) => {
    const turn = (to: readonly string[]) => () => {
      show(to);
      container.tabIndex = -1;
      container.focus();
    };
    const page = loaded(async () => {
      const list = await get<List<Item>>(path, { ...query, limit: PAGE_ROWS, cursor: cursors.at(-1) }, signal);
      const { items, next } = list;
      if (items.length === 0 && cursors.length === 0 && !next) return gapsIn(list) || none;
      const back = cursors.length > 0 && button('Previous', turn(cursors.slice(0, -1)));
      const on = next && button('Next', turn([...cursors, next]));
      return [
        gapsIn(list),
        draw(items),
        (back || on) && html('div', { class: 'pager' }, back, `Page ${cursors.length + 1}`, on),
      ];
    });
    container.replaceChildren(page);
  };
  show([]);
  return container;
}

function gapsIn({ missingShards, truncated }: List<unknown>): Child {
  const warning = (text: string) => html('p', { class: 'notice warn' }, text);
  if (missingShards) return warning(`This list is partial. No answer came from ${missingShards.join(', ')}.`);
  return truncated && warning('This list is too long to show whole. The command line gives all of it.');
}
