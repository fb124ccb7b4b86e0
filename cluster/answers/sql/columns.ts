// The public tables, as `shoal sql` and every export give them: each column's type, and the SQL of its value.
import { type FieldName, type FieldType, fieldsIn } from '../../../src/base/page-row.js';

/** `type` is DuckDB's. */
export type Column = Readonly<{ name: string; type: string; value: string }>;

const TYPES: Readonly<Record<FieldType, string>> = {
  text: 'VARCHAR',
  outcome: 'VARCHAR',
  integer: 'BIGINT',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  time: 'TIMESTAMPTZ',
  timings: 'JSON',
  json: 'JSON',
  headers: 'MAP(VARCHAR, VARCHAR)',
};

const time = (ms: string): string => `make_timestamptz(trunc(${ms})::BIGINT * 1000)`;
/** A PDF without text has no facts to show. */
const fact = (value: string): string => `if(c.fault IS NULL, ${value}, NULL)`;
const said = (column: string): string => fact(`nullif(c.${column}, '')`);

/** Over `urls u`, `contents c` and `ranks r`. Any other is the column of `urls` with its name in snake case. */
const PAGE_VALUES: Readonly<Partial<Record<FieldName, string>>> = {
  reason: 'coalesce(c.fault_reason, u.reason)',
  reasonCode: 'coalesce(c.fault_code, u.reason_code)',
  // A PDF is first read after the crawl.
  title: `if(c.is_read AND c.type LIKE '%pdf', nullif(c.title, ''), u.title)`,
  fetchedAt: time('u.fetched_at_ms'),
  lastmod: time('u.lastmod_ms'),
  description: said('description'),
  h1: said('h1'),
  lang: said('lang'),
  canonical: said('canonical'),
  hreflang: `if(len(c.hreflang) > 0, to_json([{lang: h.lang, url: h.url} FOR h IN c.hreflang]), NULL)`,
  words: fact('c.words'),
  indexable: `u.outcome = 'FETCHED' AND NOT u.noindex AND coalesce(c.canonical_key, u.key) = u.key`,
  inlinks: 'coalesce(r.inlinks, 0)',
  outlinks: 'u.links',
  rank: 'r.rank',
  // A plugin that cuts a text may leave half of a surrogate pair, which DuckDB takes for no JSON.
  data: String.raw`coalesce(TRY_CAST(u.data_json AS JSON),
    TRY_CAST(regexp_replace(u.data_json, '\\ud[89a-f]..', '\\ufffd', 'g') AS JSON))`,
  author: said('author'),
  publishedAt: 'TRY_CAST(c.published_at AS TIMESTAMPTZ)',
  modifiedAt: 'TRY_CAST(c.modified_at AS TIMESTAMPTZ)',
};

const textColumn = (name: string, value: string): Column => ({ name, type: TYPES.text, value });

const FIELDS = fieldsIn('export').map(([name, { type }]): Column => {
  const value = PAGE_VALUES[name as FieldName] ?? `u.${name.replace(/[A-Z]/g, '_$&').toLowerCase()}`;
  return { name, type: TYPES[type], value };
});

// Spreadsheets and scripts count columns. So `--field`s and `text` stay right after `data`, and newer columns follow.
const FIXED = FIELDS.findIndex(({ name }) => name === 'data') + 1;
export const FIRST_PAGE_COLUMNS = FIELDS.slice(0, FIXED);
export const LATER_PAGE_COLUMNS = FIELDS.slice(FIXED);
export const TEXT_COLUMN = textColumn('text', fact('c.text'));

export const COLUMNS = {
  pages: [...FIRST_PAGE_COLUMNS, TEXT_COLUMN, ...LATER_PAGE_COLUMNS],
  links: [
    textColumn('from', 'l.source_url'),
    textColumn('to', 'l.target_url'),
    ...['kind', 'text', 'rel', 'href'].map((name) => textColumn(name, `l.${name}`)),
    textColumn('toKey', 'l.target_key'),
  ],
  issues: ['url', 'kind', 'detail', 'severity', 'fix'].map((name) => textColumn(name, `i.${name}`)),
} as const satisfies Record<string, readonly Column[]>;

export type PublicTable = keyof typeof COLUMNS;
export const PUBLIC_TABLES = Object.keys(COLUMNS) as PublicTable[];

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const selectList = (columns: readonly Column[]): string =>
  columns.map(({ name, type, value }) => `(${value})::${type} AS ${quoted(name)}`).join(', ');
