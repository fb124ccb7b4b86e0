// What takes a pass over the whole crawl, as small tables that are quick to filter and sort. They are stored until the
// crawl's tables change. In each, `site` is that of the page to mend.
import { literal } from '../../../shards/tables/duck.js';
import { VERSION } from '../../../src/base/version.js';
import type { Client } from '../../client/client.js';
import { loadStored, ownCopy, store } from '../../tables/stored.js';
import { type Tables, withTables } from '../../tables/tables.js';
import { defineFindings } from '../check/check.js';
import { IS_UNASKED } from '../check/targets.js';
import { defineIssues } from '../report/audit.js';
import { DOMAIN_LINKS } from '../report/domains.js';
import { WEIGHTS } from '../report/weights.js';

// Raise it when a query here, a rule or a verdict changes within a release.
const FORMAT = 1;

type Pass = Readonly<{ define(tables: Tables): Promise<void>; queries: Readonly<Record<string, string>> }>;

const PASSES = {
  check: {
    define: defineFindings,
    queries: {
      findings: `
        SELECT number, json, json ->> 'url' AS url, json ->> 'verdict' AS verdict, json ->> 'finalUrl' AS finalUrl,
          CAST(json ->> 'status' AS INTEGER) AS status, json ->> 'reason' AS reason FROM findings`,
      finding_sources: `
        SELECT number, url, text, site FROM (
          SELECT number, source_key AS key, url, max(text) AS text FROM (
            SELECT number, source_key, url, fragment, min_by(text, position) AS text FROM found_links GROUP BY ALL
          ) GROUP BY ALL
        ) LEFT JOIN (SELECT key, site FROM urls) USING (key) ORDER BY number, url`,
      unchecked: `
        SELECT count(*) FILTER (key IN (SELECT target_key FROM page_links WHERE kind = 'image')) AS images,
          count(*) FILTER (NOT isOwn) AS outside
        FROM (SELECT DISTINCT key, isOwn FROM ends WHERE ${IS_UNASKED})`,
    },
  },
  audit: {
    define: defineIssues,
    queries: {
      issues: 'SELECT issues.*, site FROM issues LEFT JOIN (SELECT url, site FROM urls) USING (url)',
      weights: WEIGHTS,
      domain_links: DOMAIN_LINKS,
    },
  },
} satisfies Record<string, Pass>;

export type PassName = keyof typeof PASSES;

const versionOf = ({ version }: Tables): string => `${VERSION} ${FORMAT} ${version}`;

/** Says whether what is stored is of these tables. If so, it is now there as views. */
export async function loadPass(tables: Tables, pass: PassName): Promise<boolean> {
  for (const name of Object.keys(PASSES[pass].queries)) {
    if ((await loadStored<{ version: string }>(tables, name))?.version !== versionOf(tables)) return false;
  }
  await defineViews(tables, pass);
  return true;
}

/** It works in a DuckDB of its own, whose memory is then given back. In a running crawl that one may see a little more. */
export async function runPass(tables: Tables, pass: PassName, client: Client, signal: AbortSignal): Promise<void> {
  const { define, queries } = PASSES[pass];
  const work = async (own: Tables): Promise<void> => {
    await define(own);
    for (const [name, sql] of Object.entries(queries)) {
      await own.run(`COPY (${sql}) TO ${literal(ownCopy(tables, name))} (FORMAT parquet, COMPRESSION zstd)`);
      await store(tables, name, { version: versionOf(own) });
    }
  };
  await withTables(client, work, { needs: 'facts', signal });
  await defineViews(tables, pass);
}

async function defineViews(tables: Tables, pass: PassName): Promise<void> {
  for (const name of Object.keys(PASSES[pass].queries))
    await tables.run(`CREATE OR REPLACE VIEW ${name} AS FROM read_parquet(${literal(ownCopy(tables, name))})`);
}
