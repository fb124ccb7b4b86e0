import type { Settings } from '../../src/settings/settings.js';
import type { UrlRecord } from '../model/record.js';
import { isAsset } from './rules.js';
import { isForSitemap } from './sitemap-claims.js';

export const isRoute = ({ url }: UrlRecord): boolean => url.includes('#');

/** Whether the record's latest response has yet to be rendered, or to be found in no need of that. */
export function isDue(record: UrlRecord | undefined, { render }: Settings): record is UrlRecord {
  if (render === 'never' || !record || record.verdict) return false;
  const { result, claims } = record;
  const capture = record.captures?.at(-1);
  if (!capture || result?.outcome !== 'FETCHED' || result.family !== 'html') return false;
  if (render === 'auto' && !result.mayBeShell && !isRoute(record)) return false;
  if (claims.every((claim) => isAsset(claim) || isForSitemap(claim) || claim.role === 'IMPORTED')) return false;
  const { rendered } = result;
  return rendered?.ofMs !== capture.atMs || (render === 'always' && !rendered.dom && !rendered.fault);
}
