// What the long lists share.
import { type Child, html } from './dom.js';
import { field, form, input } from './forms.js';
import { here, type Query, routeWith } from './place.js';
import { readable } from './readable.js';
import { empty, note } from './widgets.js';
import { label } from './words.js';

/** Those of the address's parameters that every list takes, and these. */
export function listQuery(...names: string[]): Query {
  const { query } = here();
  return Object.fromEntries(['site', 'sort', 'contains', ...names].map((name) => [name, query.get(name) ?? undefined]));
}

/** It keeps the rest of the address, such as the order, and goes back to the first page. */
export function filters(...fields: Child[]): HTMLElement {
  const words = field('Contains', input('contains', 'Any words', here().query.get('contains')));
  return form('Filter', [fields, words], async (values) => {
    const next = routeWith({ ...values, at: undefined });
    if (next === location.hash) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = next;
    return undefined;
  });
}

export const noMatch = (all: string): Child => empty('Nothing matches', html('a', { href: all }, 'Clear the filters'));

/** A reason or a detail from the server, in the reader's words. */
export const plainly = (text: string): string => readable(text).replace(/\(([A-Z_]{4,})\)/g, (_, code) => `(${label(code)})`);
export const reasonNote = (text: string | null): Child => text && note(plainly(text));
