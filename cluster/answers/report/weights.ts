// What an HTML page weighs: itself, and its JavaScript and CSS, inline and in files.
import type { Tables } from '../../tables/tables.js';
import { type Spread, spreadOf } from './spread.js';
import { withSteps } from './steps.js';

const MUCH_SCRIPT_BYTES = 1000;

// A redirect weighs what its target does. A file that was not fetched has no weight, and nor has a sum with it.
export const WEIGHTS = withSteps(`,
  embeds AS (SELECT DISTINCT source_key, target_key, kind FROM page_links
    WHERE kind IN ('script', 'stylesheet') AND target_key IS NOT NULL),
  files AS (
    SELECT source_key AS key, kind, if(outcome = 'HTTP_ERROR', 0, bytes) AS bytes
    FROM embeds LEFT JOIN routes r ON r.key = target_key
    LEFT JOIN (FROM urls WHERE outcome IN ('FETCHED', 'HTTP_ERROR')) u ON u.key = coalesce(r.end_key, target_key)
  ),
  sums AS (
    SELECT key, sum(bytes) FILTER (kind = 'script') AS script, bool_or(kind = 'script' AND bytes IS NULL) AS lacks_script,
      sum(bytes) FILTER (kind != 'script') AS style, bool_or(kind != 'script' AND bytes IS NULL) AS lacks_style
    FROM files GROUP BY key
  )
  SELECT u.url, u.site, u.sort_key, u.response_ms, u.bytes AS html, c.needs_script,
    c.inline_script_bytes AS inlineScript, if(lacks_script, NULL, coalesce(script, 0)) AS externalScript,
    c.inline_style_bytes AS inlineStyle, if(lacks_style, NULL, coalesce(style, 0)) AS externalStyle,
    CASE WHEN c.inline_script_bytes + coalesce(script, 0) > ${MUCH_SCRIPT_BYTES} THEN true
      WHEN lacks_script THEN NULL ELSE false END AS has_much_script,
    if(u.headers IS NULL, NULL, regexp_matches(coalesce(u.headers['content-encoding'], ''), '(?i)gzip|deflate|br|zstd')) AS is_compressed
  FROM contents c JOIN urls u USING (key) LEFT JOIN sums USING (key)
  WHERE u.outcome = 'FETCHED' AND c.is_html AND c.is_read`);

const PARTS = ['html', 'inlineScript', 'externalScript', 'inlineStyle', 'externalStyle'] as const;

/** `unknown` pages could not be judged. `share` is of all pages, so it is a floor where there are any. */
export type Share = Readonly<{ pages: number; unknown: number; share: number }>;

export type WeightFigures = Readonly<{
  htmlPages: number;
  sizes: Readonly<Record<(typeof PARTS)[number], Spread | null>>;
  shares: Readonly<Record<'compressed' | 'over1kBScript' | 'emptyWithoutScript', Share>>;
  slowest: { url: string; responseMs: number }[];
  largest: { url: string; bytes: number }[];
}>;

/** From `weights`, which has the rows of `WEIGHTS`. */
export async function weightFigures(tables: Tables, limit: number): Promise<WeightFigures> {
  const one = async <Row>(columns: string) => (await tables.all(`SELECT ${columns} FROM weights`))[0] as Row;
  const shareOf = (flag: string) =>
    one<Share>(`count(*) FILTER (${flag}) AS pages, count(*) - count(${flag}) AS unknown,
      count(*) FILTER (${flag}) / greatest(count(*), 1) AS share`);
  const top = <Row>(column: string, name: string) =>
    tables.all<Row>(`SELECT url, ${column} AS ${name} FROM weights WHERE ${column} IS NOT NULL
      ORDER BY ${column} DESC, sort_key LIMIT ${limit}`);
  const sizes = await Promise.all(PARTS.map(async (part) => [part, await spreadOf(tables, 'weights', part)]));
  return {
    ...(await one<{ htmlPages: number }>('count(*) AS htmlPages')),
    sizes: Object.fromEntries(sizes),
    shares: {
      compressed: await shareOf('is_compressed'),
      over1kBScript: await shareOf('has_much_script'),
      emptyWithoutScript: await shareOf('needs_script'),
    },
    slowest: await top('response_ms', 'responseMs'),
    largest: await top('html', 'bytes'),
  };
}
