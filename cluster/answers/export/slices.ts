// The pages of a large crawl, a slice at a time. With their texts they may be many times DuckDB's memory, and a join or
// a sort of such wide rows takes ten times as long once it spills to disk.
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import { allOf } from '../../tables/tables.js';
import { type Column, selectList } from '../sql/columns.js';
import type { Session } from '../sql/session.js';
import { ROW_GROUPS } from './parquet.js';

/**
 * `source` and `where` are SQL with `urls u`. The source joins on `sort_key`, so a slice reads little else of any table.
 * `texts` names the table whose `text` is among the columns.
 */
export type PageRows = Readonly<{ columns: readonly Column[]; source: string; where: string; texts?: string }>;

// What a join and a sort hold at ease, at about ROW_BYTES for a row's other columns.
const SLICE_BYTES = 64 * 1024 * 1024;
const ROW_BYTES = 500;

/** Queries whose rows, one after another, are in the order of every listing. */
export async function inSlices(session: Session, rows: PageRows, sliceBytes = SLICE_BYTES): Promise<string[]> {
  const { columns, source, where, texts } = rows;
  const sizes = `SELECT sort_key, ${ROW_BYTES} AS size FROM urls
    ${texts ? `UNION ALL SELECT sort_key, strlen(text) FROM ${texts}` : ''}`;
  // Each slice looks at every part's footer.
  await session.run('SET GLOBAL parquet_metadata_cache = true');
  const slices = await session.all<{ low: string; high: string }>(`
    SELECT min(sort_key) AS low, max(sort_key) AS high
    FROM (SELECT sort_key, sum(size) OVER (ORDER BY sort_key) // ${sliceBytes} AS slice FROM (${sizes}))
    GROUP BY slice ORDER BY slice`);
  const spans = slices.map(({ low, high }) => `u.sort_key BETWEEN ${literal(low)} AND ${literal(high)}`);
  return (spans.length > 1 ? spans : ['true']).map(
    (span) => `SELECT ${selectList(columns)} FROM ${source} WHERE ${where} AND ${span} ORDER BY u.sort_key`,
  );
}

/** The same rows in one query, by way of scratch files. It leaves the session with one thread. */
export async function asOneQuery(session: Session, slices: readonly string[]): Promise<string> {
  if (slices.length === 1) return slices[0] as string;
  const files = slices.map((_, at) => literal(join(session.scratchFolder, `slice-${at}.parquet`)));
  const copies = slices.map((slice, at) => `COPY (${slice}) TO ${files[at]} (${ROW_GROUPS})`).values();
  // One slice keeps little more than one core busy.
  await allOf(
    [0, 1].map(async () => {
      for (const copy of copies) await session.run(copy);
    }),
  );
  // Threads that must keep their order spill what they read ahead, and take twice as long as one.
  await session.run('SET threads = 1');
  return `FROM read_parquet([${files}])`;
}
