// The site audit, as the view `issues`.
import { literal } from '../../../shards/tables/duck.js';
import type { Tables } from '../../tables/tables.js';
import { ISSUE_KINDS, type IssueKind, RULES, type Severity } from './rules.js';
import { withSteps } from './steps.js';

export type Issue = Readonly<{ url: string; kind: IssueKind; detail: string; severity: Severity; fix: string }>;

/** An ORDER BY for `issues`: by kind, then by URL. */
export const ISSUE_ORDER = `list_position([${ISSUE_KINDS.map(literal)}], kind), url, detail`;

/** Defines `issues`, with the columns of an `Issue`. The rules run each time that it is read. */
export async function defineIssues(tables: Pick<Tables, 'run'>): Promise<void> {
  const findings = Object.entries(RULES).map(
    ([kind, { severity, fix, sql }]) =>
      `SELECT url, '${kind}' AS kind, detail, '${severity}' AS severity, ${literal(fix)} AS fix FROM (${sql}) found(url, detail)`,
  );
  // Each join has its smaller side on the right. DuckDB cannot tell how few URLs fail, and would hold all links instead.
  await tables.run("SET GLOBAL disabled_optimizers = 'build_side_probe_side'");
  await tables.run(`CREATE OR REPLACE VIEW issues AS ${withSteps(findings.join('\nUNION ALL '))}`);
}
