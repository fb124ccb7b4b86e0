// The links to one URL as a single query, which makes no table and so can run beside others.
import { literal } from '../../../shards/tables/duck.js';
import type { Tables } from '../../tables/tables.js';
import { MAX_NAMED_KEYS } from '../backlinks/backlinks.js';

/** Links that reach `key` through redirects count too. */
export async function linksTo(tables: Tables, key: string): Promise<string> {
  const leadingThere = `
    WITH RECURSIVE chain(key) AS (
      SELECT ${literal(key)} UNION SELECT urls.key FROM urls JOIN chain ON chain.key = redirect_key WHERE outcome = 'REDIRECTED')
    FROM chain`;
  const keys = await tables.all<{ key: string }>(`${leadingThere} LIMIT ${MAX_NAMED_KEYS + 1}`);
  return `
    SELECT source_url AS "from", target_url || coalesce('#' || nullif(fragment, ''), '') AS "to", kind, text, rel,
      target_key != ${literal(key)} AS redirected, source_key, position
    FROM page_links WHERE target_key IN (${keys.length > MAX_NAMED_KEYS ? leadingThere : keys.map((row) => literal(row.key))})`;
}
