// The pieces that views are made of.
import { type Child, html, svg } from './dom.js';
import { inFormWords } from './form-words.js';
import { here, route, routeWith } from './place.js';
import { readable } from './readable.js';
import { count, label, toneOf } from './words.js';

/** `signal` ends when the user leaves the view. */
export type View = (query: URLSearchParams, signal: AbortSignal) => Child;
/** With `sortsBy`, its heading sorts the list by that field. */
export type Column<Row> = readonly [
  title: string,
  cell: (row: Row) => Child,
  kind?: 'figure' | 'wide',
  sortsBy?: string,
];
type Bar = { name: string; count: number; href?: string };

/** A crawled URL leads to its record, never to the site: so its scheme cannot matter. */
export const pageLink = (url: string, text: string = readable(url)): Child =>
  html('a', { href: route('page', { url }), class: 'url' }, text);

export const badge = (code: string): Child => html('span', { class: `badge ${toneOf(code)}` }, label(code));
export const note = (...text: Child[]): Child => html('p', { class: 'note' }, text);
export const grid = (...cards: Child[]): Child => html('div', { class: 'grid' }, cards);

export const heading = (title: string, about: Child): Child =>
  html('header', {}, html('h1', { tabindex: -1 }, title), note(about));

export const card = (title: string, ...body: Child[]): HTMLElement =>
  html('section', { class: 'card' }, title !== '' && html('h2', {}, title), body);

export const empty = (title: string, ...advice: Child[]): Child =>
  html('div', { class: 'empty' }, html('strong', {}, title), note(advice));

export const failure = (error: unknown): Child =>
  html(
    'p',
    { class: 'notice bad', role: 'alert' },
    inFormWords(error instanceof Error ? error.message : String(error)),
  );

export function facts(pairs: readonly (readonly [string, Child])[], look: 'tiles' | 'facts'): Child {
  const fact = ([name, value]: readonly [string, Child]) =>
    value && html('div', {}, html('dt', {}, name), html('dd', {}, value));
  return html('dl', { class: look }, pairs.map(fact));
}

export function button(text: string, onClick: () => void, name?: string): HTMLButtonElement {
  const element = html('button', { type: 'button', 'aria-label': name }, text);
  element.addEventListener('click', onClick);
  return element;
}

function columnHead<Row>([title, , kind, field]: Column<Row>): Child {
  if (field === undefined) return html('th', { scope: 'col', class: kind }, title);
  const now = here().query.get('sort');
  const order = now === field ? 'ascending' : now === `-${field}` && 'descending';
  const href = routeWith({ sort: now === field ? `-${field}` : field, at: undefined });
  return html('th', { scope: 'col', class: kind, 'aria-sort': order }, html('a', { href }, title));
}

/** On a phone each row becomes a card, and `data-title` labels its cells. */
export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): Child {
  const heads = columns.map(columnHead);
  const cells = (row: Row) =>
    columns.map(([title, cell, kind]) => html('td', { class: kind, 'data-title': title }, cell(row)));
  const body = rows.map((row) => html('tr', {}, cells(row)));
  return html(
    'div',
    { class: 'scroll' },
    html('table', {}, html('thead', {}, html('tr', {}, heads)), html('tbody', {}, body)),
  );
}

export function bars(rows: readonly Bar[], format: (amount: number) => string = count): Child {
  if (rows.length === 0) return note('Nothing yet.');
  const most = Math.max(Number.MIN_VALUE, ...rows.map((row) => row.count));
  const bar = ({ name, count: amount, href }: Bar) => {
    const text = /^[A-Z_]+$/.test(name) ? label(name) : name;
    const length = svg('rect', { width: `${(100 * amount) / most}%`, height: '100%', rx: 4 });
    return html(
      'li',
      {},
      html(href ? 'a' : 'span', { href }, text),
      svg('svg', { class: toneOf(name), 'aria-hidden': 'true' }, length),
      html('span', { class: 'figure' }, format(amount)),
    );
  };
  return html('ul', { class: 'bars' }, rows.map(bar));
}
