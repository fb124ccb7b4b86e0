// Which fragments name an element, after HTML's "the indicated part of the document".
import { unescape as percentDecode } from 'node:querystring';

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

export function hasFragment(ids: ReadonlySet<string>, fragment: string): boolean {
  const name = percentDecode(fragment);
  // GitHub and its kin prefix the ids of a user's text, and a script of theirs finds them.
  return ids.has(fragment) || ids.has(name) || ids.has(`user-content-${name}`);
}
