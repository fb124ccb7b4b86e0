// The library. Whatever is exported here is kept for ever; docs/library.md describes it.
export type { Plugin, PluginPage } from '../src/plugins/hooks.js';
export { connect } from './library/connect.js';
export { crawl } from './library/crawl.js';
export { open } from './library/open.js';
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
