// Every command, once. A command's file is loaded only when it is called, so `shoal --help` stays quick.
import type { Command } from './terminal/command.js';

export type CommandRow = Readonly<{
  group: string;
  name: string;
  summary: string;
  load(): Promise<{ command: Command }>;
}>;

// biome-ignore format: two lines a command read better than six
export const COMMANDS: readonly CommandRow[] = [
  { group: 'Crawl', name: 'crawl', load: () => import('./commands/crawl.js'),
    summary: 'Crawl until done, or resume a crawl that stopped' },
  { group: 'Crawl', name: 'recrawl', load: () => import('./commands/recrawl.js'),
    summary: 'Ask again for the pages that are due, and keep every version' },
  { group: 'Crawl', name: 'sample', load: () => import('./commands/sample.js'),
    summary: "Find a large site's top pages from a part of it" },
  { group: 'Crawl', name: 'status', load: () => import('./commands/status.js'),
    summary: 'Show how far the crawl has come' },
  { group: 'Crawl', name: 'config', load: () => import('./commands/config.js'),
    summary: "Show the crawl's settings" },

  { group: 'Read', name: 'pages', load: () => import('./commands/pages.js'),
    summary: 'List every URL seen, and what became of it' },
  { group: 'Read', name: 'show', load: () => import('./commands/show.js'),
    summary: 'Show all that is known of one URL' },
  { group: 'Read', name: 'cat', load: () => import('./commands/cat.js'),
    summary: "Print a URL's stored body" },
  { group: 'Read', name: 'links', load: () => import('./commands/links.js'),
    summary: "List a page's links" },
  { group: 'Read', name: 'backlinks', load: () => import('./commands/backlinks.js'),
    summary: 'List the links to a URL or a host' },
  { group: 'Read', name: 'rank', load: () => import('./commands/rank.js'),
    summary: 'List the pages by PageRank' },
  { group: 'Read', name: 'hosts', load: () => import('./commands/hosts.js'),
    summary: 'List what was learned of each host, and why it waits' },
  { group: 'Read', name: 'check', load: () => import('./commands/check/command.js'),
    summary: 'Find the broken links of a site, a built folder or a crawl' },
  { group: 'Read', name: 'export', load: () => import('./commands/export/command.js'),
    summary: 'Write the crawl as JSONL, CSV, Parquet, Markdown, CDXJ or WACZ' },
  { group: 'Read', name: 'sql', load: () => import('./commands/sql.js'),
    summary: 'Query the pages, links and issues with SQL' },
  { group: 'Read', name: 'report', load: () => import('./commands/report.js'),
    summary: 'Sum up the crawl, and audit the site' },
  { group: 'Read', name: 'search', load: () => import('./commands/search.js'),
    summary: "Search the pages' text" },
  { group: 'Read', name: 'duplicates', load: () => import('./commands/duplicates.js'),
    summary: 'List the groups of pages whose text is nearly the same' },
  { group: 'Read', name: 'changes', load: () => import('./commands/changes/command.js'),
    summary: 'List the pages that were added, changed, moved or gone' },
  { group: 'Read', name: 'verify', load: () => import('./commands/verify.js'),
    summary: 'Check the WARC files, and the store against them' },

  { group: 'Steer', name: 'add', load: () => import('./commands/add.js'),
    summary: 'Give seeds or settings to a crawl or cluster' },
  { group: 'Steer', name: 'import', load: () => import('./commands/import.js'),
    summary: "Take in WARC files, shoal's or another tool's" },
  { group: 'Steer', name: 'wait', load: () => import('./commands/wait.js'),
    summary: 'Wait until the crawl finishes or stops' },
  { group: 'Steer', name: 'pause', load: () => import('./commands/pause.js'),
    summary: 'Start no more requests' },
  { group: 'Steer', name: 'resume', load: () => import('./commands/resume.js'),
    summary: 'Go on after a pause' },
  { group: 'Steer', name: 'policy', load: () => import('./commands/policy.js'),
    summary: 'Crawl, only read, or block a host' },
  { group: 'Steer', name: 'serve', load: () => import('./commands/serve.js'),
    summary: 'Serve the dashboard and the HTTP API' },

  { group: 'Cluster', name: 'cluster', load: () => import('./commands/cluster.js'),
    summary: 'Start, grow, shrink or stop a cluster on this machine' },
  { group: 'Cluster', name: 'catalog', load: () => import('./commands/node/catalog.js'),
    summary: 'Run the catalog of a cluster of many machines' },
  { group: 'Cluster', name: 'shard', load: () => import('./commands/node/shard.js'),
    summary: 'Run one shard of a cluster of many machines' },
  { group: 'Cluster', name: 'prober', load: () => import('./commands/node/prober.js'),
    summary: "Watch one machine's network for its shards" },
];
