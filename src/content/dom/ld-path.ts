// Values in a page's JSON-LD, by a type and then properties: `Product.offers.price`.
import { isThing, listOf, type Thing, thingsIn, typesOf } from './json-ld.js';
import { findAll } from './selector.js';
import type { Node } from './tree.js';

export type LdPath = Readonly<{ type: string; keys: readonly string[] }>;
/** `all` has the nested things too, in document order. */
export type Graph = Readonly<{ tops: readonly Thing[]; all: readonly Thing[]; byId: ReadonlyMap<unknown, Thing> }>;

export function graphIn(root: Node): Graph {
  const tops = findAll((element) => element.tagName === 'script', [root]).flatMap(thingsIn);
  const all = new Set<Thing>();
  const byId = new Map<unknown, Thing>();
  const sizes = new Map<unknown, number>();
  for (const open: unknown[] = tops.toReversed(); open.length > 0; ) {
    const thing = open.pop();
    if (!isThing(thing) || all.has(thing)) continue;
    all.add(thing);
    const values = Object.values(thing);
    // Of several mentions, the fullest is the one that describes it.
    if ('@id' in thing && values.length > (sizes.get(thing['@id']) ?? 0)) {
      byId.set(thing['@id'], thing);
      sizes.set(thing['@id'], values.length);
    }
    for (const value of values.reverse()) open.push(value);
  }
  return { tops, all: [...all], byId };
}

/** Nested things count only where none at the top has the type, so a product comes before those that it recommends. */
export function* ldValues({ tops, all, byId }: Graph, { type, keys }: LdPath): Iterable<unknown> {
  const hasType = (thing: Thing): boolean => typesOf(thing).some((name) => name.split(/[/:#]/).at(-1) === type);
  let things = (tops.some(hasType) ? tops : all).filter(hasType);
  let values: unknown[] = things;
  for (const key of keys) {
    values = things.flatMap((thing) => {
      const holder = Object.hasOwn(thing, key) ? thing : byId.get(thing['@id']);
      return holder && Object.hasOwn(holder, key) ? listOf(holder[key]) : [];
    });
    // References may lead in a ring, so each is followed once in a step.
    const isReference = (thing: Thing): boolean => Object.keys(thing).length === 1;
    things = [...new Set(values.filter(isThing).map((each) => (isReference(each) && byId.get(each['@id'])) || each))];
  }
  for (const value of values) if (value !== null) yield isThing(value) && '@value' in value ? value['@value'] : value;
}
