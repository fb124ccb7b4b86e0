// Names the pages that an answer lacks because their copies are damaged.
import { clean } from '../../src/text/display.js';
import type { Output } from './output.js';

// A lost file costs thousands of pages, and `verify` lists them all.
const MAX_NAMED = 20;

export function damageNotes(err: Output): Readonly<{ note(message: string): void; end(): void }> {
  const named = new Set<string>();
  let hasMore = false;
  return {
    note(message) {
      if (named.has(message)) return;
      hasMore = named.size === MAX_NAMED;
      if (hasMore) return;
      named.add(message);
      err.note(clean(message));
    },
    end() {
      if (hasMore) err.note('The copies of more pages cannot be read. `shoal verify` lists them all.');
    },
  };
}
