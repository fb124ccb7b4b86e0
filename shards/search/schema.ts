import { ShoalError } from '../../src/base/errors.js';
import { Sqlite } from '../../src/base/sqlite.js';

const FORMAT = 1;

// `pages.stamp` is the content that a page should have, and `texts.stamp` the extractor and content that it has.
// `doc` is its row in `docs`. `spellings` is never searched: it only collects the words as they were before stemming.
const TABLES = `
  CREATE TABLE state (pass INTEGER, swept INTEGER, crawl_version TEXT);
  INSERT INTO state VALUES (0, 0, '');
  CREATE TABLE pages (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, url TEXT, stamp TEXT, rank REAL, pass INTEGER,
    doc INTEGER UNIQUE, title_words TEXT, digest TEXT, anchors TEXT DEFAULT '', is_stale INTEGER DEFAULT 0);
  CREATE INDEX pages_by_title ON pages (title_words);
  CREATE INDEX stale_pages ON pages (rank DESC) WHERE is_stale;
  CREATE TABLE texts (id INTEGER PRIMARY KEY, stamp TEXT, title TEXT, text TEXT);
  CREATE TABLE anchors (key TEXT, text TEXT, pass INTEGER, PRIMARY KEY (key, text)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE docs USING fts5 (
    title, text, anchors, site, content = '', contentless_delete = 1, tokenize = 'porter ascii');
  INSERT INTO docs (docs, rank) VALUES ('hashsize', 16777216);
  CREATE VIRTUAL TABLE spellings USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab (spellings, row);
  PRAGMA user_version = ${FORMAT}`;

export function openIndex(path: string): Sqlite {
  const db = new Sqlite(path);
  const format = (): number => db.one<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  try {
    if (format() > FORMAT) {
      const message = `${path} was made by a newer shoal. Use that, or delete the file's folder to have it built again.`;
      throw new ShoalError('NEWER_FORMAT', 'input', message);
    }
    db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000');
    if (format() === 0) db.transaction(() => format() === 0 && db.exec(TABLES));
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
