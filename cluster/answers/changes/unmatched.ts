// A selector that matches nothing makes every page look unchanged.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { compileSelector, findAll } from '../../../src/content/dom/selector.js';
import { parsePage } from '../../../src/content/dom/tree.js';
import type { Client } from '../../client/client.js';
import { documentsOf, HTML_TYPES } from '../../client/documents.js';

/** Those that match in no page's latest copy. It stops reading once each has matched. */
export async function unmatchedSelectors(
  client: Client,
  filter: PageFilter,
  texts: readonly string[],
): Promise<string[]> {
  let left = texts.map((text) => ({ text, matches: compileSelector(text) }));
  if (left.length === 0) return [];
  for await (const { page, body } of documentsOf(client, filter, { bodies: HTML_TYPES })) {
    if (!body) continue;
    const tree = parsePage(body, page);
    left = left.filter(({ matches }) => findAll(matches, [tree], 1).length === 0);
    if (left.length === 0) break;
  }
  return left.map(({ text }) => text);
}
