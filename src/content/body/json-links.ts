// The links that --follow-json names in a JSON document.
import type { JsonPath } from '../../text/json-path.js';
import { type Link, namedLink } from '../links/link.js';
import { MAX_LINKS_PER_PAGE } from '../links/scanned.js';

const ONE_A_LINE = /(?:ndjson|jsonl)$/;

/** A match that is a list gives its strings. Throws where the text is no JSON, or is nested too deeply for a path. */
export function jsonLinks(text: string, type: string, paths: readonly JsonPath[]): { links: Link[]; dropped: number } {
  const texts = ONE_A_LINE.test(type) ? text.split('\n') : [text];
  const links: Link[] = [];
  let dropped = 0;
  for (const each of texts) {
    if (each.trim() === '') continue;
    const document: unknown = JSON.parse(each);
    for (const value of paths.flatMap((path) => path(document).flat())) {
      if (typeof value !== 'string' || value.trim() === '') continue;
      const link = links.length < MAX_LINKS_PER_PAGE ? namedLink(value, 'json') : undefined;
      if (link) links.push(link);
      else dropped++;
    }
  }
  return { links, dropped };
}
