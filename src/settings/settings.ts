import type { Cookie } from '../web/http/cookie.js';
import type { Family } from '../web/http/family.js';
import type { Scope } from '../web/scope/scope.js';

/** A crawl's settings with every default filled in. A file's content stands here, never its path. */
export type Settings = Readonly<{
  scope: Scope;
  include: readonly string[];
  exclude: readonly string[];
  order: 'breadth' | 'importance';
  maxPages?: number;
  maxPagesPerHost?: number;
  maxDepth?: number;
  maxTimeMs?: number;
  maxBytes?: number;
  minFreeBytes: number;
  maxUrlLength: number;
  maxPathRepeats: number;
  maxHostsPerSite: number;
  trapBudget: number;
  /** In the form that block-list.ts gives it. */
  blockList?: string;
  /** The rules of the content filter, one a line. */
  filter?: string;
  assets: 'none' | 'code' | 'all';
  outsideAssets: boolean;
  render: 'never' | 'auto' | 'always';
  types: readonly Family[];
  stripParams: readonly string[];
  ignoreQuery: boolean;
  /** Whether to look for sitemaps. Those in `sitemapUrls` are read in any case. */
  sitemaps: boolean;
  sitemapUrls: readonly string[];
  delayMs: number;
  /** The rest on loopback hosts: 0 unless `--delay` was given. */
  loopbackDelayMs: number;
  concurrency: number;
  hostConcurrency: number;
  /** The text that stands in for the robots.txt of the seeds' hosts. */
  robotsText?: string;
  followNofollow: boolean;
  maxRedirects: number;
  timeoutMs: number;
  maxSizeBytes: number;
  retries: number;
  allowNet: readonly string[];
  /** For the seeds' hosts only, with `--basic-auth` among them. Names and values alternate. */
  secretHeaders: readonly string[];
  cookies: readonly Cookie[];
  /** `s3://bucket/prefix`, where the WARC files are uploaded. */
  archive?: string;
  dns?: string;
  ca?: string;
  proxy?: string;
  legacyTls: boolean;
  /** URLs that answer whenever our own network works. */
  baseline: readonly string[];
  /** The whole header. It always names shoal and a URL. */
  userAgent: string;
}>;

/**
 * What the user has said, checked, by flag name without the dashes; plain JSON. The directory remembers this and
 * not `Settings`, so that a default which depends on another setting follows it.
 */
export type Given = Readonly<Record<string, unknown>>;
