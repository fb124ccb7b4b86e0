// Who links to a URL or a host. The links are sorted by target, so a look-up reads few of them.
import { literal } from '../../../shards/tables/duck.js';
import type { Client } from '../../client/client.js';
import { openTables, type Tables, type TablesOptions } from '../../tables/tables.js';

// Up to this many redirects into the target, or linking pages, are named in a query, so that it can skip the rest.
export const MAX_NAMED_KEYS = 1000;

/** A host is a name, or a name and a port. */
export type LinkTarget = Readonly<{ urls: readonly string[]; hosts: readonly string[] }>;

export type Backlink = Readonly<{
  from: string;
  /** Absolute, with its fragment. */
  to: string;
  kind: string;
  text: string;
  rel: string;
  /** Set where `to` is not the target, but redirects to this URL of it. */
  redirectsTo?: string;
  /** The page is on the host that the link ends at. */
  isInternal: boolean;
  /** The page asks that none of its links be followed. */
  isPageNofollow: boolean;
}>;

type Row = Omit<Backlink, 'redirectsTo' | 'isInternal'> & Readonly<{ end: string | null }>;

/** Page by page, and in each page's own order. */
export async function* backlinksOf(
  client: Client,
  target: LinkTarget,
  options: TablesOptions = {},
): AsyncIterable<Backlink> {
  const tables = await openTables(client, { ...options, needs: 'links' });
  try {
    for await (const { end, ...link } of tables.stream<Row>(await lookUp(tables, target))) {
      const redirectsTo = end === null ? undefined : tables.urls.parse(end)?.url;
      yield { ...link, redirectsTo, isInternal: siteNameOf(link.from) === siteNameOf(redirectsTo ?? link.to) };
    }
  } finally {
    await tables.close();
  }
}

async function lookUp(tables: Tables, { urls, hosts }: LinkTarget): Promise<string> {
  const keys = urls.flatMap((url) => tables.urls.parseStored(url)?.key ?? []);
  const onHosts = (key: string) =>
    anyOf(hosts.flatMap(startsOf).map((start) => `starts_with(${key}, ${literal(start)})`));
  const isTarget = (key: string) => `(${oneOf(key, keys)} OR ${onHosts(key)})`;
  // Each other URL whose redirects reach the target, and where.
  await tables.run(`
    CREATE TABLE redirects AS
    SELECT key, redirect_key, redirect_to FROM urls WHERE outcome = 'REDIRECTED' AND NOT ${isTarget('key')};
    CREATE TABLE leading_there AS
    WITH RECURSIVE chain(key, "end") AS (
      SELECT key, redirect_to FROM redirects WHERE ${isTarget('redirect_key')}
      UNION ALL
      SELECT redirects.key, "end" FROM redirects JOIN chain ON chain.key = redirect_key)
    FROM chain`);
  const others = await tables.all<{ key: string }>(`SELECT key FROM leading_there LIMIT ${MAX_NAMED_KEYS + 1}`);
  const wanted =
    others.length > MAX_NAMED_KEYS
      ? `(${oneOf('target_key', keys)} OR target_key IN (SELECT key FROM leading_there))`
      : oneOf('target_key', [...keys, ...others.map(({ key }) => key)]);
  const names = hosts.map((host) => host.replace(/:\d+$/, ''));
  // As a table, their number is known, and DuckDB holds them in the join below rather than all URLs.
  await tables.run(`
    CREATE TABLE found AS
    FROM page_links WHERE ${wanted} AND NOT ${onHosts('target_key')}
    UNION ALL
    FROM page_links WHERE ${oneOf('target_host', names)} AND ${onHosts('target_key')}`);
  // The URLs lie in the order of their ranges, so naming those skips most of them.
  const sources = await tables.all<{ url: string }>(
    `SELECT DISTINCT source_url AS url FROM found LIMIT ${MAX_NAMED_KEYS + 1}`,
  );
  const ranges = new Set(sources.map(({ url }) => tables.urls.parse(url)?.range));
  const isNamed = sources.length <= MAX_NAMED_KEYS && !ranges.has(undefined);
  return `
    SELECT source_url AS "from", target_url || coalesce('#' || nullif(fragment, ''), '') AS "to", kind, text, rel, "end",
      nofollow AS isPageNofollow
    FROM found JOIN urls ON urls.key = source_key LEFT JOIN leading_there ON leading_there.key = target_key
    ${isNamed ? `WHERE range IN (${[...ranges].join() || 'NULL'})` : ''}
    ORDER BY sort_key, position`;
}

/** How the keys of a host's URLs start. A key leaves out its scheme's usual port. */
function startsOf(host: string): string[] {
  const [, name, port] = /^(.*?)(?::(\d+))?$/s.exec(host) as RegExpExecArray;
  return Object.entries({ http: '80', https: '443' }).flatMap(([scheme, usual]) => {
    const ends = port === undefined ? ['/', ':'] : [port === usual ? '/' : `:${port}/`];
    return ends.map((end) => `${scheme}://${name}${end}`);
  });
}

const anyOf = (tests: readonly string[]): string => `(${tests.join(' OR ') || 'false'})`;
const oneOf = (column: string, texts: readonly string[]): string =>
  texts.length === 0 ? 'false' : `${column} IN (${texts.map(literal)})`;
const siteNameOf = (url: string): string | undefined => /^https?:\/\/(?:www\.)?([^/]*)/.exec(url)?.[1];
