// Which fragments name an element, after HTML's "the indicated part of the document".
import { unescape as percentDecode } from 'node:querystring';
import { attributeOf, parsePage, type Source, walk } from '../../../src/content/dom/tree.js';

/** The fragment of a full URL, where the page must have an element of that name; else empty. */
export function fragmentOf(url: string): string {
  const hash = url.indexOf('#');
  return hash < 0 ? '' : neededPart(url.slice(hash + 1));
}

export function neededPart(fragment: string): string {
  // What follows `:~:` is text for the browser to find.
  const name = fragment.split(':~:', 1)[0] as string;
  // `#/` and `#!` are the routes of a script.
  return /^[/!]/.test(name) || percentDecode(name).toLowerCase() === 'top' ? '' : name;
}

/** Each `id`, and the `name` of each `<a>`. `readFacts` has them too, but also works out the page's text. */
export function idsIn(body: Buffer, page: Source): Set<string> {
  const ids = new Set<string>();
  walk(parsePage(body, page), {
    enter(element) {
      ids.add(attributeOf(element, 'id') ?? '');
      if (element.tagName === 'a') ids.add(attributeOf(element, 'name') ?? '');
      return true;
    },
  });
  return ids;
}

export function hasFragment(ids: ReadonlySet<string>, fragment: string): boolean {
  const name = percentDecode(fragment);
  // GitHub and its kin prefix the ids of a user's text, and a script of theirs finds them.
  return ids.has(fragment) || ids.has(name) || ids.has(`user-content-${name}`);
}
