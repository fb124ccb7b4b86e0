// The faults that one page shows by itself.
import type { Facts } from '../../../src/content/dom/facts.js';
import type { Document } from '../../client/documents.js';
import type { IssueKind } from './issue-kinds.js';

// A language, then perhaps a script, then perhaps a region.
const LANGUAGE_TAG = /^([a-z]{2,3})(?:-[a-z]{4})?(?:-([a-z]{2}|\d{3}))?$/;
const LANGUAGES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
const REGIONS = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
// Unicode has names for these, but ISO 3166 gives them to no country.
const RESERVED_REGIONS = new Set(['uk', 'eu', 'un']);

export function* pageFaults({ links }: Document, facts: Facts): Iterable<[kind: IssueKind, detail: string]> {
  const canonicals = new Map<string, string>();
  for (const { kind, address } of links) if (kind === 'canonical' && address) canonicals.set(address.key, address.url);
  const [first, second] = canonicals.values();
  if (second) yield ['canonical-conflict', `It names both ${first} and ${second}`];

  if (facts.canonical && !/^https?:/.test(facts.canonical)) {
    yield ['canonical-bad-target', `Its canonical ${facts.canonical} is not an http or https URL`];
  }

  for (const lang of new Set(facts.hreflang.map(({ lang }) => lang))) {
    if (!isLanguageTag(lang.toLowerCase())) yield ['hreflang-bad-code', `"${lang}" is not a code such as en or en-GB`];
  }
}

function isLanguageTag(tag: string): boolean {
  const [, language, region] = LANGUAGE_TAG.exec(tag) ?? [];
  if (!language || !LANGUAGES.of(language)) return tag === 'x-default';
  return !region || (!RESERVED_REGIONS.has(region) && REGIONS.of(region.toUpperCase()) !== undefined);
}
