// A page's rows, as lines of JSON. The columns in schema.ts take their values from the inputs that are made here.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { type Byline, bylineOf } from '../../src/content/dom/byline.js';
import { type Facts, factsOf, readFacts } from '../../src/content/dom/facts.js';
import { chosenContent } from '../../src/content/dom/selector.js';
import { isHtml, parsePage, type Tree } from '../../src/content/dom/tree.js';
import { readable } from '../../src/content/read/readable.js';
import { shown } from '../../src/reasons/reason.js';
import { byName } from '../../src/web/http/headers.js';
import type { Address } from '../../src/web/url/address.js';
import type { UrlReader } from '../../src/web/url/reader.js';
import { absoluteUrl } from '../../src/web/url/resolve.js';
import { mayHaveRoute } from '../../src/web/url/route.js';
import type { StoredLinks } from '../model/record.js';
import { shinglesOf } from './minhash.js';
import { type Column, TABLES } from './schema.js';

type OfPage = Readonly<{
  page: Page;
  address: Address;
  /** `undefined` for what is no http or https URL. */
  keyOf(url: string | undefined): string | undefined;
}>;

export type BodyFault = Readonly<{
  kind: 'lost' | 'damaged' | 'pdf';
  reason?: string;
  reasonCode?: string;
}>;

export type UrlInput = OfPage & Readonly<{ headers?: Record<string, string>; declared?: string }>;

/** `tree` is set for an HTML page that could be read. */
type Parsed = Readonly<{ facts?: Facts; tree?: Tree; byline: Byline; shingles?: Uint32Array; fault?: BodyFault }>;
export type ContentInput = OfPage &
  Parsed &
  Readonly<{
    isHtml: boolean;
    targetOf(href: string): Readonly<{ href: string; url: string; key: string }> | undefined;
  }>;

export type LinkInput = Readonly<{
  page: Page;
  source: Address;
  position: number;
  href: string;
  target?: Address;
  fragment?: string;
  isInvalid: boolean;
  kind: string;
  text: string;
  rel: string;
  hreflang?: string;
}>;

/** `headers` are names and values in turn. `declared` is what `declaredInSitemap` gave. */
export function urlLine(
  id: number,
  urls: UrlReader,
  page: Page,
  headers: readonly string[] | undefined,
  declared?: string,
): string {
  return lineOfUrl(id, { ...ofPage(urls, page), headers: headers && byName(headers), declared });
}

export async function contentLine(id: number, urls: UrlReader, page: Page, body: Buffer | BodyFault): Promise<string> {
  const parsed = Buffer.isBuffer(body) ? await parse(page, body) : { byline: {}, fault: body };
  function targetOf(href: string) {
    const target = urls.resolverFor(page.url, undefined, page.charset)(href);
    return target && { href, url: target.url, key: target.key };
  }
  return lineOfContent(id, { ...ofPage(urls, page), ...parsed, isHtml: isHtml(page), targetOf });
}

export function linkLines(id: number, urls: UrlReader, page: Page, { base, links, routes }: StoredLinks): string {
  const source = urls.parseStored(page.url) as Address;
  const resolve = routes
    ? urls.routeResolverFor(page.url, routes, base, page.charset)
    : urls.resolverFor(page.url, base, page.charset);
  let lines = '';
  links.forEach(([href, kind, text, rel, lang], position) => {
    const [target, hreflang] = [resolve(href), lang ?? undefined];
    const fragment = target?.shell && mayHaveRoute(href) ? undefined : fragmentOf(href);
    const isInvalid = !target && absoluteUrl(href, page.url, base, page.charset) === undefined;
    lines += lineOfLink(id, { page, source, position, href, target, fragment, isInvalid, kind, text, rel, hreflang });
  });
  return lines;
}

async function parse(record: Page, stored: Buffer): Promise<Parsed> {
  const source = record.rendered ? { ...record, charset: 'utf-8' } : record;
  const { body, page, choice, fault } = await readable(stored, source);
  const tree = isHtml(page) ? parsePage(body, page) : undefined;
  const facts = tree ? factsOf(tree, page.url, chosenContent(tree, choice)) : readFacts(body, page);
  const shingles = shinglesOf(facts.text);
  return {
    facts,
    tree: isHtml(record) ? tree : undefined,
    byline: tree ? bylineOf(tree) : {},
    shingles: shingles.length > 0 ? shingles : undefined,
    fault: fault && { kind: 'pdf', ...shown(fault) },
  };
}

function ofPage(urls: UrlReader, page: Page): OfPage {
  return {
    page,
    address: urls.parseStored(page.url) as Address,
    keyOf: (url) => (url ? urls.parse(url)?.key : undefined),
  };
}

function fragmentOf(href: string): string | undefined {
  const mark = href.indexOf('#');
  if (mark < 0) return undefined;
  const written = href.slice(mark + 1);
  return /^[\w.:/-]*$/.test(written) ? written : new URL(`http://page.invalid/#${written}`).hash.slice(1);
}

/** `id` names the page's rows in their table. The other fields go by their column's number, which is shorter. */
function lineWriter<Input>(columns: Readonly<Record<string, Column<Input>>>): (id: number, input: Input) => string {
  const fields = Object.values(columns).map(({ value }, at) => [`,"c${at}":`, value] as const);
  return (id, input) => {
    let line = `{"id":${id}`;
    for (const [name, value] of fields) {
      const found = value(input);
      if (found !== undefined) line += name + wellFormed(JSON.stringify(found));
    }
    return `${line}}\n`;
  };
}

/** JSON escapes half of a surrogate pair, and DuckDB refuses that. */
const wellFormed = (json: string): string =>
  json.includes('\\ud') ? json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? '\ufffd' : found)) : json;

const lineOfUrl = lineWriter(TABLES.urls.columns);
const lineOfContent = lineWriter(TABLES.contents.columns);
const lineOfLink = lineWriter(TABLES.page_links.columns);
