// The rows that `--each` and `--field` pick out of one page.
import { elementValue } from './element-value.js';
import { type Graph, graphIn, ldValues } from './ld-path.js';
import { baseOf } from './page-text.js';
import type { Each, Origin, Picker } from './picker.js';
import { findEvery } from './selector.js';
import { attributeOf, type Element, type Node, type Tree } from './tree.js';

/** `bytes` is the size of its body, and `headers` are by lower-case name. */
export type Document = Readonly<{
  url: string;
  bytes: number;
  tree?: Tree;
  json?: unknown;
  headers?: Readonly<Record<string, string>>;
}>;
/** A row has a JSON value for each field. With `isCut` the page had more than the limits allow. */
export type Picked = Readonly<{ rows: unknown[][]; isCut: boolean }>;

type Match = Readonly<{ node?: Node; json?: unknown }>;

export const MAX_ROWS = 100_000;
// Nested matches repeat their text, so a small page could give hundreds of times its size. Memory holds the rows of
// many small pages or of a few large ones, and a page's rows must fit one gRPC message.
const roomFor = (bytes: number): number => Math.min(1_000_000 + 4 * bytes, 16_000_000);

/** Without `each` there is one row, and only its lists are cut. */
export function pickRows({ each, fields }: Picker, document: Document): Picked {
  const reader = new Reader(document, each);
  let room = roomFor(document.bytes);
  const fits = (value: unknown): boolean => {
    room -= JSON.stringify(value).length + 1;
    return room >= 0;
  };
  const rowOf = (match: Match): unknown[] =>
    fields.map(({ origin, isList }) => {
      const list: unknown[] = [];
      for (const value of reader.values(origin, match, isList)) {
        const isRoomy = (!isList && !each) || fits(value);
        if (!isList) return value;
        if (!isRoomy) break;
        list.push(value);
      }
      if (!isList && each) fits(null);
      return isList ? list : null;
    });

  const rows: unknown[][] = [];
  for (const match of reader.matches) {
    const row = rowOf(match);
    if (each && (room < 0 || rows.length === MAX_ROWS)) return { rows, isCut: true };
    rows.push(row);
  }
  return { rows, isCut: room < 0 };
}

class Reader {
  readonly matches: readonly Match[];
  #base?: string;
  #graph?: Graph;
  #matchesHaveLd?: boolean;
  readonly #pageLd = new Map<Origin, unknown[]>();

  constructor(
    private readonly document: Document,
    each: Each | undefined,
  ) {
    const { tree, json } = document;
    const page = { node: tree, json };
    if (each === undefined) this.matches = [page];
    else if (each.kind !== 'css') this.matches = Array.from(this.values(each, page, false), (json) => ({ json }));
    else this.matches = tree ? findEvery(each.search(tree), MAX_ROWS + 1).map((node) => ({ node })) : [];
  }

  *values(origin: Origin, { node, json }: Match, isList: boolean): Iterable<unknown> {
    switch (origin.kind) {
      case 'header': {
        const value = this.document.headers?.[origin.header];
        if (value !== undefined) yield* isList ? value.split('\n') : [value];
        return;
      }
      case 'json': {
        const values = json === undefined ? [] : origin.path(json);
        // `tags[]=$.tags` means the same as `tags[]=$.tags[*]`.
        const [only] = values;
        return yield* isList && values.length === 1 && (only === null || Array.isArray(only)) ? (only ?? []) : values;
      }
      case 'ld':
        return yield* this.#ldValues(origin, node);
      case 'css': {
        if (node === undefined) return;
        const { attribute } = origin;
        const { test, roots } = origin.search(node);
        const wanted = (element: Element) =>
          test(element) && (!attribute || attributeOf(element, attribute) !== undefined);
        for (const element of findEvery({ test: wanted, roots }, isList ? undefined : 1))
          yield elementValue(element, attribute, this.#baseUrl);
      }
    }
  }

  readonly #baseUrl = (): string => {
    this.#base ??= baseOf(this.document.tree as Tree, this.document.url);
    return this.#base;
  };

  /** Where any match has JSON-LD of its own, one without must not get its neighbour's. */
  #ldValues(origin: Origin & { kind: 'ld' }, node: Node | undefined): Iterable<unknown> {
    const { tree } = this.document;
    if (tree === undefined) return [];
    if (node !== undefined && node !== tree) {
      this.#matchesHaveLd ??= this.matches.some((match) => graphIn(match.node as Node).tops.length > 0);
      if (this.#matchesHaveLd) return ldValues(graphIn(node), origin.path);
    }
    this.#graph ??= graphIn(tree);
    const values = this.#pageLd.get(origin) ?? [...ldValues(this.#graph, origin.path)];
    this.#pageLd.set(origin, values);
    return values;
  }
}
