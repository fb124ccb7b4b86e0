// What the long lists share.
import { type Child, html } from './dom.js';
import { inFormWords } from './form-words.js';
import { field, filterForm, input } from './forms.js';
import { here, type Query } from './place.js';
import { readable } from './readable.js';
import { empty, note } from './widgets.js';
import { label } from './words.js';

/** Those of the address's parameters that every list takes, and these. */
export function listQuery(...names: string[]): Query {
  const { query } = here();
  return Object.fromEntries(['site', 'sort', 'contains', ...names].map((name) => [name, query.get(name) ?? undefined]));
}

export const filters = (...fields: Child[]): HTMLElement =>
  filterForm('Filter', fields, field('Contains', input('contains', 'Any words', here().query.get('contains'))));

export const noMatch = (all: string): Child => empty('Nothing matches', html('a', { href: all }, 'Clear the filters'));

/** A reason from the server, in the reader's words. */
export const plainly = (reason: string): string => readable(inFormWords(reason));
export const reasonNote = (text: string | null): Child => text && note(plainly(text));

/** What the audit says can quote a page, whose words must stay as they are. */
export function detailNote(detail: string): Child {
  const failure = /(?<=could not be fetched \()[A-Z_]+(?=\)$)/;
  return note(readable(detail).replace(failure, label));
}
