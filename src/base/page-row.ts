// The one description of a page's row. The JSON of the commands and of the API, the exports' columns, OpenAPI, and the
// types of the library and of the dashboard all follow from it.
//
// To add a column: add a field to `Page` in proto/shoal/v1/reader.proto, fill it in shards/reader/page.ts, and describe
// it at the end of this table, so that no released CSV column moves. The message has a `time` as NAME_ms, and `json` as
// NAME_json. Exports and SQL read it from the column of `urls` (shards/tables/schema.ts) with its name in snake case,
// unless cluster/answers/sql/columns.ts says otherwise.
import type { Outcome } from './outcome.js';

/** `list` is `pages --json` and `GET /pages`; `show` is `show --json` and `GET /page`. */
export type View = 'list' | 'show' | 'export' | 'library';

type Values<Time> = {
  text: string;
  outcome: Outcome;
  integer: number;
  number: number;
  boolean: boolean;
  time: Time;
  timings: Record<string, number>;
  json: unknown;
  headers: Record<string, string>;
};
export type FieldType = keyof Values<never>;
/** A value that is not `required` may be unknown. A `derived` one is worked out when asked for, and is not stored. */
export type PageField = Readonly<{ type: FieldType; in: readonly View[]; required?: true; derived?: true }>;

const OUTPUTS = ['list', 'show', 'export'] as const;
const EVERYWHERE = [...OUTPUTS, 'library'] as const;

// A field's comment is its documentation in the library's `Page`.
const PAGE_FIELDS = {
  url: { type: 'text', in: EVERYWHERE, required: true },
  outcome: { type: 'outcome', in: EVERYWHERE, required: true },
  /** The rule, limit or error behind any outcome but a plain `FETCHED`. */
  reason: { type: 'text', in: EVERYWHERE },
  status: { type: 'integer', in: EVERYWHERE },
  /** The media type, such as `text/html`. */
  type: { type: 'text', in: EVERYWHERE },
  /** Of `body`. */
  charset: { type: 'text', in: EVERYWHERE },
  depth: { type: 'integer', in: EVERYWHERE, required: true },
  /** The page that led here. */
  via: { type: 'text', in: EVERYWHERE },
  title: { type: 'text', in: EVERYWHERE },
  bytes: { type: 'integer', in: OUTPUTS },
  responseMs: { type: 'number', in: OUTPUTS },
  fetchedAt: { type: 'time', in: EVERYWHERE },
  redirectTo: { type: 'text', in: EVERYWHERE },
  duplicateOf: { type: 'text', in: OUTPUTS },
  truncated: { type: 'boolean', in: OUTPUTS, required: true },
  noindex: { type: 'boolean', in: OUTPUTS, required: true },
  inSitemap: { type: 'boolean', in: OUTPUTS, required: true },
  lastmod: { type: 'time', in: OUTPUTS },
  nofollow: { type: 'boolean', in: ['show'], required: true },
  links: { type: 'integer', in: ['show'], required: true },
  attempts: { type: 'integer', in: ['show'], required: true },
  address: { type: 'text', in: ['show'] },
  timings: { type: 'timings', in: ['show'], required: true },
  description: { type: 'text', in: ['export'], derived: true },
  h1: { type: 'text', in: ['export'], derived: true },
  lang: { type: 'text', in: ['export'], derived: true },
  canonical: { type: 'text', in: ['export'], derived: true },
  hreflang: { type: 'json', in: ['export'], derived: true },
  words: { type: 'integer', in: ['export'], derived: true },
  indexable: { type: 'boolean', in: ['export'], derived: true },
  inlinks: { type: 'integer', in: ['export'], derived: true },
  outlinks: { type: 'integer', in: ['export'], derived: true },
  rank: { type: 'number', in: ['export'], derived: true },
  /** What the plugin's `extract` returned. */
  data: { type: 'json', in: ['show', 'export', 'library'] },
  /** What `reason` says, for a program, such as `max-depth`. A later shoal may add codes. */
  reasonCode: { type: 'text', in: EVERYWHERE },
  /** As the page gives it. Several names are joined with commas. */
  author: { type: 'text', in: ['export', 'library'], derived: true },
  /** When the page says that it was published. */
  publishedAt: { type: 'time', in: ['export', 'library'], derived: true },
  /** When the page says that it was last changed. */
  modifiedAt: { type: 'time', in: ['export', 'library'], derived: true },
  host: { type: 'text', in: ['export'], derived: true, required: true },
  /** The same for two URLs that are one page. */
  key: { type: 'text', in: ['export'], derived: true, required: true },
  /** Of the latest response, by lower-case name. */
  headers: { type: 'headers', in: ['export'], derived: true },
  /** Where the latest response's record lies. */
  warcFile: { type: 'text', in: ['export'], derived: true },
  warcOffset: { type: 'integer', in: ['export'], derived: true },
  warcLength: { type: 'integer', in: ['export'], derived: true },
} as const satisfies Record<string, PageField>;

export type Fields = typeof PAGE_FIELDS;
export type FieldName = keyof Fields;
type NameIn<V, Name extends keyof Fields> = V extends Fields[Name]['in'][number] ? Name : never;
type RequiredName = { [Name in keyof Fields]: Fields[Name] extends { required: true } ? Name : never }[keyof Fields];

/** The fields of a view. Mapping over `keyof Fields` is what carries their comments along. */
export type PageRow<V extends View, Time> = {
  [Name in keyof Fields as NameIn<V, Name> & RequiredName]: Values<Time>[Fields[Name]['type']];
} & {
  [Name in keyof Fields as Exclude<NameIn<V, Name>, RequiredName>]?: Values<Time>[Fields[Name]['type']];
};

/** As JSON, where a time is ISO 8601 and what is unknown is `null`. */
export type PageJson<V extends View> = {
  [Name in keyof Fields as NameIn<V, Name>]:
    | Values<string>[Fields[Name]['type']]
    | (Name extends RequiredName ? never : null);
};

export const fieldsIn = (view: View): [string, PageField][] =>
  Object.entries<PageField>(PAGE_FIELDS).filter(([, field]) => field.in.includes(view));
