// Summaries of any number of values, in fixed memory.

export type Count = Readonly<{ name: string; count: number }>;
export type Spread = Readonly<{ count: number; mean: number; p50: number; p90: number; p99: number; max: number }>;

// A percentile is within 1% of the true one. Values from a microsecond to a gigabyte need 2,800 buckets.
const LOG_STEP = Math.log(1.01);

export class Histogram {
  /** Each bucket keeps its largest value, so a percentile is always a value that was seen. */
  readonly #buckets = new Map<number, { count: number; max: number }>();
  #count = 0;
  #sum = 0;

  add(value: number): void {
    const at = Math.floor(Math.log(Math.max(value, 1e-4)) / LOG_STEP);
    const bucket = this.#buckets.get(at) ?? { count: 0, max: value };
    this.#buckets.set(at, bucket);
    bucket.count++;
    bucket.max = Math.max(bucket.max, value);
    this.#count++;
    this.#sum += value;
  }

  /** `null` where there are no values. */
  spread(): Spread | null {
    const count = this.#count;
    if (count === 0) return null;
    const buckets = [...this.#buckets.values()].sort((a, b) => a.max - b.max);
    const percentile = (percent: number): number => {
      let seen = 0;
      for (const bucket of buckets) {
        seen += bucket.count;
        if (seen * 100 >= percent * count) return bucket.max;
      }
      return 0;
    };
    const mean = Math.round((this.#sum / count) * 100) / 100;
    return { count, mean, p50: percentile(50), p90: percentile(90), p99: percentile(99), max: percentile(100) };
  }
}

// A server can make up a type for every answer. Names past this many are counted together.
const MAX_NAMES = 1000;

export class Counter {
  readonly #counts = new Map<string, number>();

  add(name: string): void {
    const kept = this.#counts.size < MAX_NAMES || this.#counts.has(name) ? name : 'other';
    this.#counts.set(kept, (this.#counts.get(kept) ?? 0) + 1);
  }

  /** The commonest first. */
  list(): Count[] {
    const counts = [...this.#counts].map(([name, count]) => ({ name, count }));
    return counts.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
  }
}

export class Top<Row> {
  /** The highest first. */
  readonly rows: Row[] = [];
  readonly #scoreOf: (row: Row) => number;

  constructor(
    private readonly limit: number,
    scoreOf: (row: Row) => number,
  ) {
    this.#scoreOf = scoreOf;
  }

  add(row: Row): void {
    const score = this.#scoreOf(row);
    let at = this.rows.length;
    while (at > 0 && this.#scoreOf(this.rows[at - 1] as Row) < score) at--;
    if (at === this.limit) return;
    this.rows.splice(at, 0, row);
    this.rows.splice(this.limit);
  }
}
