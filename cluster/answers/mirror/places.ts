// Which file each URL has in a mirror, kept on disk. Invariant: no two files or folders have names that differ only in
// case or in Unicode form, so a mirror can be copied to any system.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { shownCapture } from '../../../shards/reader/contents.js';
import { BoundedCache } from '../../../src/base/bounded-cache.js';
import { isHtml } from '../../../src/content/dom/tree.js';
import type { UrlReader } from '../../../src/web/url/reader.js';
import { hashSuffix } from '../export/file-name.js';
import { Scratch } from '../export/scratch-db.js';
import { folded, nameOf } from './file-name.js';

// As many as a browser follows.
const MAX_REDIRECTS = 20;
const MAX_CACHED_PLACES = 10_000;
const MAX_CACHED_LENGTH = 1024;

// A name's `holder` says what may share it. `files.page` is NULL where another URL's copy fills the file.
const SCHEMA = `
  CREATE TABLE copies (key TEXT PRIMARY KEY, is_exact INTEGER, page TEXT);
  CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT, fragment TEXT);
  CREATE TABLE names (folded TEXT PRIMARY KEY, path TEXT, holder TEXT);
  CREATE TABLE files (key TEXT PRIMARY KEY, path TEXT, page_depth INTEGER, page TEXT);
  CREATE TABLE lost (path TEXT PRIMARY KEY)`;
const NOT_LOST = 'path NOT IN (SELECT path FROM lost)';
const FOLDER = 'folder';

/** `fragment` is that of a redirect on the way, which replaces the link's. */
export type Place = Readonly<{ path: string; fragment?: string }>;
export type MirrorFile = Readonly<{ path: string; page: Page }>;

export class Places {
  readonly #db = new Scratch(SCHEMA, 16);
  #cache = new BoundedCache<string, Place | null>(MAX_CACHED_PLACES);

  constructor(private readonly urls: UrlReader) {}

  addRedirect({ url, redirectTo, redirectFragment }: Page): void {
    const target = redirectTo && this.urls.parse(redirectTo)?.key;
    if (target) this.#db.add('redirects', this.#keyOf(url), target, redirectFragment);
  }

  addCopy({ url, outcome, type = '', charset, depth, bytes, history, rendered }: Page): void {
    if (outcome !== 'FETCHED' || history.length === 0) return;
    // A DOM is stored as HTML, also that of XHTML.
    const page = {
      url,
      type: rendered ? 'text/html' : type,
      charset,
      depth,
      bytes,
      history: history.slice(-1),
      rendered,
    };
    this.#db.add('copies', this.#keyOf(url), Number(nameOf(url, page.type).isExact), JSON.stringify(page));
  }

  /** Names every copy. Those that are spelled as in their URLs choose first. */
  async settle(signal?: AbortSignal): Promise<void> {
    const copies = this.#db.each<{ key: string; page: string }>('SELECT * FROM copies ORDER BY is_exact DESC, key');
    for await (const copy of copies) {
      signal?.throwIfAborted();
      const page: Page = JSON.parse(copy.page);
      const { folders, stem, ending } = nameOf(page.url, page.type ?? '');
      let above = '';
      for (const folder of folders) above = `${this.#take(above + folder, '', FOLDER, folder).path}/`;
      // Twins such as `/` and `/index.html` have the same body, and their relative links lead to the same places.
      const holder = `${shownCapture(page)?.digest || page.url} ${new URL('.', page.url)}`;
      const { path, isNew } = this.#take(above + stem, ending, holder, page.url);
      this.#db.add('files', copy.key, path, isHtml(page) ? page.depth : null, isNew ? copy.page : null);
    }
  }

  async *files(): AsyncIterable<MirrorFile> {
    const rows = this.#db.each<{ path: string; page: string }>(
      `SELECT * FROM files WHERE page NOTNULL AND ${NOT_LOST}`,
    );
    for await (const { path, page } of rows) yield { path, page: JSON.parse(page) };
  }

  /** For a file that cannot be written after all. */
  lose(path: string): void {
    this.#db.add('lost', path);
    this.#cache = new BoundedCache(MAX_CACHED_PLACES);
  }

  /** The file that the URL of this key leads to, through redirects. */
  find(key: string): Place | undefined {
    let place = this.#cache.get(key);
    if (place === undefined) {
      place = this.#follow(key);
      if (key.length <= MAX_CACHED_LENGTH) this.#cache.set(key, place);
    }
    return place ?? undefined;
  }

  /** The page nearest to a seed. */
  firstPage(): string | undefined {
    const pages = `SELECT path FROM files WHERE page_depth NOTNULL AND ${NOT_LOST}`;
    return this.#db.one<Place>(`${pages} ORDER BY page_depth, length(key), key LIMIT 1`)?.path;
  }

  close(): void {
    this.#db.close();
  }

  #follow(start: string): Place | null {
    let key = start;
    let fragment: string | undefined;
    for (let steps = 0; steps <= MAX_REDIRECTS; steps++) {
      const file = this.#db.one<Place>(`SELECT path FROM files WHERE key = ? AND ${NOT_LOST}`, key);
      if (file) return { path: file.path, fragment };
      const next = this.#db.one<{ target: string; fragment: string | null }>(
        'SELECT * FROM redirects WHERE key = ?',
        key,
      );
      if (!next) break;
      key = next.target;
      fragment = next.fragment ?? fragment;
    }
    return null;
  }

  /** Where the name has another holder, it gets a hash of `salt`. */
  #take(start: string, ending: string, holder: string, salt: string): Readonly<{ path: string; isNew: boolean }> {
    for (let suffix = ''; ; suffix = hashSuffix(salt + suffix)) {
      const path = start + suffix + ending;
      const held = this.#db.one<{ path: string; holder: string }>('SELECT * FROM names WHERE folded = ?', folded(path));
      if (held?.holder === holder) return { path: held.path, isNew: false };
      if (held) continue;
      this.#db.add('names', folded(path), path, holder);
      return { path, isNew: true };
    }
  }

  #keyOf(url: string): string {
    return this.urls.parseStored(url)?.key ?? url;
  }
}
