// Pages with their texts, which may be many times DuckDB's memory. So the texts of a large crawl never enter a join's
// hash table, and are sorted only a slice at a time.
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import { type Column, quoted, selectList, TEXT_COLUMN } from '../sql/columns.js';
import type { Session } from '../sql/session.js';
import { ROW_GROUPS } from './parquet.js';

/** `source` and `where` are SQL with `urls u`. `texts` selects `sort_key` and `text`. */
export type PageRows = Readonly<{ columns: readonly Column[]; source: string; where: string; texts: string }>;

export const STORED_TEXTS = `SELECT sort_key, ${TEXT_COLUMN.value} AS text FROM contents c`;

// What a join and a sort hold at ease, at about ROW_BYTES for a row's other columns.
export const SLICE_BYTES = 64 * 1024 * 1024;
const ROW_BYTES = 500;

const isText = ({ name }: Column): boolean => name === TEXT_COLUMN.name;

const shortRows = ({ columns, source, where }: PageRows): string =>
  `SELECT u.sort_key AS "sort key", ${selectList(columns.filter((column) => !isText(column)))} FROM ${source} WHERE ${where}`;

const wholeRow = ({ columns }: PageRows, text: string): string =>
  columns.map((column) => (isText(column) ? `${text} AS text` : `s.${quoted(column.name)}`)).join(', ');

/** Queries whose rows, one after another, are in the order of every listing. */
export async function inSlices(session: Session, rows: PageRows, sliceBytes = SLICE_BYTES): Promise<string[]> {
  await session.run(`CREATE TABLE short_rows AS ${shortRows(rows)} ORDER BY 1`);
  const slices = await session.all<{ low: string; high: string }>(`
    SELECT min(k) AS low, max(k) AS high FROM (
      SELECT "sort key" AS k, sum(coalesce(t.size, 0) + ${ROW_BYTES}) OVER (ORDER BY k) // ${sliceBytes} AS slice
      FROM short_rows LEFT JOIN (SELECT sort_key, strlen(text) AS size FROM (${rows.texts})) t ON sort_key = "sort key"
    ) GROUP BY slice ORDER BY slice`);
  return (slices.length > 0 ? slices : [{ low: '', high: '' }]).map(({ low, high }) => {
    const within = `BETWEEN ${literal(low)} AND ${literal(high)}`;
    const texts = `FROM (${rows.texts}) WHERE sort_key ${within}
      AND sort_key IN (SELECT "sort key" FROM short_rows WHERE "sort key" ${within})`;
    return `SELECT ${wholeRow(rows, 't.text')} FROM short_rows s LEFT JOIN (${texts}) t ON t.sort_key = s."sort key"
      WHERE s."sort key" ${within} ORDER BY s."sort key"`;
  });
}

/** One query, whose rows have no order. From here on the session joins as written, holding the right side. */
export async function inNoOrder(session: Session, rows: PageRows): Promise<string> {
  const hasText = `u.sort_key IN (SELECT sort_key FROM (${rows.texts}))`;
  // Both halves go to files first. With any other join or table in memory, the texts' join would spill them.
  const [read, others] = ['read', 'others'].map((name) => literal(join(session.scratchFolder, `${name}.parquet`)));
  await session.run(`COPY (${shortRows(rows)} AND ${hasText}) TO ${read} (${ROW_GROUPS});
    COPY (${shortRows(rows)} AND NOT (${hasText})) TO ${others} (${ROW_GROUPS});
    SET GLOBAL disabled_optimizers = 'join_order,build_side_probe_side'`);
  return `SELECT ${wholeRow(rows, 't.text')} FROM (${rows.texts}) t JOIN ${read} s ON t.sort_key = s."sort key"
    UNION ALL SELECT ${wholeRow(rows, 'NULL')} FROM ${others} s`;
}
