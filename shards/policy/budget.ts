// What a site may take of a crawl. These are the only trap rules that depend on the order in which links arrive.
import type { Settings } from '../../src/settings/settings.js';
import type { Refusal } from '../model/record.js';
import type { Suspicion } from './suspects.js';
import { trap } from './traps.js';

/** `urls` counts those that are queued or answered, as does each suspicion; `pages` is the sum of its hosts' pages. */
export type SiteCounts = Partial<Record<Suspicion | 'urls' | 'pages' | 'hosts', number>>;

/** Each budget is `share` times --trap-budget. The weaker the sign, the larger the share. */
const BUDGETS: Readonly<Record<Suspicion | 'urls', Readonly<{ share: number; what: string }>>> = {
  session: { share: 1, what: 'URLs with a new session id (--strip-param NAME ignores one)' },
  facets: { share: 1, what: 'URLs that combine filters in their query' },
  calendar: { share: 1, what: 'URLs that page through a calendar' },
  path: { share: 1, what: 'URLs with a repeating or very deep path' },
  deep: { share: 100, what: 'URLs that lie over 100 links from a seed' },
  urls: { share: 1000, what: 'URLs' },
};

export function budgetRefusal(
  site: SiteCounts,
  suspicion: Suspicion | undefined,
  isNewHost: boolean,
  settings: Settings,
): Refusal | undefined {
  const { maxHostsPerSite, maxPages, maxPagesPerHost, trapBudget } = settings;
  if (isNewHost && (site.hosts ?? 0) >= maxHostsPerSite) {
    return trap(`Its site has reached --max-hosts-per-site ${maxHostsPerSite}. Raise that to fetch it.`);
  }
  const refusal = suspicion && overspent(site, suspicion, trapBudget);
  // A crawl with a limit on pages ends without the last resort.
  return refusal ?? ((maxPages ?? maxPagesPerHost) === undefined ? overspent(site, 'urls', trapBudget) : undefined);
}

function overspent(site: SiteCounts, kind: Suspicion | 'urls', trapBudget: number): Refusal | undefined {
  const { share, what } = BUDGETS[kind];
  if ((site[kind] ?? 0) < share * trapBudget) return undefined;
  return trap(`Its site has had ${share * trapBudget} ${what}. Raise --trap-budget ${trapBudget} to fetch it.`);
}
