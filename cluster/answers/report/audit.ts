// The site audit. A URL that the crawl did not ask for is never held against the page that names it.
import type { Scratch } from '../../../src/base/scratch-db.js';
import type { Client } from '../../client/client.js';
import { ISSUE_KINDS, type Issue, type IssueKind } from './issue-kinds.js';
import { pageFaults } from './page-faults.js';
import { type Read, SiteTables } from './site-tables.js';

export type { Issue, IssueKind };

// Browsers give up here.
const MAX_HOPS = 20;

const missing = (text: string): string => `SELECT url, 'It has no ${text}' FROM pages WHERE indexable AND ${text} = ''`;
const repeated = (text: string): string => `
  SELECT url, count || ' pages have "' || ${text} || '"' FROM (
    SELECT url, ${text}, count(*) OVER (PARTITION BY site, ${text}) AS count
    FROM pages WHERE indexable AND NOT copy AND ${text} != ''
  ) WHERE count > 1`;

/** Each gives a URL and a detail. */
const QUERIES: Partial<Record<IssueKind, string>> = {
  'missing-title': missing('title'),
  'repeated-title': repeated('title'),
  'missing-description': missing('description'),
  'repeated-description': repeated('description'),
  'canonical-bad-target': `
    SELECT p.url, 'Its canonical ' || t.url || ' ' || t.fault FROM pages p JOIN urls t ON t.key = p.canonical
    WHERE p.canonical != p.key AND t.fault NOT NULL`,
  'hreflang-conflict': `
    SELECT p.url, '"' || h.lang || '" names both ' || min(h.url) || ' and ' || max(h.url)
    FROM hreflang h JOIN pages p USING (key) GROUP BY h.key, h.lang HAVING count(*) > 1`,
  'hreflang-bad-target': `
    SELECT p.url, 'Its "' || h.lang || '" page ' || t.url || ' ' || t.fault
    FROM hreflang h JOIN pages p USING (key) JOIN urls t ON t.key = h.target WHERE p.indexable AND t.fault NOT NULL`,
  'hreflang-no-self': `
    SELECT p.url, 'It names its translations, but not itself' FROM hreflang h JOIN pages p USING (key)
    WHERE p.indexable GROUP BY h.key HAVING NOT max(h.target = h.key)`,
  'hreflang-no-return': `
    SELECT p.url, 'Its "' || h.lang || '" page ' || t.url || ' does not name it in return'
    FROM hreflang h JOIN pages p USING (key) JOIN pages t ON t.key = h.target
    WHERE p.indexable AND t.indexable AND NOT EXISTS (SELECT 1 FROM hreflang WHERE key = h.target AND target = h.key)`,
  // A page is reached through a redirect only if something links to that redirect.
  'sitemap-orphan': `
    WITH RECURSIVE reached (key) AS (
      SELECT redirect FROM urls u WHERE redirect NOT NULL AND EXISTS (SELECT 1 FROM linked WHERE key = u.key)
      UNION SELECT redirect FROM reached JOIN urls USING (key) WHERE redirect NOT NULL
    )
    SELECT p.url, 'A sitemap lists it, but no crawled page links to it' FROM pages p JOIN urls u USING (key)
    WHERE u.listed AND NOT p.seed AND p.key NOT IN linked AND p.key NOT IN reached`,
  'sitemap-bad-entry': `SELECT url, 'A sitemap lists it, but it ' || fault FROM urls WHERE listed AND fault NOT NULL`,
};

/** By kind, then by URL. The first comes once the whole crawl has been read. */
export async function* auditIssues(client: Client): AsyncIterable<Issue> {
  const tables = await SiteTables.open(client);
  try {
    await audit(tables);
    for (const kind of Object.keys(ISSUE_KINDS)) {
      yield* tables.scratch.each<Issue>(
        `SELECT url, kind, detail FROM issues WHERE kind = '${kind}' ORDER BY url, detail`,
      );
    }
  } finally {
    tables.scratch.close();
  }
}

/** Fills the tables, `issues` among them. `onRead` shares the pass. */
export async function audit(tables: SiteTables, onRead?: (read: Read) => void): Promise<void> {
  const { scratch } = tables;
  for await (const read of tables.fill()) {
    const { document, facts } = read;
    for (const [kind, detail] of facts ? pageFaults(document, facts) : []) {
      scratch.add('issues', kind, document.page.url, detail);
    }
    onRead?.(read);
  }
  await findChains(scratch);
  for (const [kind, query] of Object.entries(QUERIES))
    scratch.exec(`INSERT INTO issues SELECT '${kind}', * FROM (${query})`);
}

type Hop = Readonly<{ key: string; url: string; redirect: string | null }>;

async function findChains(scratch: Scratch): Promise<void> {
  const starts =
    'SELECT a.key, a.url, a.redirect FROM urls a JOIN urls b ON b.key = a.redirect WHERE b.redirect NOT NULL';
  for await (const start of scratch.each<Hop>(starts)) {
    const hops = [start];
    let isLoop = false;
    for (let key = start.redirect; key !== null && !isLoop && hops.length <= MAX_HOPS; ) {
      const [known] = scratch.all<Hop>('SELECT key, url, redirect FROM urls WHERE key = ?', key);
      const hop: Hop = known ?? { key, url: key, redirect: null };
      isLoop = hops.some((earlier) => earlier.key === hop.key);
      hops.push(hop);
      key = hop.redirect;
    }
    const route = hops.map(({ url }) => url).join(' → ');
    if (isLoop) scratch.add('issues', 'redirect-loop', start.url, route);
    else scratch.add('issues', 'redirect-chain', start.url, `${hops.length - 1} redirects: ${route}`);
  }
}
