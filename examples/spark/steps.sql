-- The views that the audit's rules read, in Spark's dialect. cluster/answers/report/steps.ts has them in DuckDB's, and
-- says what each is for. Each may use those before it.

-- view: declarations
SELECT inline(declared) FROM urls

-- view: asked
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
  LEFT JOIN (
    SELECT page_key, min(url) AS url, min_by(key, url) FILTER (WHERE key IS NOT NULL) AS key
    FROM declarations WHERE lang IS NULL GROUP BY page_key
  ) h ON h.page_key = u.key AND u.outcome = 'FETCHED'
  WHERE u.outcome NOT IN
    ('QUEUED', 'OUT_OF_SCOPE', 'BLOCKED', 'PRIVATE_ADDRESS', 'TRAP', 'OVER_LIMIT', 'NOFOLLOW', 'ROBOTS_UNREACHABLE')
)

-- view: html_pages
SELECT a.key, a.url, a.site, a.indexable, a.is_copy, a.is_seed, a.in_sitemap, a.depth, a.digest,
  left(c.title, 500) AS title, left(c.description, 500) AS description,
  length(regexp_replace(c.title, '[\u2e80-\u9fff\uac00-\ud7a3]', '..')) AS title_width,
  length(regexp_replace(c.description, '[\u2e80-\u9fff\uac00-\ud7a3]', '..')) AS description_width,
  regexp_extract(c.heading_levels, '1[3-6]|2[4-6]|3[56]|46', 0) AS heading_skip,
  c.h1_count, c.images_without_alt, c.image_without_alt, c.json_ld_fault, c.words, c.needs_script
FROM contents c JOIN asked a ON a.key = c.key WHERE c.is_html AND c.is_read

-- view: canonicals
SELECT key, url, row_number() OVER (PARTITION BY key ORDER BY position NULLS LAST, url) AS place FROM (
  SELECT key, min(url) AS url, min(position) AS position FROM (
    SELECT source_key AS key, target_key, target_url AS url, position FROM page_links WHERE kind = 'canonical'
    UNION ALL SELECT page_key, key, url, NULL FROM declarations WHERE lang IS NULL
  ) WHERE target_key IS NOT NULL GROUP BY key, target_key
)

-- view: translations
SELECT a.key, a.url, a.indexable, h.lang AS written, lower(h.lang) AS lang, h.is_code,
  h.url AS target, coalesce(h.key, h.url) AS target_key
FROM (
  SELECT key AS page_key, t.lang, t.is_code, t.url, t.key FROM (SELECT key, explode(hreflang) AS t FROM contents)
  UNION ALL SELECT page_key, lang, is_code, url, key FROM declarations WHERE lang IS NOT NULL
) h JOIN asked a ON a.key = h.page_key WHERE a.outcome = 'FETCHED'

-- view: redirects
SELECT u.key, u.url, coalesce(u.redirect_key, u.redirect_to) AS next_key, coalesce(t.url, u.redirect_to) AS next_url
FROM urls u LEFT JOIN urls t ON t.key = u.redirect_key WHERE u.redirect_to IS NOT NULL

-- view: routes
WITH RECURSIVE walks AS (
  SELECT key, url, next_key AS end_key, next_url AS end_url, 1 AS hops, url || ' → ' || next_url AS route,
    ' ' || key || ' ' AS passed, key AS least_key, next_key = key AS is_loop
  FROM redirects
  UNION ALL
  SELECT w.key, w.url, r.next_key, r.next_url, hops + 1, route || ' → ' || r.next_url,
    passed || r.key || ' ', least(least_key, r.key), contains(passed || r.key || ' ', ' ' || r.next_key || ' ')
  FROM walks w JOIN redirects r ON r.key = w.end_key WHERE NOT is_loop AND hops < 20
)
SELECT w.* FROM walks w LEFT JOIN redirects r ON r.key = w.end_key WHERE is_loop OR hops = 20 OR r.key IS NULL

-- view: failures
SELECT key, site, coalesce(status IN (401, 403, 407, 451, 503), false) AS is_refusal,
  coalesce('answers ' || status, 'could not be fetched (' || outcome || ')') AS failure
FROM urls
WHERE redirect_to IS NULL AND coalesce(cause_code, '') NOT IN ('challenge', 'dns-unanswered', 'tls-incomplete-chain')
  AND NOT coalesce(status NOT IN (404, 410) AND title RLIKE r'(?i)(?:^|\s[-–—·•»/]\s|[|｜])[\s\pP]*(?:just a moment|one moment, please|attention required|checking your browser.*|client challenge|ddos-guard|(?:please )?verify(?:ing)? (?:that )?you are (?:a )?human|(?:human|bot) verification|are you a (?:ro)?bot|robot check|making sure you.re not a bot|pardon our interruption|vercel security checkpoint|access to this page has been denied)[\s\pP]*(?:$|\s[-–—·•»/]\s|[|｜])', false)
  AND (status BETWEEN 400 AND 599 AND status NOT IN (408, 429) OR status IS NULL
    AND outcome IN ('TOO_MANY_REDIRECTS', 'INVALID_URL', 'DNS_FAILED', 'CONNECT_FAILED', 'TLS_FAILED', 'BAD_RESPONSE'))

-- view: bad_targets
SELECT key, CAST(NULL AS STRING) AS end_url, failure, is_refusal, site AS end_site FROM failures
UNION ALL
SELECT r.key, r.end_url, if(r.is_loop, 'redirects in a loop', 'redirects to ' || r.end_url || ', which ' || f.failure),
  coalesce(f.is_refusal, false), f.site
FROM routes r LEFT JOIN failures f ON f.key = r.end_key

-- view: bad_links
SELECT s.url, l.target, l.role, t.end_url, t.failure, l.target_site = s.site AS is_internal,
  t.failure IS NOT NULL AND (NOT t.is_refusal OR t.end_site = s.site) AS is_broken
FROM (
  SELECT source_key, target_key, target_site, min(target_url) AS target,
    CASE WHEN kind IN ('anchor', 'frame') THEN 'link' WHEN kind = 'image' THEN 'image' ELSE 'asset' END AS role
  FROM page_links WHERE kind IN ('anchor', 'frame', 'image', 'script', 'stylesheet', 'font', 'media')
    AND NOT (target_url RLIKE '^https?://[^/]+/cdn-cgi/' AND NOT contains(target_url, '/cdn-cgi/image/'))
    AND target_key IN (SELECT key FROM bad_targets)
  GROUP BY ALL
) l JOIN bad_targets t ON t.key = l.target_key JOIN asked s ON s.key = l.source_key

-- view: linked
SELECT DISTINCT target_key AS key FROM page_links
WHERE kind NOT IN ('sitemap', 'listed', 'entry') AND target_key != source_key
  AND target_key IN (SELECT key FROM asked WHERE in_sitemap OR redirect_to IS NOT NULL)

-- view: reached
SELECT key FROM linked UNION ALL SELECT r.end_key FROM routes r JOIN linked l ON l.key = r.key

-- view: originals
SELECT key, url, site, first_value(url) OVER (PARTITION BY site, digest ORDER BY length(url), url) AS original
FROM html_pages WHERE indexable AND NOT needs_script

-- view: texts
-- The sketch's 1,024 bits, as 32 numbers.
SELECT o.url, o.site, c.bands,
  transform(sequence(0, 31), i -> CAST(conv(hex(substr(c.sketch, 4 * i + 1, 4)), 16, 10) AS BIGINT)) AS sketch
FROM originals o JOIN contents c ON c.key = o.key WHERE o.url = o.original AND c.sketch IS NOT NULL

-- view: near_pairs
SELECT * FROM (
  SELECT p.url, p.other,
    round(100 - 200 * aggregate(zip_with(a.sketch, b.sketch, (x, y) -> bit_count(x ^ y)), 0, (n, m) -> n + m) / 1024) AS percent
  FROM (
    SELECT DISTINCT url, lag(url) OVER (PARTITION BY site, band ORDER BY url) AS other
    FROM (SELECT url, site, explode(bands) AS band FROM texts)
  ) p JOIN texts a ON a.url = p.url JOIN texts b ON b.url = p.other
) WHERE percent >= 90

-- view: near_pages
SELECT url, min_by(other, struct(-percent, other)) AS nearest, CAST(max(percent) AS INT) AS percent
FROM (SELECT url, other, percent FROM near_pairs UNION ALL SELECT other, url, percent FROM near_pairs) GROUP BY url
