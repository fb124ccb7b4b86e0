// A row for each URL seen: its record, what its stored copy says, and its place in the link graph.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { fieldsIn } from '../../../src/base/page-row.js';
import { bylineOf } from '../../../src/content/dom/byline.js';
import { type Facts, factsOf, hasText, readFacts } from '../../../src/content/dom/facts.js';
import { type Field, fieldValue } from '../../../src/content/dom/field.js';
import { type Choice, chosenContent } from '../../../src/content/dom/selector.js';
import { isHtml, parsePage } from '../../../src/content/dom/tree.js';
import { type Readable, readable } from '../../../src/content/read/readable.js';
import { isPdf, PROSE_TYPES } from '../../../src/content/read/types.js';
import { shown } from '../../../src/reasons/reason.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { type Document, documentsOf } from '../../client/documents.js';
import { exportRow } from '../../client/page-row.js';
import { rankPages } from '../rank/ranks.js';
import type { Columns, Row, Table } from './table.js';

type PageOptions = Readonly<{ withText: boolean; choice: Choice; fields: readonly Field[] }>;

const PAGE_COLUMNS: Columns = Object.fromEntries(
  fieldsIn('export').map(([name, { type }]) => [
    name,
    type === 'outcome' ? 'text' : type === 'timings' ? 'json' : type,
  ]),
);

export function pageTable(client: Client, chosen: Client, filter: PageFilter, options: PageOptions): Table {
  const added = [...options.fields.map(({ name }) => name), ...(options.withText ? ['text'] : [])];
  const texts = Object.fromEntries(added.map((name) => [name, 'text' as const]));
  const replaced = new Set(added.map((name) => name.toLowerCase()));
  const own = Object.entries(PAGE_COLUMNS).filter(([name]) => !replaced.has(name.toLowerCase()));
  const columns: Columns = { ...Object.fromEntries(own), ...texts };
  return { columns, rows: pageRows(client, chosen, filter, options) };
}

async function* pageRows(client: Client, chosen: Client, filter: PageFilter, options: PageOptions): AsyncIterable<Row> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const ranks = await rankPages(client);
  for await (const document of documentsOf(chosen, filter, { bodies: PROSE_TYPES })) {
    const { page, address } = document;
    const { facts, picked } = await read(document, options);
    const isCanonical = !facts?.canonical || (urls.parse(facts.canonical)?.key ?? address.key) === address.key;
    yield {
      ...(exportRow(page) as Row),
      description: facts?.description || undefined,
      h1: facts?.h1 || undefined,
      lang: facts?.lang || undefined,
      canonical: facts?.canonical || undefined,
      hreflang: facts?.hreflang.length ? facts.hreflang : undefined,
      words: facts?.words,
      indexable: page.outcome === 'FETCHED' && !page.noindex && isCanonical,
      inlinks: ranks.inlinksOf(address.key),
      outlinks: page.links,
      rank: ranks.scoreOf(address.key),
      text: facts?.text,
      ...picked,
    };
  }
}

async function read({ page, body }: Document, options: PageOptions): Promise<{ facts?: Facts; picked?: Row }> {
  if (body === undefined || page.outcome !== 'FETCHED' || !(hasText(page) || isPdf(page))) return {};
  const source = await readable(body, page, options.choice);
  const { facts, picked } = readPage(source, options.fields);
  if (!isPdf(page)) return { facts, picked };
  const title = facts.title || undefined;
  return source.fault ? { picked: { title, ...shown(source.fault) } } : { facts, picked: { title, ...picked } };
}

function readPage({ body, page, choice }: Readable, fields: readonly Field[]): { facts: Facts; picked?: Row } {
  if (!isHtml(page)) return { facts: readFacts(body, page) };
  const tree = parsePage(body, page);
  const picked = Object.fromEntries(fields.map((field) => [field.name, fieldValue(tree, page.url, field)]));
  return { facts: factsOf(tree, page.url, chosenContent(tree, choice)), picked: { ...bylineOf(tree), ...picked } };
}
