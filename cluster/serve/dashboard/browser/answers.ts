// The parts of the API's answers that the dashboard reads. /openapi.json describes them in full.

import type { Status as CrawlStatus, ShardStatus } from '../../../../proto/generated/shoal/v1/catalog.js';
import type { PageJson } from '../../../../src/base/page-row.js';

export type List<Item> = { items: Item[]; next?: string | null; truncated?: boolean; missingShards?: string[] };

export type Shard = Omit<ShardStatus, 'heldBy'> & { heldBy: string | null };
export type Status = Omit<CrawlStatus, 'stopReason' | 'shards'> & {
  stopReason: string | null;
  shards: Shard[];
  pending?: 'starting' | 'waiting';
  place?: number;
  maxRunning?: number;
  stopLimit?: string;
};
export type Range = { holder: string | null; target: string | null; moving: boolean };

export type Page = PageJson<'list'>;
export type Capture = { at: string; status: number; digest: string; file: string };
export type WholePage = PageJson<'show'> & { history: Capture[] };

export type Link = { to: string; kind: string; text: string; rel: string; invalid: boolean };
export type Change = { url: string; change: string; to?: string; at: string; diff?: string };
export type Policy = { host: string; policy: string };

export type Host = {
  host: string;
  state: string;
  reason: string | null;
  nextAt: string | null;
  pages: number;
  queued: number;
  responseMs: number | null;
  faults: Record<string, number>;
};

export type Finding = Pick<Page, 'url' | 'outcome' | 'status' | 'reason'> & {
  verdict: string;
  finalUrl: string | null;
  from: { url: string; text: string }[];
  fromCount: number;
};

type Count = { name: string; count: number };
export type Spread = { count: number; mean: number; p50: number; p90: number; max: number };
export type Report = Record<'outcomes' | 'statuses' | 'types' | 'depths', Count[]> & {
  state: string;
  urls: number;
  htmlPages: number;
  receivedBytes: number;
  diskBytes: number;
  responseMs: Spread | null;
  sizes: Record<'html' | 'inlineScript' | 'externalScript' | 'inlineStyle' | 'externalStyle', Spread | null>;
  shares: Record<'compressed' | 'over1kBScript' | 'emptyWithoutScript', { share: number }>;
  domains: { seen: number; mostLinked: { domain: string; pages: number }[] };
  slowest: { url: string; responseMs: number }[];
  largest: { url: string; bytes: number }[];
  issues: IssueGroup[];
};
export type IssueGroup = {
  kind: string;
  title: string;
  severity: 'error' | 'warning' | 'notice';
  fix: string;
  count: number;
};
