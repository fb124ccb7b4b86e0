// The audit's rules. Each query gives a URL and a detail, from the steps in steps.ts. They keep to SQL that Spark
// runs too. The kinds are public, and a report lists them in this order.
import { ROLE } from './steps.js';

export const SEVERITIES = ['error', 'warning', 'notice'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** `title` heads the findings in a report, and `fix` says how to mend one. */
type Rule = Readonly<{ title: string; severity: Severity; fix: string; sql: string }>;

// What a search result has room for, in characters.
const TITLE = { min: 30, max: 60 };
const DESCRIPTION = { min: 70, max: 155 };
const MIN_WORDS = 200;
const MAX_DEPTH = 3;

const rule = (severity: Severity, title: string, fix: string, sql: string): Rule => ({ title, severity, fix, sql });
const onPage = (condition: string, detail: string): string =>
  `SELECT url, ${detail} FROM html_pages WHERE indexable AND ${condition}`;
const missing = (text: string): string => onPage(`${text} = ''`, `'It has no ${text}'`);
const sized = (text: string, range: string): string =>
  onPage(`${text}_width ${range}`, `length(${text}) || ' characters: "' || ${text} || '"'`);
const repeated = (text: string): string => `
  SELECT url, pages || ' pages have "' || ${text} || '"' FROM (
    SELECT url, ${text}, count(*) OVER (PARTITION BY site, ${text}) AS pages
    FROM html_pages WHERE indexable AND NOT is_copy AND ${text} != ''
  ) WHERE pages > 1`;
const broken = (role: string, verb: string): string => `
  SELECT url, 'It ${verb} ' || target || ', which ' || failure FROM bad_links WHERE role = '${role}' AND is_broken
  UNION ALL SELECT DISTINCT source_url, 'It ${verb} "' || href || '", which is not a valid URL' FROM page_links
  WHERE is_invalid AND ${ROLE} = '${role}'`;

// biome-ignore format: a rule's kind, severity and title share a line
export const RULES = {
  'redirect-loop': rule('error', 'Redirect loops',
    'Make one of these URLs answer with a page.',
    'SELECT url, route FROM routes WHERE end_key = key AND key = least_key'),
  'redirect-chain': rule('warning', 'Redirect chains',
    'Redirect each of these URLs straight to the last one.',
    `SELECT url, hops || ' redirects: ' || route FROM routes r
     WHERE hops > 1 AND NOT is_loop AND NOT EXISTS (SELECT 1 FROM redirects d WHERE d.next_key = r.key)`),
  'missing-title': rule('error', 'Missing titles',
    'Add a <title> that says what the page is about.',
    missing('title')),
  'repeated-title': rule('warning', 'Repeated titles',
    'Give each page a title of its own, or name one of them as the canonical of the others.',
    repeated('title')),
  'missing-description': rule('notice', 'Missing descriptions',
    'Add a <meta name="description"> that sums the page up.',
    missing('description')),
  'repeated-description': rule('notice', 'Repeated descriptions',
    'Give each page a description of its own.',
    repeated('description')),
  'canonical-conflict': rule('error', 'Conflicting canonicals',
    'Name one canonical, the same in the page and in its Link header.',
    `SELECT a.url, 'It names both ' || c.url || ' and ' || d.url
     FROM canonicals c JOIN canonicals d ON d.key = c.key AND c.place = 1 AND d.place = 2 JOIN asked a ON a.key = c.key`),
  'canonical-bad-target': rule('error', 'Canonicals with a bad target',
    'Name an http or https URL that answers 200 and is indexable.',
    `SELECT a.url, 'Its canonical ' || t.url || ' ' || t.fault FROM asked a JOIN asked t ON t.key = a.canonical_key
     WHERE t.key != a.key AND t.fault IS NOT NULL
     UNION ALL SELECT url, 'Its canonical ' || canonical || ' is not an http or https URL' FROM asked
     WHERE canonical != '' AND canonical_key IS NULL`),
  'hreflang-bad-code': rule('error', 'Wrong hreflang codes',
    'Use an ISO 639-1 language, with an ISO 3166-1 region if need be, or x-default.',
    `SELECT DISTINCT url, '"' || written || '" is not a code such as en or en-GB' FROM translations WHERE NOT is_code`),
  'hreflang-conflict': rule('error', 'Conflicting hreflang links',
    'Name one URL for each code, the same in the page, its headers and the sitemaps.',
    `SELECT url, '"' || lang || '" names both ' || min(target) || ' and ' || max(target) FROM translations
     GROUP BY url, lang HAVING count(DISTINCT target_key) > 1`),
  'hreflang-bad-target': rule('error', 'Hreflang links with a bad target',
    "Name the translation's canonical URL, which answers 200.",
    `SELECT DISTINCT h.url, 'Its "' || h.lang || '" page ' || t.url || ' ' || t.fault
     FROM translations h JOIN asked t ON t.key = h.target_key WHERE h.indexable AND t.fault IS NOT NULL`),
  'hreflang-no-self': rule('warning', 'Hreflang sets without their own page',
    "Add an hreflang link to the page itself, with the page's own code.",
    `SELECT url, 'It names its translations, but not itself' FROM translations
     WHERE indexable GROUP BY url HAVING NOT bool_or(target_key = key)`),
  'hreflang-no-return': rule('error', 'Hreflang links that are not returned',
    'Give every translation the same set of hreflang links.',
    `SELECT DISTINCT h.url, 'Its "' || h.lang || '" page ' || t.url || ' does not name it in return'
     FROM translations h JOIN html_pages t ON t.key = h.target_key WHERE h.indexable AND t.indexable
     AND NOT EXISTS (SELECT 1 FROM translations b WHERE b.key = h.target_key AND b.target_key = h.key)`),
  'sitemap-orphan': rule('warning', 'Sitemap orphans',
    'Link to the page, or take it out of the sitemap.',
    `SELECT url, 'A sitemap lists it, but no crawled page links to it' FROM html_pages p
     WHERE in_sitemap AND NOT is_seed AND NOT EXISTS (SELECT 1 FROM reached r WHERE r.key = p.key)`),
  'sitemap-bad-entry': rule('warning', 'Bad sitemap entries',
    'List only URLs that answer 200 and are indexable.',
    `SELECT url, 'A sitemap lists it, but it ' || fault FROM asked WHERE in_sitemap AND fault IS NOT NULL`),
  'broken-link': rule('error', 'Broken links',
    'Correct or remove the link, or redirect its target to a page that exists.',
    broken('link', 'links to')),
  'broken-image': rule('error', 'Broken images',
    'Restore the image, or correct or remove its address.',
    broken('image', 'shows')),
  'broken-asset': rule('error', 'Broken scripts, styles and media',
    'Restore the file, or correct or remove its address.',
    broken('asset', 'loads')),
  'link-to-redirect': rule('notice', 'Links to redirects',
    'Link straight to where the redirect ends.',
    `SELECT url, 'It links to ' || target || ', which redirects to ' || end_url FROM bad_links
     WHERE role = 'link' AND is_internal AND end_url IS NOT NULL AND NOT is_broken`),
  'mixed-content': rule('error', 'Mixed content',
    'Load the file over https.',
    `SELECT DISTINCT source_url, 'It loads ' || target_url || ' without TLS' FROM page_links
     WHERE source_url LIKE 'https:%' AND target_url LIKE 'http:%'
     AND kind IN ('image', 'script', 'stylesheet', 'font', 'media', 'frame')`),
  'long-title': rule('notice', 'Long titles',
    `Cut it to ${TITLE.max} characters, or put what matters first.`,
    sized('title', `> ${TITLE.max}`)),
  'short-title': rule('notice', 'Short titles',
    `Say more of what the page is about, in ${TITLE.min} to ${TITLE.max} characters.`,
    sized('title', `BETWEEN 1 AND ${TITLE.min - 1}`)),
  'long-description': rule('notice', 'Long descriptions',
    `Cut it to ${DESCRIPTION.max} characters, or put what matters first.`,
    sized('description', `> ${DESCRIPTION.max}`)),
  'short-description': rule('notice', 'Short descriptions',
    `Sum the page up in ${DESCRIPTION.min} to ${DESCRIPTION.max} characters.`,
    sized('description', `BETWEEN 1 AND ${DESCRIPTION.min - 1}`)),
  'missing-h1': rule('warning', 'Missing main headings',
    'Head the page with an <h1>.',
    onPage('h1_count = 0 AND NOT needs_script', `'It has no h1'`)),
  'multiple-h1': rule('notice', 'Several main headings',
    'Keep one <h1>, and make the others <h2>.',
    onPage('h1_count > 1', `'It has ' || h1_count || ' h1 headings'`)),
  'skipped-heading': rule('notice', 'Skipped heading levels',
    'Go down one level at a time, and set the size with CSS.',
    onPage(`heading_skip != ''`, `'An h' || substr(heading_skip, 2, 1) || ' follows an h' || substr(heading_skip, 1, 1)`)),
  'missing-alt': rule('warning', 'Images without alt',
    'Describe the image in its alt attribute, or write alt="" if it is decoration.',
    onPage('images_without_alt > 0', `CASE WHEN images_without_alt = 1 THEN 'An image has no alt' ELSE images_without_alt || ' images have no alt' END ||
      CASE WHEN image_without_alt = '' THEN '' WHEN images_without_alt = 1 THEN ': ' ELSE '. The first is ' END || image_without_alt`)),
  'invalid-json-ld': rule('error', 'Invalid JSON-LD',
    'Write the script with a JSON encoder, as an object with a @context.',
    onPage(`json_ld_fault != ''`, `'Its JSON-LD ' || json_ld_fault`)),
  'thin-page': rule('notice', 'Thin pages',
    'If the page is meant to be found, add to it or merge it with another.',
    onPage(`words < ${MIN_WORDS}`, `'Words of main text: ' || words || CASE WHEN needs_script THEN ', without JavaScript' ELSE '' END`)),
  'exact-duplicate': rule('warning', 'Exact duplicates',
    'Redirect the copy to the original, or name the original as its canonical.',
    `SELECT url, 'It has the same bytes as ' || original FROM originals WHERE url != original`),
  'near-duplicate': rule('warning', 'Near-duplicates',
    'Merge the pages, make them differ, or name one as the canonical of the others.',
    `SELECT url, 'Its main text is about ' || percent || '% the same as that of ' || nearest FROM near_pages`),
  'deep-page': rule('notice', 'Deep pages',
    `If the page matters, link to it from one that is under ${MAX_DEPTH} clicks from the start.`,
    onPage(`depth > ${MAX_DEPTH}`, `'It is ' || depth || ' links from a seed'`)),
} satisfies Record<string, Rule>;

export type IssueKind = keyof typeof RULES;
export const ISSUE_KINDS = Object.keys(RULES) as IssueKind[];
