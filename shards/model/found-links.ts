// The links of a page that has just been read. They are stored and offered in the form that the scanner gave them.
import {
  countOf,
  isRun,
  type Link,
  type LinkKind,
  type LinkRow,
  type LinkRun,
  rowOf,
  unpack,
  visitTargets,
} from '../../src/content/links/link.js';
import type { StoredLinks } from './record.js';

/** Places that links of one kind lead to. Fragments and repeats may have been left out. */
type Targets = Readonly<{ hrefs: readonly string[]; kind: LinkKind; rel: string }>;

export class FoundLinks implements StoredLinks {
  constructor(
    readonly base: string | undefined,
    readonly found: readonly (Link | LinkRun)[],
  ) {}

  get count(): number {
    return countOf(this.found);
  }

  /** Made anew each time. */
  get links(): readonly LinkRow[] {
    return unpack(this.found).map(rowOf);
  }
}

const COMMA = Buffer.from(',');

/** The JSON of a row of links, in pieces. */
export function jsonOf(row: object): (string | Buffer)[] {
  if (!(row instanceof FoundLinks)) return [JSON.stringify(row)];
  const stretches: (Buffer | LinkRow[])[] = [];
  for (const item of row.found) {
    const last = stretches.at(-1);
    if (isRun(item)) stretches.push(item.rows);
    else if (Array.isArray(last)) last.push(rowOf(item));
    else stretches.push([rowOf(item)]);
  }
  const pieces: (string | Buffer)[] = [];
  for (const rows of stretches) pieces.push(COMMA, Array.isArray(rows) ? JSON.stringify(rows).slice(1, -1) : rows);
  // The opening takes the place of the first comma.
  pieces[0] = row.base === undefined ? '{"links":[' : `{"base":${JSON.stringify(row.base)},"links":[`;
  pieces.push(']}');
  return pieces;
}

export function targetsOf(stored: StoredLinks): Targets[] {
  const groups: (Targets & { hrefs: string[] })[] = [];
  const add = (href: string, kind: LinkKind, rel: string): void => {
    const last = groups.at(-1);
    if (last?.kind === kind && last.rel === rel) last.hrefs.push(href);
    else groups.push({ hrefs: [href], kind, rel });
  };
  if (stored instanceof FoundLinks) visitTargets(stored.found, add);
  else for (const [href, kind, , rel] of stored.links) add(href, kind, rel);
  return groups;
}
