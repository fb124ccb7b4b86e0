// The job that makes pages' rows. It is the only place where the tables parse a body.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import type { Reading, WantedCopy } from '../../proto/generated/shoal/v1/tables.js';
import type { Files } from '../../src/ports/files.js';
import { shown } from '../../src/reasons/reason.js';
import type { KeyRules } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { bodyOf, headersOf } from './bodies.js';
import { declaredInSitemap, mayBeSitemap } from './declared.js';
import { type BodyFault, contentLine, linkLines, urlLine } from './rows.js';
import type { TableName } from './schema.js';
import type { Provenance } from './sql.js';
import { copyStampOf } from './stamps.js';

/** A page whose row of `urls` is to be made, and with it the rows that `provenance` gives its own id. */
export type Task = Readonly<{ id: number; page: Page; provenance: Provenance; links?: string; reading?: Reading }>;

/** `copies` are read for another shard's tables, and give `readings`. */
export type ReadOrder = Readonly<{ rules: KeyRules; tasks: readonly Task[]; copies: readonly WantedCopy[] }>;

export type Lines = Readonly<{ bytes: Uint8Array; ids: readonly number[] }>;
export type Made = Readonly<{ lines: Record<TableName, Lines>; readings: Reading[]; parsed: number }>;

// Its cache of resolved links lasts from job to job.
let last: Readonly<{ rules: string; urls: UrlReader }> | undefined;

export async function run({ rules, tasks, copies }: ReadOrder, files: Files): Promise<Made> {
  if (last?.rules !== JSON.stringify(rules)) last = { rules: JSON.stringify(rules), urls: new UrlReader(rules) };
  const { urls } = last;
  const made = { urls: new Map<number, string>(), contents: new Map(), page_links: new Map() };
  let parsed = 0;
  for (const { id, page, provenance, links, reading: given } of tasks) {
    const withContent = provenance.content_id === id;
    const reading = given ?? (await read(files, urls, page, withContent, true));
    const isLost = withContent && reading.content === undefined;
    if (withContent && !given && !isLost && !reading.damage) parsed++;
    const unread = isLost ? 'lost' : reading.damage ? 'damaged' : reading.isPartial ? 'head' : undefined;
    const line = urlLine(
      id,
      urls,
      page,
      page.history[0] && !reading.isPartial ? reading.headers : undefined,
      reading.declared,
    );
    made.urls.set(id, `${JSON.stringify({ ...provenance, unread }).slice(0, -1)},${line.slice(1)}`);
    if (withContent) {
      const content = reading.content ?? (await contentLine(0, urls, page, { kind: 'lost' }));
      made.contents.set(id, `{"id":${id}${content.slice('{"id":0'.length)}`);
    }
    if (links !== undefined) made.page_links.set(id, linkLines(id, urls, page, JSON.parse(links)));
  }
  const readings: Reading[] = [];
  for (const { page, withContent } of copies) readings.push(await read(files, urls, page as Page, withContent, false));
  const lines = { urls: joined(made.urls), contents: joined(made.contents), page_links: joined(made.page_links) };
  return { lines, readings, parsed };
}

/** A file that is not here is damage, unless it `mayBeElsewhere`. */
async function read(files: Files, urls: UrlReader, page: Page, withContent: boolean, mayBeElsewhere: boolean) {
  const reading: Reading = { sortKey: page.sortKey, stamp: copyStampOf(page), headers: [], isPartial: false };
  const copy = withContent ? await bodyOf(files, page) : undefined;
  if (copy && 'body' in copy) reading.content = await contentLine(0, urls, page, copy.body);
  else if (copy && !(copy.isAbsent && mayBeElsewhere)) {
    const fault: BodyFault = { kind: 'damaged', ...shown(['warc-damaged', copy.damage]) };
    reading.content = await contentLine(0, urls, page, fault);
    reading.damage = copy.damage;
  }
  const listing = mayBeSitemap(page) ? await bodyOf(files, page) : undefined;
  if (listing && 'body' in listing) reading.declared = declaredInSitemap(listing.body, page.url, urls);
  const head = listing || (!page.rendered && copy) || (page.history[0] && (await headersOf(files, page)));
  if (head && 'headers' in head) reading.headers = [...head.headers];
  else reading.isPartial = head !== undefined;
  return reading;
}

const joined = (lines: ReadonlyMap<number, string>): Lines => ({
  bytes: new TextEncoder().encode([...lines.values()].join('')),
  ids: [...lines.keys()],
});
