// The flags that choose among a crawl's URLs.
import type { PageFilter } from '../../proto/generated/shoal/v1/reader.js';
import { OUTCOMES } from '../../src/base/outcome.js';
import { judgeSeed } from '../../src/seeds/seed-url.js';
import { didYouMean } from '../../src/text/nearest.js';
import { compilePattern } from '../../src/web/scope/patterns.js';
import { type Flag, type Flags, listOf, usageError } from '../terminal/command.js';

export const FILTER_FLAGS: readonly Flag[] = [
  { name: 'outcome', value: 'LIST', help: `Any of ${OUTCOMES.join(', ')}` },
  { name: 'status', value: 'LIST', help: 'HTTP statuses or their classes, such as 404,5xx' },
  { name: 'host', value: 'LIST', help: 'Host names' },
  { name: 'include', value: 'PATTERN', help: 'Only URLs that match: a glob, or re: and a regular expression' },
  { name: 'exclude', value: 'PATTERN', help: 'No URLs that match; wins over --include' },
].map((flag) => ({ ...flag, group: 'Filters', repeatable: true }));

/** The error for a fault in the filter of that name. */
type Refuse = (name: string, fault: string) => Error;
const refuseFlag: Refuse = (name, fault) => usageError(`--${name}: ${fault}`);

export function pageFilterOf(flags: Flags, refuse = refuseFlag): PageFilter {
  const items = (name: string): string[] =>
    listOf(flags, name).flatMap((list) => {
      const parts = list.split(/[\s,]+/).filter(Boolean);
      if (parts.length === 0) throw refuse(name, 'It needs a value.');
      return parts;
    });
  const include = [...listOf(flags, 'include')];
  const exclude = [...listOf(flags, 'exclude')];
  for (const pattern of [...include, ...exclude]) compilePattern(pattern);
  return {
    outcomes: items('outcome').map((typed) => outcomeNamed(typed, refuse)),
    statuses: items('status').map((typed) => statusNamed(typed, refuse)),
    hosts: items('host').map((typed) => hostNamed(typed, (fault) => refuse('host', fault))),
    include,
    exclude,
  };
}

function outcomeNamed(typed: string, refuse: Refuse): string {
  const name = typed.toUpperCase().replaceAll('-', '_');
  if (OUTCOMES.some((outcome) => outcome === name)) return name;
  const hint = didYouMean(name, OUTCOMES) || ` Give any of: ${OUTCOMES.join(', ')}.`;
  throw refuse('outcome', `"${typed}" is no outcome.${hint}`);
}

function statusNamed(typed: string, refuse: Refuse): string {
  if (/^[1-9](\d\d|xx)$/i.test(typed)) return typed.toLowerCase();
  throw refuse('status', `"${typed}" is no HTTP status. Write it like 404 or 4xx.`);
}

/** A host as the crawl spells it, from a name or a URL. */
export function hostNamed(typed: string, refuse: (fault: string) => Error = usageError): string {
  const { url } = judgeSeed(typed);
  if (url === undefined) throw refuse(`"${typed}" is no host name. Write it like example.com.`);
  return new URL(url).hostname;
}
