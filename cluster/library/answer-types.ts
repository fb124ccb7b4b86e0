// The public types of `check` and `report`. They are spelled out, since the answers' own need Node's and DuckDB's.
import type { Settings } from './types.js';

/** One of `seeds`, `folder`, `file` and `dir` says what to check. */
export interface CheckOptions extends Settings {
  /** A site to crawl. With `dir`, the crawl is kept there. */
  readonly seeds?: string | readonly string[];
  /** A built site. */
  readonly folder?: string;
  /** One page of a built site. With `folder`, its links are looked up there. */
  readonly file?: string;
  /** By itself, a crawl that exists. It is not changed. */
  readonly dir?: string;
  readonly fresh?: boolean;
  /** Where `folder` is published. */
  readonly baseUrl?: string;
  /** Tries no outside link. */
  readonly offline?: boolean;
  /** Links not to check: a host, a glob, or `re:`. */
  readonly ignore?: string | readonly string[];
  /** Statuses that count as alive. */
  readonly accept?: readonly number[];
  readonly signal?: AbortSignal;
}

export interface Finding {
  readonly url: string;
  readonly verdict: 'broken' | 'missing-fragment' | 'soft-404' | 'unverified';
  readonly outcome: string;
  readonly status: number | null;
  readonly reason: string | null;
  readonly reasonCode: string | null;
  /** Where its redirects ended. */
  readonly finalUrl: string | null;
  /** The first 1,000 pages that have the link. `file` and `line` are set for those of a folder. */
  readonly from: readonly {
    readonly url: string;
    readonly text: string;
    readonly file?: string;
    readonly line?: number;
  }[];
  readonly fromCount: number;
}

/** Beside `pages`, the numbers count distinct targets. */
export interface CheckResult {
  /** A page was read, and no link is broken. */
  readonly ok: boolean;
  readonly findings: readonly Finding[];
  readonly pages: number;
  readonly links: number;
  readonly broken: number;
  readonly missingFragments: number;
  readonly soft404s: number;
  readonly unverified: number;
  readonly ignored: number;
  /** Never asked for, so they may be broken too. */
  readonly unasked: number;
}

type Numbers<Name extends string> = Readonly<Record<Name, number>>;
type Counts = readonly Readonly<{ name: string; count: number }>[];
type Spread = Numbers<'count' | 'mean' | 'p50' | 'p90' | 'p99' | 'max'> | null;

/** docs/report.md explains the fields. */
export interface Report {
  readonly createdAt: string;
  readonly state: string;
  readonly seeds: readonly string[];
  readonly diskBytes: number;
  readonly receivedBytes: number;
  readonly urls: number;
  readonly outcomes: Counts;
  readonly statuses: Counts;
  readonly types: Counts;
  readonly depths: Counts;
  readonly responseMs: Spread;
  readonly responseBands: readonly Numbers<'fromMs' | 'count'>[];
  readonly network: Numbers<'totalMs' | 'spanMs'> & { readonly byPhase: Numbers<string> };
  readonly htmlPages: number;
  readonly sizes: Readonly<Record<'html' | `${'inline' | 'external'}${'Script' | 'Style'}`, Spread>>;
  readonly shares: Readonly<
    Record<'compressed' | 'over1kBScript' | 'emptyWithoutScript', Numbers<'pages' | 'unknown' | 'share'>>
  >;
  readonly slowest: readonly Readonly<{ url: string; responseMs: number }>[];
  readonly largest: readonly Readonly<{ url: string; bytes: number }>[];
  readonly domains: Numbers<'seen' | 'fetched' | 'linked'> & {
    readonly mostLinked: readonly Readonly<{ domain: string; pages: number; links: number }>[];
  };
  /** Every kind, those with a count of 0 too. */
  readonly issues: readonly Readonly<{
    kind: string;
    severity: 'error' | 'warning' | 'notice';
    title: string;
    fix: string;
    count: number;
    examples: readonly Readonly<{ url: string; detail: string }>[];
  }>[];
}
