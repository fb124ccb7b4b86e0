// Reads sitemaps, indexes, RSS and Atom. Namespaces are often wrong or missing, so an element is known by its name
// and its place: a field is an entry's child with the entry's prefix, which keeps `image:loc` out.
import { decodeXML } from 'entities/decode';
import { parseDate } from './date.js';
import { type Alternate, EntryList, type Format, type Listing, type ListParser, MAX_VALUE_LENGTH } from './listing.js';
import { type TokenSink, XmlTokens } from './xml-tokens.js';

/** `hrefs` and `dates` name an entry's fields, the preferred first. */
type Dialect = Readonly<{ format: Format; entry: string; hrefs: readonly string[]; dates: readonly string[] }>;

const RSS: Dialect = { format: 'rss', entry: 'item', hrefs: ['link', 'guid'], dates: ['pubdate', 'dc:date'] };
/** Text that stands in an entry itself, as where `<loc>` was forgotten. */
const BARE = '';
const DIALECTS = new Map<string, Dialect>([
  ['urlset', { format: 'urlset', entry: 'url', hrefs: ['loc', BARE], dates: ['lastmod'] }],
  ['sitemapindex', { format: 'sitemapindex', entry: 'sitemap', hrefs: ['loc', BARE], dates: ['lastmod'] }],
  ['feed', { format: 'atom', entry: 'entry', hrefs: ['link'], dates: ['updated', 'published'] }],
  ['rss', RSS],
  ['rdf', RSS],
]);

const TAG_NAME = /^(\/?)([^\s/!?][^\s/]*)/;
const HREF = /\shref\s*=\s*(?:"([^"]*)"|'([^']*)')/;
const HREFLANG = /\shreflang\s*=\s*(?:"([^"]*)"|'([^']*)')/;
// More than there are languages and regions in use on any site. An entry's further ones are dropped.
const MAX_ALTERNATES = 1000;
const OTHER_REL = /\srel\s*=\s*["'](?!alternate["'])/;
const ABSOLUTE = /^https?:\/\//i;

export class XmlList implements ListParser, TokenSink {
  readonly #tokens = new XmlTokens(this);
  readonly #list = new EntryList();
  /** Null where the root is of another kind. */
  #dialect: Dialect | null | undefined;
  /** The open entry's prefix, with its colon. */
  #prefix: string | undefined;
  readonly #fields = new Map<string, string>();
  #field: string | undefined;
  /** Open elements inside the entry. */
  #depth = 0;
  #alternates: Alternate[] | undefined;

  constructor(private readonly withAlternates = false) {}

  write(text: string): boolean {
    this.#tokens.write(text);
    return this.#dialect !== null;
  }

  end(): Listing | undefined {
    return this.#dialect ? this.#list.as(this.#dialect.format) : undefined;
  }

  tag(source: string): void {
    const [, slash, name] = TAG_NAME.exec(source) ?? [];
    if (name === undefined) return;
    const lowerCase = name.toLowerCase();
    const prefix = lowerCase.slice(0, lowerCase.indexOf(':') + 1);
    const local = lowerCase.slice(prefix.length);
    if (this.#dialect === undefined) this.#dialect = DIALECTS.get(local) ?? null;
    const dialect = this.#dialect;
    if (!dialect) return;

    if (local === dialect.entry && prefix === (this.#prefix ?? prefix)) {
      // An entry that was left open ends where the next begins.
      this.#endEntry(dialect);
      if (!slash) this.#prefix = prefix;
    } else if (this.#prefix !== undefined && !slash) {
      if (this.withAlternates && local === 'link' && dialect.format === 'urlset') this.#noteAlternate(source);
      if (this.#depth === 0)
        this.#startField(dialect, prefix === this.#prefix ? local : `${prefix || ':'}${local}`, source);
      if (!source.endsWith('/')) this.#depth++;
    } else if (this.#depth > 0) this.#depth--;
    if (this.#depth === 0) this.#field = this.#prefix === undefined ? undefined : BARE;
  }

  text(source: string): void {
    if (this.#field === undefined) return;
    const value = this.#fields.get(this.#field) ?? '';
    if (value.length <= MAX_VALUE_LENGTH) this.#fields.set(this.#field, value ? value + source : source.trimStart());
  }

  #startField({ format, hrefs, dates }: Dialect, name: string, source: string): void {
    this.#field = undefined;
    if (this.#fields.has(name) || !(hrefs.includes(name) || dates.includes(name))) return;
    if (format === 'atom' && name === 'link') {
      const href = quoted(HREF, source);
      if (href && !OTHER_REL.test(source)) this.#fields.set(name, href);
    } else this.#field = name;
  }

  #noteAlternate(source: string): void {
    const [href, lang] = [HREF, HREFLANG].map((attribute) => decodeXML(quoted(attribute, source) ?? '').trim());
    if (!href || !lang || OTHER_REL.test(source)) return;
    this.#alternates ??= [];
    if (this.#alternates.length < MAX_ALTERNATES) this.#alternates.push({ href, lang });
  }

  #endEntry({ hrefs, dates }: Dialect): void {
    const name = hrefs.find((name) => (name === 'guid' || name === BARE ? ABSOLUTE : /./).test(this.#valueOf(name)));
    const lastmodMs = dates.map((date) => parseDate(this.#valueOf(date))).find((ms) => ms !== undefined);
    if (name !== undefined) this.#list.add(this.#valueOf(name), lastmodMs, this.#alternates);
    this.#alternates = undefined;
    this.#fields.clear();
    this.#prefix = undefined;
    this.#depth = 0;
  }

  #valueOf(name: string): string {
    const source = this.#fields.get(name) ?? '';
    return source.length > MAX_VALUE_LENGTH ? '' : decodeXML(source).trim();
  }
}

function quoted(attribute: RegExp, tag: string): string | undefined {
  const [, doubleQuoted, singleQuoted] = attribute.exec(tag) ?? [];
  return doubleQuoted ?? singleQuoted;
}
