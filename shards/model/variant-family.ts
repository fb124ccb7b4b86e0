// A family is the query variants of one path that name the same canonical URL.
//
// Invariant: naming a canonical is never enough to have a URL refused, since many sites give every page of a list the
// first one's. Only a run of variants that showed nothing new is, and only for URLs that differ in the same way.
import { extended } from './fingerprint.js';

// Past the first, a value always counts as untried. Past the second, a URL with another parameter is always fetched.
const MAX_TRIED = 200;
const MAX_NAMES = 16;

/** `terms` are the query's `name=value` parts. */
export type Query = Readonly<{ path: string; terms: readonly string[] }>;

export type Family = Readonly<{
  canonical: string;
  path: string;
  /** The terms that the canonical has too, such as `p=12`. */
  fixed: readonly string[];
  /** Fingerprints of the other terms that have been fetched. */
  tried: readonly number[];
  /** For each of their names, how many untried values in a row have shown nothing new. */
  staleValues: readonly (readonly [name: string, run: number])[];
  /** The same for URLs that only mix terms that had been tried. */
  staleMixes: number;
}>;

export function queryOf(url: string): Query | undefined {
  const mark = url.indexOf('?');
  return mark < 0 ? undefined : { path: url.slice(0, mark), terms: url.slice(mark + 1).match(/[^&;]+/g) ?? [] };
}

export const nameOf = (term: string): string => term.split('=', 1)[0] as string;
export const variedIn = ({ terms }: Query, { fixed }: Family): string[] =>
  terms.filter((term) => !fixed.includes(term));
const fingerprintOf = (term: string): number => extended({ high: 1, low: 2 }, term).high;
const untriedOf = (terms: string[], { tried }: Family) => terms.filter((term) => !tried.includes(fingerprintOf(term)));

/** Whether the URL differs from the canonical, and only in parameters that the family's variants have had. */
export function resembles(query: Query, family: Family): boolean {
  if (query.path !== family.path || !family.fixed.every((term) => query.terms.includes(term))) return false;
  const names = variedIn(query, family).map(nameOf);
  return names.length > 0 && names.every((name) => family.staleValues.some(([known]) => known === name));
}

/** How many variants in a row that differed as this one does have shown nothing new. */
export function staleRunFor(query: Query, family: Family): number {
  if (!resembles(query, family)) return 0;
  const names = untriedOf(variedIn(query, family), family).map(nameOf);
  if (names.length === 0) return family.staleMixes;
  return Math.min(...family.staleValues.filter(([name]) => names.includes(name)).map(([, run]) => run));
}

export const longestRunOf = ({ staleMixes, staleValues }: Family): number =>
  Math.max(staleMixes, ...staleValues.map(([, run]) => run));

export function afterFetch(family: Family, query: Query, isNews: boolean): Family {
  const untried = untriedOf(variedIn(query, family), family);
  const runs = new Map(family.staleValues);
  for (const name of new Set(untried.map(nameOf))) runs.set(name, isNews ? 0 : (runs.get(name) ?? 0) + 1);
  const isMix = untried.length === 0;
  return {
    ...family,
    tried: [...family.tried, ...untried.map(fingerprintOf)].slice(0, MAX_TRIED),
    staleValues: [...runs].slice(0, MAX_NAMES),
    staleMixes: !isMix ? family.staleMixes : isNews ? 0 : family.staleMixes + 1,
  };
}
