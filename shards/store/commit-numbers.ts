// Commits are numbered, so that one which RocksDB's log has lost shows.
//
// Invariant: each commit adds the key of its own number and deletes that of the one before. So a store has one such
// key, unless a commit is missing and a later one is there.
import { END, type Store, type Write } from '../../src/ports/store.js';
import { COMMIT_PREFIX, fromSortable, sortable } from '../model/keys.js';

const keyOf = (commit: number): string => COMMIT_PREFIX + sortable(commit);

export function numbering(commit: number): Write[] {
  return [
    [keyOf(commit - 1), undefined],
    [keyOf(commit), '0'],
  ];
}

/** The first commit that is missing from among the others. */
export async function firstGapIn(store: Store): Promise<number | undefined> {
  const [first, second] = await store.scan(COMMIT_PREFIX, COMMIT_PREFIX + END, 2);
  return first && second && fromSortable(first[0].slice(COMMIT_PREFIX.length)) + 1;
}
