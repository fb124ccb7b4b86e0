// The things that a page describes in schema.org's JSON-LD.
import { parseExactly } from './json-document.js';
import { attributeOf, type Element } from './tree.js';

export type Thing = Readonly<Record<string, unknown>>;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
export const isThing = (value: unknown): value is Thing => typeof value === 'object' && value !== null;
export const typesOf = (thing: Thing): string[] => listOf(thing['@type']).filter((type) => typeof type === 'string');

/** Those at the top alone: what lies deeper is a comment, a teaser or a part. None, if this is no valid JSON-LD. */
export function thingsIn(script: Element): Thing[] {
  if (script.tagName !== 'script' || !attributeOf(script, 'type')?.includes('ld+json')) return [];
  const [source] = script.childNodes;
  if (source === undefined || !('value' in source)) return [];
  try {
    // Templates often leave raw line breaks inside strings.
    const tops = listOf(parseExactly(source.value.replace(/[\n\r\t]/g, ' '))).filter(isThing);
    return tops.flatMap((top) => [top, ...listOf(top['@graph']), ...listOf(top.mainEntity)]).filter(isThing);
  } catch {
    return [];
  }
}
