// The links of a page that has just been read. They are stored and offered in the form that the scanner gave them.
import {
  countOf,
  isRun,
  type Link,
  type LinkRow,
  type LinkRun,
  rowOf,
  type Targets,
  targetsIn,
  unpack,
} from '../../src/content/links/link.js';
import type { StoredLinks } from './record.js';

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

/** The JSON of a row of links, in pieces. */
export function jsonOf(row: object): (string | Buffer)[] {
  if (!(row instanceof FoundLinks)) return [JSON.stringify(row)];
  const pieces: (string | Buffer)[] = [];
  let text = row.base === undefined ? '{"links":[' : `{"base":${JSON.stringify(row.base)},"links":[`;
  row.found.forEach((item, index) => {
    if (index > 0) text += ',';
    if (isRun(item)) pieces.push(text, item.rows);
    text = isRun(item) ? '' : text + JSON.stringify(rowOf(item));
  });
  pieces.push(`${text}]}`);
  return pieces;
}

export function* targetsOf(stored: StoredLinks): Generator<Targets> {
  if (!(stored instanceof FoundLinks)) {
    for (const [href, kind, , rel] of stored.links) yield { hrefs: [href], kind, rel };
    return;
  }
  for (const item of stored.found) {
    if (isRun(item)) yield* targetsIn(item);
    else yield { hrefs: [item.href], kind: item.kind, rel: item.rel };
  }
}
