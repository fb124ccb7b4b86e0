// Pages that stand in for the one that was asked for, whatever their status: a "not found" page, and a test for a
// browser. They are told by their words, as SQL over `urls` and `contents`.
//
// Invariant: a phrase counts only as a whole heading, or as a whole part of a title, on a page with little text. So an
// article about 404s is not taken for one.
import { literal } from '../../../shards/tables/duck.js';

// An apology, a search box and a few suggestions.
const MAX_WORDS = 150;

const PAGE_NOT_FOUND = [
  '(?:(?:the|this|that) )?(?:requested )?(?:page|file|article|product|post|content) (?:(?:was |is )?not found|no longer exists|' +
    '(?:can.?t|can ?not|could ?n.?t|could not) be found|does(?: not|n.t) exist)',
  'we (?:can.?t|can ?not|could ?n.?t|could not) find (?:that|this|the) page(?: you.{1,5} looking for)?',
  'seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|p[aá]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)',
  'nie znaleziono strony|страница не найдена|ページが見つかりません(?:でした)?|页面不存在|页面未找到|找不到页面|페이지를 찾을 수 없습니다',
].join('|');
const STATUS = '(?:(?:http|error|fehler|erreur) )?404(?: error)?';
const CHALLENGE = [
  'just a moment|one moment, please|attention required|checking your browser.*|client challenge|ddos-guard',
  '(?:please )?verify(?:ing)? (?:that )?you are (?:a )?human|(?:human|bot) verification|are you a (?:ro)?bot|robot check',
  'making sure you.re not a bot|pardon our interruption|vercel security checkpoint|access to this page has been denied',
].join('|');

const MARKS = '[\\s\\pP]*';
const DIVIDER = '\\s[-–—·•»/]\\s|[|｜]';
const says = (text: string, phrases: string): string =>
  `regexp_matches(${text}, ${literal(`(?i)(?:^|${DIVIDER})${MARKS}(?:${phrases})${MARKS}(?:$|${DIVIDER})`)})`;

/** Of a row of `urls`. */
export const IS_CHALLENGE = `(status NOT IN (404, 410) AND ${says('title', CHALLENGE)})`;

const sorry = (phrases: string): string =>
  `(?:(?:oops|whoops|sorry|error)${MARKS})?(?:${STATUS}${MARKS})?(?:${phrases})`;
const NOT_FOUND = sorry(`${PAGE_NOT_FOUND}|not found`);

/**
 * A row for each such page: its `key`, the reason's `code`, and the `words` that gave it away. A page that was cut short
 * has only its title. It may be long, so "404 Not Found", which also heads manuals, is then not enough.
 */
export const STAND_INS = `
  SELECT key, code, left(if(code = 'soft-404' AND NOT by_title, h1, title), 200) AS words FROM (
    SELECT key, u.title, h1,
      if(words IS NULL, ${says('u.title', sorry(PAGE_NOT_FOUND))},
        ${says('u.title', NOT_FOUND)} OR ${says('u.title', STATUS)} AND coalesce(h1, '') IN ('', '404')) AS by_title,
      CASE WHEN ${IS_CHALLENGE} THEN 'challenge-page'
        WHEN status < 300 AND (by_title OR ${says('h1', NOT_FOUND)}) THEN 'soft-404' END AS code
    FROM (SELECT key, title, status FROM urls WHERE status IS NOT NULL AND redirect_to IS NULL) u
      LEFT JOIN (SELECT key, h1, words FROM contents WHERE is_html) USING (key)
    WHERE coalesce(words, 0) <= ${MAX_WORDS})
  WHERE code IS NOT NULL`;

/** Who links to /404.html means that page. */
export const NAMES_ERROR_PAGE = /\/[^/]*(?:(?<!\d)404(?!\d)|not[-_]?found)[^/]*\/?(?:index\.html?)?$/i;
