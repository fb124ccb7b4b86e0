// The report of a crawl or of one of its sites, from the stored audit.
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Tables } from '../../tables/tables.js';
import { DEFAULT_LIMIT, type Report, reportFrom } from '../report/report.js';

/** `condition` is SQL over the column `site`. */
export function siteReport(tables: Tables, status: Status, condition: string): Promise<Report> {
  const narrowed = ['urls', 'weights', 'domain_links', 'issues'].map(
    (name) => `${name} AS NOT MATERIALIZED (FROM main.${name} WHERE ${condition})`,
  );
  const all: Tables['all'] = (sql, params) => tables.all(`WITH ${narrowed} FROM (${sql})`, params);
  return reportFrom({ ...tables, all }, status, DEFAULT_LIMIT);
}
