// The library's public types. They compile without Node's own, and show nothing of the protos.
import type { Outcome } from '../../src/base/outcome.js';
import type { PageRow } from '../../src/base/page-row.js';
import type { Plugin, Selectable } from '../../src/plugins/hooks.js';
import type { Row } from '../../src/settings/table.js';

export type { Outcome };

type CamelCase<Name> = Name extends `${infer Head}-${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : Name;
type Choices<List> = List extends `${infer First}|${infer Rest}` ? First | Choices<Rest> : List;
type One<R> = R extends { kind: 'choice'; value: infer List }
  ? Choices<List>
  : R extends { kind: 'switch' }
    ? boolean
    : R extends { kind: 'count' }
      ? number
      : R extends { kind: 'duration' | 'size' }
        ? number | string
        : string;

/**
 * Each flag of `shoal crawl`, in camel case. A duration is milliseconds or text such as `'2s'`, a size is bytes or
 * text such as `'5MB'`, and a file is its path. `null` is the flag's `none`.
 */
export type Settings = {
  readonly [R in Row as CamelCase<R['name']>]?:
    | (R extends { repeatable: true } ? One<R> | readonly One<R>[] : One<R>)
    | null;
};

export interface ReadOptions {
  /** Which URLs to yield. The default is `['FETCHED']`. */
  readonly outcomes?: readonly Outcome[];
  /** Ends the loop, which throws the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface CrawlOptions extends Omit<Settings, 'plugin'>, ReadOptions, Plugin {
  /** A plugin's file, or its hooks. Hooks that are given as functions run on your program's own thread. */
  readonly plugin?: string | Plugin | null;
  /** Not needed to resume. */
  readonly seeds?: string | readonly string[];
  /** Keeps the crawl, and resumes one that is there. Without it, a temporary folder is used and removed. */
  readonly dir?: string;
  /** Deletes the crawl in `dir` first. */
  readonly fresh?: boolean;
}

export interface Link {
  /** Absolute, with its fragment. */
  readonly url: string;
  /** Such as `anchor`, `image` or `stylesheet`. */
  readonly kind: string;
  readonly text: string;
  readonly rel: string;
}

export interface Page extends PageRow<'library', Date>, Selectable {
  /** Content coding undone, or the rendered DOM; at most 32 MiB. Empty unless the page is `FETCHED`. */
  readonly body: Uint8Array;
  /** The main text. It is worked out when first read; a PDF's before the page is given. */
  readonly text: string;
  /** As `export --format markdown` writes it, with front matter. Empty where the page has no text. */
  readonly markdown: string;
  readonly description?: string;
  /** Absolute. */
  readonly canonical?: string;
  /** Of the latest response, by lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  /** `data` as a list: its elements if it is an array, and empty without it. */
  readonly items: readonly unknown[];
  readonly links: readonly Link[];
}

/** A crawl's directory on this machine, or a catalog's HOST:PORT. `ca` is PEM text, and turns TLS on. */
export type ConnectOptions =
  { readonly dir?: string } | { readonly catalog: string; readonly token: string; readonly ca?: string };

export interface Status {
  readonly state: 'running' | 'paused' | 'finished' | 'stopped';
  readonly stopReason?: string;
  readonly fetched: number;
  readonly queued: number;
  readonly failed: number;
  readonly byOutcome: Readonly<Partial<Record<Outcome, number>>>;
  readonly shards: readonly { readonly id: string; readonly state: string; readonly fetched: number }[];
}

export interface SearchResult {
  readonly url: string;
  readonly title: string;
  readonly snippet: string;
  readonly score: number;
}

/** By column. A time is a `Date`, every number is a `number`, and NULL is `null`. */
export type SqlRow = Record<string, unknown>;

export interface Cluster {
  status(): Promise<Status>;
  /** As `shoal add`: the settings hold for the whole crawl. */
  add(seeds: string | readonly string[], settings?: Settings): Promise<void>;
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** What has been crawled so far. */
  pages(options?: ReadOptions): AsyncGenerator<Page, void>;
  /** `undefined` where the crawl has never seen the URL. */
  page(url: string): Promise<Page | undefined>;
  search(query: string, options?: { readonly limit?: number }): Promise<SearchResult[]>;
  /** As `shoal sql`. All rows are held in memory. */
  sql<Row = SqlRow>(query: string): Promise<Row[]>;
  close(): Promise<void>;
}
