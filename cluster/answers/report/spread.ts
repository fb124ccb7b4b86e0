// The distribution of any number of values, in fixed memory.
import type { Tables } from '../../tables/tables.js';

export type Spread = Readonly<{ count: number; mean: number; p50: number; p90: number; p99: number; max: number }>;

/** Of the values of `column` in `table` that are not NULL; `null` where there are none. */
export async function spreadOf(tables: Pick<Tables, 'all'>, table: string, column: string): Promise<Spread | null> {
  // A bucket is 1% wide, and stands for its largest value. From a microsecond to a gigabyte there are 2,800.
  const buckets = await tables.all<Record<'count' | 'sum' | 'max', number>>(`
    SELECT count(*) AS count, sum(value) AS sum, max(value) AS max FROM (SELECT CAST(${column} AS DOUBLE) AS value FROM ${table})
    WHERE value IS NOT NULL GROUP BY floor(ln(greatest(value, 1e-4)) / ln(1.01)) ORDER BY max`);
  if (buckets.length === 0) return null;
  const total = (name: 'count' | 'sum'): number => buckets.reduce((sum, bucket) => sum + bucket[name], 0);
  const count = total('count');
  const percentile = (percent: number): number => {
    let seen = 0;
    for (const bucket of buckets) {
      seen += bucket.count;
      if (seen * 100 >= percent * count) return bucket.max;
    }
    return 0;
  };
  const mean = Math.round((total('sum') / count) * 100) / 100;
  return { count, mean, p50: percentile(50), p90: percentile(90), p99: percentile(99), max: percentile(100) };
}
