// Filters and the subjects of policies, from what was typed on a command line or in a request.
import type { PageFilter } from '../../proto/generated/shoal/v1/reader.js';
import { usageError } from '../../src/base/errors.js';
import { OUTCOMES } from '../../src/base/outcome.js';
import { judgeSeed } from '../../src/seeds/seed-url.js';
import { didYouMean } from '../../src/text/nearest.js';
import { compilePattern, isUrlPattern } from '../../src/web/scope/patterns.js';
import { siteOf } from '../../src/web/url/site.js';

/** The error for a fault in the filter of that name. */
type Refuse = (name: string, fault: string) => Error;

export function readFilter(valuesOf: (name: string) => readonly string[], refuse: Refuse): PageFilter {
  const items = (name: string): string[] =>
    valuesOf(name).flatMap((list) => {
      const parts = list.split(/[\s,]+/).filter(Boolean);
      if (parts.length === 0) throw refuse(name, 'It needs a value.');
      return parts;
    });
  const include = [...valuesOf('include')];
  const exclude = [...valuesOf('exclude')];
  for (const pattern of [...include, ...exclude]) compilePattern(pattern);
  const [site, another] = items('site');
  if (another !== undefined) throw refuse('site', 'Give one site.');
  return {
    outcomes: items('outcome').map((typed) => outcomeNamed(typed, refuse)),
    statuses: items('status').map((typed) => statusNamed(typed, refuse)),
    hosts: items('host').map((typed) => hostNamed(typed, (fault) => refuse('host', fault))),
    include,
    exclude,
    ...(site !== undefined && { site: siteNamed(site, (fault) => refuse('site', fault)) }),
  };
}

/** The site that a name or a URL belongs to. */
export const siteNamed = (typed: string, refuse: (fault: string) => Error): string => siteOf(hostNamed(typed, refuse));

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
function hostNamed(typed: string, refuse: (fault: string) => Error = usageError): string {
  const { url } = judgeSeed(typed);
  if (url === undefined) throw refuse(`"${typed}" is no host name. Write it like example.com.`);
  return new URL(url).hostname;
}

/** The host or URL pattern that a policy is about, as the catalog keeps it. */
export function subjectOf(typed: string): string {
  // A glob without a scheme that starts with `*` would be matched against paths.
  if (isUrlPattern(typed)) return /^\*\.[^/]+\//.test(typed) ? `*://${typed}` : typed;
  return typed.startsWith('*.') ? `*.${hostNamed(typed.slice(2))}` : hostNamed(typed);
}
