// Ranks a crawl's pages. Memory holds the URL of each fetched page and a few numbers for each known URL; the links
// go to temporary files.
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { type Document, documentsOf, EVERY_PAGE } from '../../client/documents.js';
import { Column } from './column.js';
import { LinkGraph } from './link-graph.js';
import { pageRank } from './page-rank.js';
import { RowFile } from './row-file.js';
import { TextList } from './text-list.js';

export type Ranked = Readonly<{ url: string; key: string; score: number }>;

/** Iterates from the best page down. The scores sum to 1. Keys are those of `Address`. */
interface Ranks extends Iterable<Ranked> {
  readonly size: number;
  /** How many URLs the crawl has yet to read. With any, the scores are an estimate. */
  readonly unread: number;
  /** `undefined` for an asset, an error, a redirect, an unread URL, and a page whose canonical has its score. */
  scoreOf(key: string): number | undefined;
  /** How many other pages have a followed link to the URL, be it through redirects and canonicals. */
  inlinksOf(key: string): number;
}

export async function rankPages(client: Client): Promise<Ranks> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  return rankDocuments(documentsOf(client, EVERY_PAGE, { links: true }), urls);
}

export async function rankDocuments(documents: AsyncIterable<Document>, urls: UrlReader): Promise<Ranks> {
  const written = await RowFile.create();
  let resolved: RowFile | undefined;
  try {
    resolved = await RowFile.create();
    return await rank(documents, urls, written, resolved);
  } finally {
    await Promise.all([written.close(), resolved?.close()]);
  }
}

async function rank(documents: AsyncIterable<Document>, urls: UrlReader, written: RowFile, resolved: RowFile) {
  const graph = new LinkGraph(urls);
  const { ids } = graph;
  // The id of each fetched page, and its URL.
  const fetched: number[] = [];
  const fetchedUrls = new TextList();
  for await (const document of documents) {
    const id = graph.add(document);
    if (document.page.outcome !== 'FETCHED') continue;
    fetched.push(id);
    fetchedUrls.push(document.address.url);
    if (graph.is(id, 'page') && !document.page.nofollow) await written.append(id, graph.votesOf(document));
  }

  const inlinks = await countInlinks(graph, written);
  const isRanked = (id: number): boolean => (graph.is(id, 'page') ? graph.endOf(id) === id : inlinks.get(id) > 0);
  const pages = fetched.filter(isRanked);
  const urlOfPage = Int32Array.from(fetched.keys()).filter((at) => isRanked(fetched[at] as number));
  // One more than the page's node, since a column's 0 says that there is none.
  const nodeOf = new Column();
  for (const [node, id] of pages.entries()) nodeOf.set(id, node + 1);

  for await (const [source, targets] of written.rows()) {
    if (nodeOf.get(source) === 0) continue;
    const nodes: number[] = [];
    for (const end of endsOf(graph, source, targets)) {
      if (nodeOf.get(end) > 0) nodes.push(nodeOf.get(end) - 1);
      else if (graph.is(end, 'unread')) nodes.push(pages.length + graph.hostOf(end));
    }
    await resolved.append(nodeOf.get(source) - 1, nodes);
  }
  const hostOfPage = Int32Array.from(pages, (id) => graph.hostOf(id));
  const scores = await pageRank({ hostOfPage, unread: graph.unread, rows: () => resolved.blocks() });
  return {
    size: pages.length,
    unread: graph.unread.reduce((sum, count) => sum + count, 0),
    scoreOf: (key) => scores[nodeOf.get(ids.find(key)) - 1],
    inlinksOf: (key) => inlinks.get(ids.find(key)),
    *[Symbol.iterator]() {
      const nodes = Array.from(pages.keys()).sort((a, b) => (scores[b] as number) - (scores[a] as number));
      for (const node of nodes) {
        const url = fetchedUrls.get(urlOfPage[node] as number);
        yield { url, key: urls.parse(url)?.key ?? url, score: scores[node] as number };
      }
    },
  } satisfies Ranks;
}

async function countInlinks(graph: LinkGraph, written: RowFile): Promise<Column> {
  const inlinks = new Column();
  for await (const [source, targets] of written.rows()) {
    const reached = endsOf(graph, source, targets);
    for (const target of targets) if (target !== source) reached.add(target);
    for (const id of reached) inlinks.set(id, inlinks.get(id) + 1);
  }
  return inlinks;
}

/** Many links to one page are one vote, and a page has none for itself. */
function endsOf(graph: LinkGraph, source: number, targets: Int32Array): Set<number> {
  const ends = new Set<number>();
  for (const target of targets) ends.add(graph.endOf(target));
  ends.delete(source);
  return ends;
}
