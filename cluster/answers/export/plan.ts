// What an export is to write.
import type { Narrowing } from './chosen-pages.js';

export const FORMATS = ['jsonl', 'csv', 'markdown', 'parquet', 'cdxj', 'wacz', 'tables', 'mirror'] as const;
export const TABLES = ['pages', 'links', 'issues', 'sections'] as const;

/** `typed` is all of the flag's value, since the shards compile it. `header` is set where it names one. */
export type Field = Readonly<{ name: string; typed: string; isList: boolean; header?: string; readsJson?: boolean }>;
export type Picks = Readonly<{ each?: string; fields: readonly Field[] }>;

export type Plan = Narrowing &
  Picks &
  Readonly<{
    format: (typeof FORMATS)[number];
    table: (typeof TABLES)[number];
    /** Absent for standard output. */
    path?: string;
    /** These two as they were typed, since the shards compile them. */
    select: string[];
    remove: string[];
    withText: boolean;
    prune: boolean;
    /** Whether Markdown has the links' addresses. */
    links: boolean;
  }>;
