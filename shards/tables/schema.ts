// The one description of the tables. To add a column, add a line: its type, what it holds, and where its value comes
// from. A change of a name, type or description rebuilds the tables, and so does a new EXTRACTOR_VERSION.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { isVote } from '../../src/content/links/votes.js';
import { shownCapture } from '../reader/contents.js';
import { DECLARED_TYPE, declaredInHeader, isHreflangCode } from './declared.js';
import { bandsOf, sketchOf } from './minhash.js';
import type { ContentInput, LinkInput, UrlInput } from './rows.js';

/** `type` is DuckDB's. `undefined` is NULL, a BLOB is given in base64, and a MAP as an object. */
export type Column<Input> = Readonly<{ type: string; about: string; value(input: Input): unknown }>;
type Columns<Input> = Readonly<Record<string, Column<Input>>>;

const typed =
  (type: string) =>
  <Input>(about: string, value: (input: Input) => unknown): Column<Input> => ({ type, about, value });
const text = typed('VARCHAR');
const flag = typed('BOOLEAN');
const integer = typed('INTEGER');
const bigint = typed('BIGINT');
const double = typed('DOUBLE');

// biome-ignore format: a line for each column
const URLS: Columns<UrlInput> = {
  url: text('The URL', (u) => u.page.url),
  key: text('The same for two URLs that are one page. Links are joined to it', (u) => u.address.key),
  sort_key: text('Orders URLs as every listing does', (u) => u.page.sortKey),
  range: integer("The site's range", (u) => u.address.range),
  host: text('The host name', (u) => u.address.host),
  site: text('The registrable domain', (u) => u.address.site),
  origin: text('Scheme, host and port', (u) => u.address.origin),
  outcome: text('What became of it', (u) => u.page.outcome),
  reason: text('The rule, limit or error behind the outcome', (u) => u.page.reason),
  reason_code: text('What reason says, for a program', (u) => u.page.reasonCode),
  cause_code: text("The code of the reason's last cause", (u) => u.page.causeCode),
  status: integer('The HTTP status', (u) => u.page.status),
  type: text('The media type', (u) => u.page.type),
  charset: text('Of the response', (u) => u.page.charset),
  depth: integer('Links from a seed', (u) => u.page.depth),
  via: text('The page that led here. NULL for a seed', (u) => u.page.via),
  title: text('As read during the crawl', (u) => u.page.title),
  bytes: bigint("The body's size, content coding undone", (u) => u.page.bytes),
  response_ms: double('The sum of the next five', (u) => u.page.responseMs),
  dns_ms: double('Looking up the name', (u) => u.page.timings.dnsMs),
  connect_ms: double('Connecting', (u) => u.page.timings.connectMs),
  tls_ms: double('The TLS handshake', (u) => u.page.timings.tlsMs),
  wait_ms: double('Waiting for the first byte', (u) => u.page.timings.waitMs),
  receive_ms: double('Receiving the body', (u) => u.page.timings.receiveMs),
  fetched_at_ms: bigint('When it answered, in ms since 1970', (u) => u.page.fetchedAtMs),
  redirect_to: text('Where it redirects to', (u) => u.page.redirectTo),
  redirect_key: text('The key of redirect_to. NULL where that is no http or https URL', (u) => u.keyOf(u.page.redirectTo)),
  redirect_fragment: text("The fragment of the redirect's Location", (u) => u.page.redirectFragment),
  duplicate_of: text('An earlier URL with the same body', (u) => u.page.duplicateOf),
  truncated: flag('The body was cut', (u) => u.page.truncated),
  noindex: flag('It asks not to be indexed', (u) => u.page.noindex),
  nofollow: flag('It asks that its links be not followed', (u) => u.page.nofollow),
  in_sitemap: flag('A sitemap lists it', (u) => u.page.inSitemap),
  lastmod_ms: double('The latest date that a sitemap or a feed gives for it', (u) => u.page.lastmodMs),
  links: integer('How many links it has', (u) => u.page.links),
  attempts: integer('Requests made for the outcome', (u) => u.page.attempts),
  address: text('The IP address that answered', (u) => u.page.address),
  may_be_shell: flag('It has a script and little text', (u) => u.page.mayBeShell),
  render_fault: text('Why the browser gave no DOM', (u) => u.page.renderFault),
  data_json: text("What the plugin's extract hook returned", (u) => u.page.dataJson),
  headers: typed('MAP(VARCHAR, VARCHAR)')('The response headers, by lower-case name. Repeats are joined', (u) => u.headers),
  declared: typed(DECLARED_TYPE)('The canonicals and translations that its Link header names; for a sitemap, its entries\' translations', (u) => u.declared ? JSON.parse(u.declared) : declaredInHeader(u.headers?.link, u.page.url, u.keyOf)),
  warc_file: text('The WARC file with the latest response', (u) => u.page.history.at(-1)?.file),
  warc_offset: bigint('Where its record starts', (u) => u.page.history.at(-1)?.offset),
  warc_length: bigint("The record's length", (u) => u.page.history.at(-1)?.length),
  digest: text('Of the rendered DOM, or else of the latest response', (u) => shownCapture(u.page)?.digest),
  history_json: text('Every stored response, the oldest first', (u) => jsonOf(u.page.history[0] && u.page.history)),
  rendered_json: text('Where its rendered DOM lies', (u) => jsonOf(u.page.rendered)),
};

// A text that an HTML page lacks is ''. Where `fault` is set and `is_read` is not, the facts are NULL.
// biome-ignore format: a line for each column
const CONTENTS: Columns<ContentInput> = {
  key: text("The URL's key", (c) => c.address.key),
  url: text('The URL', (c) => c.page.url),
  sort_key: text('As in urls', (c) => c.page.sortKey),
  type: text('The media type', (c) => c.page.type),
  stamp: text('Changes with the copy that it was read from', (c) => [shownCapture(c.page)?.digest, c.page.type, c.page.charset].join(' ')),
  is_html: flag('It is HTML', (c) => c.isHtml),
  is_read: flag('Its body could be read', (c) => c.facts !== undefined),
  fault: text("Why it has no text: 'lost', 'damaged', or 'pdf' for a PDF without any", (c) => c.fault?.kind),
  fault_reason: text('The fault in words, as a reason', (c) => c.fault?.reason),
  fault_code: text('The code of that reason', (c) => c.fault?.reasonCode),
  title: text('The title', (c) => c.facts?.title),
  description: text('The meta description', (c) => c.facts?.description),
  h1: text('The first h1', (c) => c.facts?.h1),
  h1_count: integer('How many h1 it has', (c) => c.facts?.h1Count),
  heading_levels: text('A digit for each heading, in order', (c) => c.facts?.headingLevels),
  images_without_alt: integer('Images that need an alt and have none', (c) => c.facts?.imagesWithoutAlt),
  image_without_alt: text('The src of the first of them', (c) => c.facts?.imageWithoutAlt),
  share_images: typed('STRUCT(href VARCHAR, url VARCHAR, key VARCHAR)[]')('Its og:image and twitter:image, where they are http or https URLs', (c) => c.facts?.shareImages.flatMap((href) => c.targetOf(href) ?? [])),
  json_ld_fault: text('What is wrong with its JSON-LD', (c) => c.facts?.jsonLdFault),
  lang: text('The language that it declares', (c) => c.facts?.lang),
  canonical: text('Its canonical URL', (c) => c.facts?.canonical),
  canonical_key: text('The key of that. NULL where it is no http or https URL', (c) => c.keyOf(c.facts?.canonical)),
  hreflang: typed('STRUCT(lang VARCHAR, url VARCHAR, key VARCHAR, is_code BOOLEAN)[]')('Its translations', (c) => c.facts?.hreflang.map((h) => ({ ...h, key: c.keyOf(h.url), is_code: isHreflangCode(h.lang) }))),
  author: text('As the page gives it', (c) => c.byline.author),
  published_at: text('When it says that it was published, in ISO 8601', (c) => c.byline.publishedAt),
  modified_at: text('When it says that it was changed, in ISO 8601', (c) => c.byline.modifiedAt),
  words: integer('Words of the main text', (c) => c.facts?.words),
  inline_script_bytes: integer('Of its own scripts', (c) => c.facts?.inlineScriptBytes),
  inline_style_bytes: integer('Of its own style sheets', (c) => c.facts?.inlineStyleBytes),
  needs_script: flag('It has scripts, and next to no text without them', (c) => c.facts?.needsScript),
  ids: typed('VARCHAR[]')('What a #fragment can name', (c) => c.facts?.ids),
  text: text('The main text, a line for each block', (c) => c.facts?.text),
  bands: typed('BIGINT[]')('Its MinHash bands. NULL where it has no word', (c) => c.shingles && bandsOf(c.shingles)),
  sketch: typed('BLOB')('Bits that differ in about (1 - J) / 2 places between texts of similarity J', (c) => c.shingles && sketchOf(c.shingles).toString('base64')),
  shingles: typed('BLOB')('The sorted 32-bit hashes of its runs of five words', (c) => c.shingles && Buffer.from(c.shingles.buffer).toString('base64')),
};

// biome-ignore format: a line for each column
const PAGE_LINKS: Columns<LinkInput> = {
  source_key: text("The linking page's key", (l) => l.source.key),
  source_url: text('Its URL', (l) => l.page.url),
  position: integer("The link's place in the page, from 0", (l) => l.position),
  href: text('As written', (l) => l.href),
  target_key: text('NULL, like the next three, where it is no http or https URL', (l) => l.target?.key),
  target_url: text('Absolute, without its fragment', (l) => l.target?.url),
  target_host: text("The target's host name", (l) => l.target?.host),
  target_site: text("The target's registrable domain", (l) => l.target?.site),
  fragment: text("What follows the #, as a URL spells it. NULL where there is no #", (l) => l.fragment),
  kind: text('Such as anchor, image or canonical', (l) => l.kind),
  text: text('Its words', (l) => l.text),
  rel: text('Its rel attribute', (l) => l.rel),
  hreflang: text('Its hreflang attribute', (l) => l.hreflang),
  is_invalid: flag('Its href is no URL of any scheme', (l) => l.isInvalid),
  is_vote: flag('Its kind and rel let it count for rank', (l) => isVote(l.kind, l.rel)),
};

export const TABLES = {
  urls: { about: 'A row for each URL seen', columns: URLS },
  contents: { about: 'A row for each FETCHED page of HTML, plain text or PDF', columns: CONTENTS },
  page_links: { about: 'A row for each link of each page', columns: PAGE_LINKS },
} as const;

export type TableName = keyof typeof TABLES;
/** A question that needs none of these does not fetch them from another machine. */
export const HEAVY_COLUMNS: Partial<Record<TableName, readonly string[]>> = { contents: ['text', 'shingles'] };
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

const jsonOf = (value: unknown): string | undefined => (value === undefined ? undefined : JSON.stringify(value));

// biome-ignore format: the columns that are a Page's fields, but for their spelling
const OWN = ['url', 'outcome', 'reason', 'reasonCode', 'causeCode', 'status', 'type', 'charset', 'depth', 'via', 'title',
  'bytes', 'responseMs', 'fetchedAtMs', 'redirectTo', 'redirectFragment', 'duplicateOf', 'truncated', 'noindex', 'nofollow',
  'inSitemap', 'lastmodMs', 'links', 'attempts', 'address', 'mayBeShell', 'renderFault', 'dataJson', 'sortKey'] satisfies (keyof Page)[];
const spelled = (fields: string[]) =>
  fields.map((field) => [field, field.replace(/[A-Z]/g, '_$&').toLowerCase()] as const);
const FIELDS = spelled(OWN);
const PHASES = spelled(['dnsMs', 'connectMs', 'tlsMs', 'waitMs', 'receiveMs']);

/** A row of `urls` as a `Page`. A column that was not selected leaves its field unset. */
export function pageOfRow(row: Readonly<Record<string, unknown>>): Page {
  const page: Record<string, unknown> = {};
  for (const [field, column] of FIELDS) page[field] = row[column] ?? undefined;
  const timings: Record<string, unknown> = {};
  for (const [phase, column] of PHASES) if (typeof row[column] === 'number') timings[phase] = row[column];
  page.timings = timings;
  page.history = JSON.parse((row.history_json as string | null) ?? '[]');
  page.rendered = row.rendered_json ? JSON.parse(row.rendered_json as string) : undefined;
  return page as unknown as Page;
}
