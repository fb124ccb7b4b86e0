// One index's best pages for a query. docs/search.md gives the score.
import type { SearchHit, SearchQuery } from '../../proto/generated/shoal/v1/search.js';
import type { Sqlite } from '../../src/base/sqlite.js';
import { wordsOf } from '../../src/text/words.js';
import { siteOf } from '../../src/web/url/site.js';
import { bestOf } from './hits.js';
import { type Completions, matchOf, spellingsOf } from './match.js';
import { type Phrase, parseQuery, type Query, soughtIn } from './query.js';
import { snippetMaker } from './snippet.js';

type Candidate = Readonly<{ id: number; url: string; digest: string; rank: number; bm25: number; isTitle: number }>;

// Of title, text, anchors and site.
const WEIGHTS = '8, 1, 3, 0';
// FTS5's k1 + 1: what a phrase adds at most, in units of its IDF.
const SATURATION = 2.2;
// Scoring takes microseconds a page. Past this many matches, only those in the title are scored, up to as many again.
const MAX_SCORED = 2000;
// The best by BM25, among which rank then decides.
const MIN_CANDIDATES = 100;
// A prefix with more words than this is matched against their stems instead.
const MAX_COMPLETIONS = 64;

export function find(db: Sqlite, { text, limit, site, among = limit }: SearchQuery): SearchHit[] {
  const query = site ? narrowed(parseQuery(text), site) : parseQuery(text);
  const sought = soughtIn(query);
  const complete = completionsIn(db);
  const match = matchOf(query, complete);
  const title = wordsOf(text).join(' ');
  const ceiling = ceilingOf(db, sought, complete);
  const scoreOf = ({ bm25, rank, isTitle }: Candidate): number =>
    0.8 * Math.min(1, bm25 / ceiling) + (0.2 * rank) / (rank + 4) + isTitle;
  // A name under the site's can be a site of its own, as under a public suffix.
  const isInSite = ({ url }: Candidate): boolean => !site || siteOf(new URL(url).hostname) === site;

  let best: (Candidate & { score: number })[] = [];
  // Copies of a few pages can fill the candidates, and then more are needed.
  for (let count = Math.max(MIN_CANDIDATES, 2 * among); ; count *= 8) {
    const candidates = candidatesOf(db, match, matchOf(query, complete, 'title:'), title, count);
    best = bestOf(
      candidates.filter(isInSite).map((page) => ({ ...page, score: scoreOf(page) })),
      among,
    );
    if (best.length >= among || candidates.length < count || count > 10 * MAX_SCORED) break;
  }
  const snippetOf = snippetMaker(sought);
  return best.slice(0, limit).map(({ id, url, score, digest }) => {
    const page = db.one<{ title: string; text: string }>('SELECT title, text FROM texts WHERE id = ?', id);
    return { url, title: page?.title ?? '', ...snippetOf(page?.text ?? ''), score, digest };
  });
}

function narrowed(query: Query, site: string): Query {
  const spellings = [site, `${site}.`].map((host): Query => ({ kind: 'site', host }));
  return { kind: 'and', parts: [query, { kind: 'or', parts: spellings }] };
}

function candidatesOf(db: Sqlite, match: string, inTitle: string, title: string, count: number): Candidate[] {
  const scored = Math.max(MAX_SCORED, count);
  const sql = 'SELECT rowid AS doc FROM docs WHERE docs MATCH ? LIMIT 1 OFFSET CAST(? AS INTEGER)';
  const firstUnscored = db.one<{ doc: number }>(sql, match, scored)?.doc ?? Number.MAX_SAFE_INTEGER;
  // The plus signs keep SQLite from running the match again for each listed row.
  return db.allAsJson<Candidate>(
    `WITH titled AS (SELECT doc FROM pages WHERE title_words = ?3 AND doc IS NOT NULL LIMIT ${MAX_SCORED})
     SELECT json_object('id', id, 'url', url, 'digest', digest, 'rank', rank, 'bm25', bm25, 'isTitle', is_title) AS row
     FROM (
       SELECT rowid AS hit, -bm25(docs, ${WEIGHTS}) AS bm25, +rowid IN titled AS is_title FROM docs
       WHERE docs MATCH ?1 AND (+rowid < ?4 OR +rowid IN (
         SELECT * FROM (SELECT rowid FROM docs WHERE docs MATCH ?2 LIMIT ${MAX_SCORED}) UNION SELECT doc FROM titled))
       ORDER BY is_title DESC, bm25 DESC LIMIT CAST(?5 AS INTEGER)
     ) CROSS JOIN pages ON doc = hit`,
    match,
    inTitle,
    title,
    firstUnscored,
    count,
  );
}

/** The most that BM25 can give here. A word can be rare on one shard and common on another, so only shares compare. */
function ceilingOf(db: Sqlite, sought: readonly Phrase[], complete: Completions): number {
  const count = (sql: string, ...values: string[]): number => db.one<{ n: number }>(sql, ...values)?.n ?? 0;
  const pages = rowsCounted(db);
  let sum = 0;
  for (const spelling of sought.flatMap((phrase) => spellingsOf(phrase, complete))) {
    const hits = count('SELECT count(*) AS n FROM docs WHERE docs MATCH ?', spelling);
    sum += Math.max(1e-6, Math.log((pages - hits + 0.5) / (hits + 0.5)));
  }
  return SATURATION * sum || 1;
}

/** The number of rows that bm25() goes by, which still counts deleted ones: the first varint of FTS5's record 1. */
function rowsCounted(db: Sqlite): number {
  const record = db.one<{ hex: string }>('SELECT hex(block) AS hex FROM docs_data WHERE id = 1');
  let rows = 0;
  for (const byte of Buffer.from(record?.hex ?? '', 'hex')) {
    rows = rows * 128 + (byte & 127);
    if (byte < 128) break;
  }
  return rows;
}

function completionsIn(db: Sqlite): Completions {
  const known = new Map<string, string[]>();
  const sql = `SELECT json_quote(term) AS row FROM vocabulary WHERE term >= ? AND term < ? LIMIT ${MAX_COMPLETIONS + 1}`;
  return (prefix) => {
    const words = known.get(prefix) ?? db.allAsJson<string>(sql, prefix, `${prefix}\u{10ffff}`);
    known.set(prefix, words);
    return words.length > MAX_COMPLETIONS ? undefined : words;
  };
}
