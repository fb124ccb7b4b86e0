// What an export is to write.
import type { Narrowing } from './chosen-pages.js';

export const FORMATS = ['jsonl', 'csv', 'markdown', 'parquet', 'cdxj', 'wacz', 'tables'] as const;
export const TABLES = ['pages', 'links', 'issues', 'sections'] as const;

export type Plan = Narrowing &
  Readonly<{
    format: (typeof FORMATS)[number];
    table: (typeof TABLES)[number];
    /** Absent for standard output. */
    path?: string;
    /** These three as they were typed, since the shards compile them. */
    select: string[];
    remove: string[];
    fields: readonly Readonly<{ name: string; typed: string }>[];
    withText: boolean;
    prune: boolean;
    /** Whether Markdown has the links' addresses. */
    links: boolean;
  }>;
