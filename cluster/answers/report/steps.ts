// What the audit's rules share: named queries over the tables, each of which may use those before it.
//
// Invariant: a URL that the crawl chose not to ask for has no fault and no failure, so it is never held against a page.
import { literal } from '../../../shards/tables/duck.js';
import { SKETCH_BITS } from '../../../shards/tables/minhash.js';
import { IS_CDN_OWN } from '../check/for-machines.js';
import { IS_CHALLENGE } from '../check/stand-ins.js';
import { BUSY, DEAD, MAY_LOAD, REFUSED_OUTSIDE } from '../check/verdict.js';

/** What a sitemap or a feed names is not thereby linked to. */
export const IS_LINK = `kind NOT IN ('sitemap', 'listed', 'entry')`;

/** What a link is to its page. NULL for a kind that no reader follows or loads. */
export const ROLE = `CASE WHEN kind IN ('anchor', 'frame') THEN 'link' WHEN kind = 'image' THEN 'image'
  WHEN kind IN ('script', 'stylesheet', 'font', 'media') THEN 'asset' END`;

// Browsers give up here.
const MAX_HOPS = 20;
// Longer texts are compared by their start.
const MAX_TEXT_LENGTH = 500;
const NEAR_PERCENT = 90;

/** A Chinese, Japanese or Korean character takes the room of two. */
const width = (text: string): string => `length(regexp_replace(${text}, '[\u2e80-\u9fff\uac00-\ud7a3]', '..', 'g'))`;

const STEPS = {
  // What headers and sitemaps say of a page.
  declarations: `SELECT unnest(declared, recursive := true) FROM urls WHERE declared IS NOT NULL`,

  // `fault` says why a URL is no good as a canonical, a translation or a sitemap's entry. What robots.txt forbids is
  // known to be so without asking. A canonical that is not http or https is ignored, as search engines do.
  asked: `
    SELECT *, NOT noindex AND coalesce(canonical_key, key) = key AS indexable, CASE
        WHEN outcome = 'HTTP_ERROR' THEN 'answers ' || status
        WHEN outcome = 'REDIRECTED' THEN 'redirects to ' || redirect_to
        WHEN outcome = 'ROBOTS_DISALLOWED' THEN 'is forbidden by robots.txt'
        WHEN outcome NOT IN ('FETCHED', 'UNWANTED_TYPE', 'FILTERED', 'TOO_LARGE') THEN 'could not be fetched (' || outcome || ')'
        WHEN noindex THEN 'is noindex'
        WHEN canonical_key != key THEN 'has the canonical ' || canonical END AS fault
    FROM (
      SELECT u.key, u.url, u.site, u.outcome, u.status, u.redirect_to, u.noindex, u.in_sitemap, u.depth, u.digest,
        u.via IS NULL AS is_seed, u.duplicate_of IS NOT NULL AS is_copy,
        coalesce(c.canonical, h.url) AS canonical, if(c.key IS NULL, h.key, c.canonical_key) AS canonical_key
      FROM urls u
      LEFT JOIN (SELECT key, canonical, canonical_key FROM contents WHERE canonical != '') c ON c.key = u.key
      LEFT JOIN (SELECT page_key, min(url) AS url, min_by(key, url) AS key FROM declarations WHERE lang IS NULL GROUP BY page_key) h
        ON h.page_key = u.key AND u.outcome = 'FETCHED'
      WHERE u.outcome NOT IN
        ('QUEUED', 'OUT_OF_SCOPE', 'BLOCKED', 'PRIVATE_ADDRESS', 'TRAP', 'OVER_LIMIT', 'NOFOLLOW', 'ROBOTS_UNREACHABLE')
    )`,

  html_pages: `
    SELECT a.key, a.url, a.site, a.indexable, a.is_copy, a.is_seed, a.in_sitemap, a.depth, a.digest,
      left(c.title, ${MAX_TEXT_LENGTH}) AS title, ${width('c.title')} AS title_width,
      left(c.description, ${MAX_TEXT_LENGTH}) AS description, ${width('c.description')} AS description_width,
      regexp_extract(c.heading_levels, '1[3-6]|2[4-6]|3[56]|46', 0) AS heading_skip,
      c.h1_count, c.images_without_alt, c.image_without_alt, c.json_ld_fault, c.words, c.needs_script
    FROM contents c JOIN asked a ON a.key = c.key WHERE c.is_html AND c.is_read`,

  // Each page's different canonicals, those of its markup first.
  canonicals: `
    SELECT key, url, row_number() OVER (PARTITION BY key ORDER BY position, url) AS place FROM (
      SELECT key, min(url) AS url, min(position) AS position FROM (
        SELECT source_key AS key, target_key, target_url AS url, position FROM page_links WHERE kind = 'canonical'
        UNION ALL SELECT page_key, key, url, NULL FROM declarations WHERE lang IS NULL
      ) WHERE target_key IS NOT NULL GROUP BY key, target_key
    )`,

  translations: `
    SELECT a.key, a.url, a.indexable, h.lang AS written, lower(h.lang) AS lang, h.is_code,
      h.url AS target, coalesce(h.key, h.url) AS target_key
    FROM (
      SELECT key AS page_key, t.lang, t.is_code, t.url, t.key FROM (SELECT key, unnest(hreflang) AS t FROM contents)
      UNION ALL SELECT page_key, lang, is_code, url, key FROM declarations WHERE lang IS NOT NULL
    ) h(page_key, lang, is_code, url, key) JOIN asked a ON a.key = h.page_key WHERE a.outcome = 'FETCHED'`,

  redirects: `
    SELECT u.key, u.url, coalesce(u.redirect_key, u.redirect_to) AS next_key, coalesce(t.url, u.redirect_to) AS next_url
    FROM urls u LEFT JOIN urls t ON t.key = u.redirect_key WHERE u.redirect_to IS NOT NULL`,

  // A row for each hop from each redirect. A key has no space in it.
  walks: `
    SELECT key, url, next_key AS end_key, next_url AS end_url, 1 AS hops, url || ' → ' || next_url AS route,
      ' ' || key || ' ' AS passed, key AS least_key, next_key = key AS is_loop
    FROM redirects
    UNION ALL
    SELECT w.key, w.url, r.next_key, r.next_url, hops + 1, route || ' → ' || r.next_url,
      passed || r.key || ' ', least(least_key, r.key), contains(passed || r.key || ' ', ' ' || r.next_key || ' ')
    FROM walks w JOIN redirects r ON r.key = w.end_key WHERE NOT is_loop AND hops < ${MAX_HOPS}`,

  routes: `
    SELECT * FROM walks w
    WHERE is_loop OR hops = ${MAX_HOPS} OR NOT EXISTS (SELECT 1 FROM redirects r WHERE r.key = w.end_key)`,

  // What fails for a reader too, as `check` judges it. Another's site may refuse a crawler alone.
  failures: `
    SELECT key, site, coalesce(status IN (${REFUSED_OUTSIDE}), false) AS is_refusal,
      coalesce('answers ' || status, 'could not be fetched (' || outcome || ')') AS failure
    FROM urls WHERE redirect_to IS NULL AND coalesce(cause_code, '') NOT IN (${['challenge', ...MAY_LOAD].map(literal)})
      AND NOT coalesce(${IS_CHALLENGE}, false)
      AND (status BETWEEN 400 AND 599 AND status NOT IN (${BUSY}) OR status IS NULL AND outcome IN (${DEAD.map(literal)}))`,

  bad_targets: `
    SELECT key, CAST(NULL AS VARCHAR) AS end_url, failure, is_refusal, site AS end_site FROM failures
    UNION ALL
    SELECT r.key, r.end_url, if(r.is_loop, 'redirects in a loop', 'redirects to ' || r.end_url || ', which ' || f.failure),
      coalesce(f.is_refusal, false), f.site
    FROM routes r LEFT JOIN failures f ON f.key = r.end_key`,

  // A row for each page and target, however often the page names it.
  bad_links: `
    SELECT s.url, l.target, l.role, t.end_url, t.failure, l.target_site = s.site AS is_internal,
      t.failure IS NOT NULL AND (NOT t.is_refusal OR t.end_site = s.site) AS is_broken
    FROM (
      SELECT source_key, target_key, target_site, min(target_url) AS target, ${ROLE} AS role
      FROM page_links WHERE role IS NOT NULL AND NOT ${IS_CDN_OWN} AND target_key IN (SELECT key FROM bad_targets)
      GROUP BY ALL
    ) l JOIN bad_targets t ON t.key = l.target_key JOIN asked s ON s.key = l.source_key`,

  linked: `
    SELECT DISTINCT target_key AS key FROM page_links WHERE ${IS_LINK} AND target_key != source_key
      AND target_key IN (SELECT key FROM asked WHERE in_sitemap OR redirect_to IS NOT NULL)`,

  // A page is reached through a redirect only if something links to that redirect.
  reached: `SELECT key FROM linked UNION ALL SELECT r.end_key FROM routes r JOIN linked l ON l.key = r.key`,

  // Of a domain's pages with the same bytes, the one with the shortest URL. The shells of an app are alike by design.
  originals: `
    SELECT key, url, site, first_value(url) OVER (PARTITION BY site, digest ORDER BY length(url), url) AS original
    FROM html_pages WHERE indexable AND NOT needs_script`,

  texts: `
    SELECT row_number() OVER (ORDER BY o.url) AS id, o.url, hash(o.site) AS site, c.bands, CAST(c.sketch AS BIT) AS sketch
    FROM originals o JOIN contents c ON c.key = o.key WHERE o.url = o.original AND c.sketch IS NOT NULL`,

  // A page is compared with its neighbours in each of its bands, so the work does not grow with the square of a group.
  near_pairs: `
    SELECT p.id, p.other, round(100 - 200 * bit_count(xor(a.sketch, b.sketch)) / ${SKETCH_BITS}) AS percent
    FROM (
      SELECT DISTINCT id, lag(id) OVER (PARTITION BY band ORDER BY id) AS other
      FROM (SELECT id, xor(site, hash(unnest(bands))) AS band FROM texts)
    ) p JOIN texts a ON a.id = p.id JOIN texts b ON b.id = p.other WHERE percent >= ${NEAR_PERCENT}`,

  near_pages: `
    SELECT a.url, b.url AS nearest, CAST(percent AS INTEGER) AS percent FROM (
      SELECT id, max(percent) AS percent, max_by(other, percent * 1e12 - other) AS other
      FROM (SELECT id, other, percent FROM near_pairs UNION ALL SELECT other, id, percent FROM near_pairs) GROUP BY id
    ) p JOIN texts a ON a.id = p.id JOIN texts b ON b.id = p.other`,
};

/** Lets a query use the steps. Those that it does not use cost nothing. */
export function withSteps(sql: string): string {
  const steps = Object.entries(STEPS).map(([name, query]) => `${name} AS (${query})`);
  return `WITH RECURSIVE ${steps.join(',\n')}\n${sql}`;
}
