// What a site may take of a crawl. These are the only trap rules that depend on the order in which links arrive.
import type { Settings } from '../../src/settings/settings.js';
import type { Refusal } from '../model/record.js';
import type { Suspicion } from './suspects.js';
import { trap } from './traps.js';

/** `urls` counts those that are queued or answered, as does each suspicion; `pages` is the sum of its hosts' pages. */
export type SiteCounts = Partial<Record<Suspicion | 'urls' | 'pages' | 'hosts', number>>;

/** Each budget is its share times --trap-budget. The weaker the sign, the larger the share. */
const SHARES = { session: 1, facets: 1, calendar: 1, path: 1, deep: 100, urls: 1000 };

/** Under a limit on pages, the order decides which pages are fetched at all. */
export const limitsPages = ({ maxPages, maxPagesPerHost }: Settings): boolean =>
  (maxPages ?? maxPagesPerHost) !== undefined;

export function budgetRefusal(
  site: SiteCounts,
  suspicion: Suspicion | undefined,
  isNewHost: boolean,
  settings: Settings,
): Refusal | undefined {
  const { maxHostsPerSite, trapBudget } = settings;
  if (isNewHost && (site.hosts ?? 0) >= maxHostsPerSite) return trap(['max-hosts-per-site', maxHostsPerSite]);
  const refusal = suspicion && overspent(site, suspicion, trapBudget);
  // A crawl with a limit on pages ends without the last resort.
  return refusal ?? (limitsPages(settings) ? undefined : overspent(site, 'urls', trapBudget));
}

function overspent(site: SiteCounts, kind: Suspicion | 'urls', trapBudget: number): Refusal | undefined {
  const budget = SHARES[kind] * trapBudget;
  return (site[kind] ?? 0) < budget ? undefined : trap(['trap-budget', kind, budget, trapBudget]);
}
