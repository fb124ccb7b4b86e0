// Brings an index up to date, a pass at a time. Invariant: between any two calls, the index can be searched.
import { createHash } from 'node:crypto';
import type { IndexListing, IndexPass, PassEnd } from '../../proto/generated/shoal/v1/search.js';
import type { Sqlite } from '../../src/base/sqlite.js';
import { EXTRACTOR_VERSION } from '../../src/content/read/version.js';
import { fold, wordsOf } from '../../src/text/words.js';
import { siteWordsOf } from './match.js';

export type PageText = Readonly<{ key: string; stamp: string; title: string; text: string }>;
type StalePage = Readonly<{ id: number; doc: number | null; url: string; anchors: string }>;

// A page's text past this is not indexed. It is a long book's worth.
export const MAX_TEXT_LENGTH = 1_000_000;
// Different anchor texts that count for one page. Past this they add little, and can be had for nothing by a spammer.
const MAX_ANCHORS = 64;
// One step indexes up to this much, so that a search never waits long behind it.
const STEP_PAGES = 500;
const STEP_LENGTH = 4_000_000;

// Starts each text's stamp, so that what another extractor read is wanted again.
const READ_BY = `${EXTRACTOR_VERSION} `;

export function beginPass(db: Sqlite): IndexPass {
  return db.transaction(() => {
    // By the clock, so that a pass begun before the index was deleted is not taken for one begun after.
    db.run('UPDATE state SET pass = max(pass + 1, ?)', Date.now());
    const sql = 'SELECT pass, (SELECT count(doc) FROM pages) AS pages FROM state';
    const { pass, pages } = db.one<IndexPass>(sql) as IndexPass;
    return { pass, pages };
  });
}

/** Gives the keys of the pages whose text is wanted. */
export function listInPass(db: Sqlite, { pass, pages, anchors }: IndexListing): string[] {
  const listed = JSON.stringify(pages.map(({ key, url, stamp, rank }) => [key, url, stamp, rank]));
  return db.transaction(() => {
    db.run(
      `INSERT INTO pages (key, url, stamp, rank, pass)
       SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, ? FROM json_each(?) WHERE true
       ON CONFLICT (key) DO UPDATE SET url = excluded.url, stamp = excluded.stamp, rank = excluded.rank,
         pass = excluded.pass WHERE pass <= excluded.pass`,
      pass,
      listed,
    );
    db.run(
      `INSERT INTO anchors SELECT value ->> 0, value ->> 1, ? FROM json_each(?) WHERE true
       ON CONFLICT DO UPDATE SET pass = max(pass, excluded.pass)`,
      pass,
      JSON.stringify(anchors.map(({ key, text }) => [key, wordsOf(text).join(' ')])),
    );
    return lackingTexts(db, pages);
  });
}

/** The keys of those that are listed with this stamp, and do not have its text. */
export function lackingTexts(db: Sqlite, pages: readonly Pick<PageText, 'key' | 'stamp'>[]): string[] {
  return db.allAsJson<string>(
    `SELECT json_quote(pages.key) AS row FROM json_each(?) AS given
     CROSS JOIN pages ON pages.key = given.value ->> 0 AND pages.stamp = given.value ->> 1
     LEFT JOIN texts ON texts.id = pages.id WHERE texts.stamp IS NOT ? || pages.stamp`,
    JSON.stringify(pages.map(({ key, stamp }) => [key, stamp])),
    READ_BY,
  );
}

export function addTexts(db: Sqlite, texts: readonly PageText[]): void {
  db.transaction(() => {
    for (const { key, stamp, ...written } of texts) {
      const page = db.one<{ id: number }>('SELECT id FROM pages WHERE key = ? AND stamp = ?', key, stamp);
      if (!page) continue;
      // SQLite's text ends at a NUL.
      const title = written.title.replaceAll('\0', ' ');
      const text = written.text.slice(0, MAX_TEXT_LENGTH).replaceAll('\0', ' ');
      // Pages without text may differ in all that a browser shows, so they are not folded.
      const digest = createHash('sha1')
        .update(`${title}\0${text || key}`)
        .digest('base64url');
      db.run('REPLACE INTO texts VALUES (?, ?, ?, ?)', page.id, READ_BY + stamp, title, text);
      const sql = 'UPDATE pages SET title_words = ?, digest = ?, is_stale = 1 WHERE id = ?';
      db.run(sql, wordsOf(title).join(' '), digest, page.id);
    }
  });
}

/** One step. Gives true once nothing is left to do. */
export function endPass(db: Sqlite, { pass, crawlVersion }: PassEnd): boolean {
  return db.transaction(() => {
    // A pass that this file never saw begin has listed only some of its pages here.
    if (db.one('SELECT 1 FROM state WHERE pass < ?', pass)) return true;
    if (db.run('UPDATE state SET swept = ?1 WHERE swept < ?1', pass) > 0) sweep(db, pass);
    if (indexStalePages(db) > 0) return false;
    db.run('UPDATE state SET crawl_version = ? WHERE swept = ?', crawlVersion, pass);
    return true;
  });
}

function sweep(db: Sqlite, pass: number): void {
  db.run('DELETE FROM docs WHERE rowid IN (SELECT doc FROM pages WHERE pass < ?)', pass);
  db.run('DELETE FROM texts WHERE id IN (SELECT id FROM pages WHERE pass < ?)', pass);
  db.run('DELETE FROM pages WHERE pass < ?', pass);
  db.run('DELETE FROM anchors WHERE pass < ?', pass);
  // No query holds a pilcrow, so no phrase runs from one link's text into the next.
  const anchors = `(SELECT coalesce(group_concat(text, ' ¶ '), '')
    FROM (SELECT text FROM anchors WHERE anchors.key = pages.key ORDER BY text LIMIT ${MAX_ANCHORS}))`;
  db.run(`UPDATE pages SET anchors = ${anchors}, is_stale = digest IS NOT NULL WHERE anchors != ${anchors}`);
}

/** The best ranked first, so that a query with too many matches to score has those at its start. */
function indexStalePages(db: Sqlite): number {
  const pages = db.allAsJson<StalePage>(
    `SELECT json_object('id', id, 'doc', doc, 'url', url, 'anchors', anchors) AS row
     FROM pages WHERE is_stale ORDER BY rank DESC LIMIT ${STEP_PAGES}`,
  );
  let lastDoc = db.one<{ doc: number | null }>('SELECT max(doc) AS doc FROM pages')?.doc ?? 0;
  let spellings = '';
  for (const { id, doc, url, anchors } of pages) {
    const written = db.one<PageText>('SELECT title, text FROM texts WHERE id = ?', id) as PageText;
    const [title, text] = [fold(written.title), fold(written.text)];
    const row = doc ?? ++lastDoc;
    if (doc !== null) db.run('DELETE FROM docs WHERE rowid = CAST(? AS INTEGER)', doc);
    const sql = 'INSERT INTO docs (rowid, title, text, anchors, site) VALUES (CAST(? AS INTEGER), ?, ?, ?, ?)';
    db.run(sql, row, title, text, anchors, siteWordsOf(url));
    db.run('UPDATE pages SET doc = ?, is_stale = 0 WHERE id = ?', row, id);
    spellings += `${title} ${text} ${anchors} `;
    if (spellings.length >= STEP_LENGTH) break;
  }
  if (pages.length > 0) db.run('INSERT INTO spellings (rowid, text) VALUES (1, ?)', spellings);
  return pages.length;
}
