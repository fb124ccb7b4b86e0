// The library. Whatever is exported here is kept for ever; docs/library.md describes it.
export type { Match, Plugin, PluginPage, Selectable } from '../src/plugins/hooks.js';
export type { CheckOptions, CheckResult, Finding, Report } from './library/answer-types.js';
export { check } from './library/check.js';
export { connect } from './library/connect.js';
export { crawl } from './library/crawl.js';
export { open } from './library/open.js';
export { report } from './library/report.js';
export { sql } from './library/sql.js';
export type {
  Cluster,
  ConnectOptions,
  CrawlOptions,
  Link,
  Outcome,
  Page,
  ReadOptions,
  SearchResult,
  Settings,
  SqlRow,
  Status,
} from './library/types.js';
