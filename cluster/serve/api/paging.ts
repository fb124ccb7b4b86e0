// Lists are paged by cursor: the position of the last item given, which callers must treat as opaque.
import { refusal } from './problem.js';

const DEFAULT_LIMIT = 100;
export const MAX_LIMIT = 1000;

export type Paged<Item> = { items: Item[]; next: string | null };
export type Window = Readonly<{ limit: number; after?: string }>;

const MARK = 'after ';
const badCursor = (): Error => refusal('BAD_CURSOR', 'That is no cursor of this list. Pass `next` on as it came.');

export function windowOf(query: URLSearchParams, defaultLimit = DEFAULT_LIMIT): Window {
  const text = query.get('limit') || String(defaultLimit);
  const limit = /^\d+$/.test(text) ? Number(text) : 0;
  if (limit < 1 || limit > MAX_LIMIT) throw refusal('BAD_LIMIT', `limit: Give a whole number from 1 to ${MAX_LIMIT}.`);
  const cursor = query.get('cursor');
  if (!cursor) return { limit };
  const position = Buffer.from(cursor, 'base64url').toString();
  if (!position.startsWith(MARK)) throw badCursor();
  return { limit, after: position.slice(MARK.length) };
}

const cursorAt = (position: string | number): string => Buffer.from(MARK + position).toString('base64url');

/** `items` begin after the cursor. One more than `limit` is read, so that the last page says that it is the last. */
export async function pageByKey<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  limit: number,
  keyOf: (item: Item) => string,
): Promise<Paged<Item>> {
  const taken: Item[] = [];
  for await (const item of items) {
    if (taken.length === limit) return { items: taken, next: cursorAt(keyOf(taken.at(-1) as Item)) };
    taken.push(item);
  }
  return { items: taken, next: null };
}

export function offsetOf({ after = '0' }: Window): number {
  if (!/^\d{1,9}$/.test(after)) throw badCursor();
  return Number(after);
}

/** For a list that is bounded, and held whole. */
export function pageByOffset<Item>(items: readonly Item[], window: Window): Paged<Item> {
  const start = offsetOf(window);
  const end = start + window.limit;
  return { items: items.slice(start, end), next: end < items.length ? cursorAt(end) : null };
}
