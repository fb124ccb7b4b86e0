// What became of the URLs, and how long their answers took.
import type { Tables } from '../../tables/tables.js';
import { type Spread, spreadOf } from './spread.js';

const BAND_STARTS_MS = [0, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000];
const PHASES = ['dns', 'connect', 'tls', 'wait', 'receive'];
// A server can make up a type for every answer. Names past this many are counted together.
const MAX_NAMES = 1000;

export type Count = Readonly<{ name: string; count: number }>;

export type AnswerFigures = Readonly<{
  urls: number;
  outcomes: Count[];
  statuses: Count[];
  /** These two count FETCHED URLs. */
  types: Count[];
  depths: Count[];
  responseMs: Spread | null;
  responseBands: { fromMs: number; count: number }[];
  /** Summed over requests, which overlap. `spanMs` is from the first answer to the last. */
  network: { totalMs: number; byPhase: Record<string, number>; spanMs: number };
}>;

export async function answerFigures(tables: Tables): Promise<AnswerFigures> {
  const byNumber = (a: Count, b: Count): number => a.name.localeCompare(b.name, 'en', { numeric: true });
  const outcomes = await countsOf(tables, 'outcome', 'true');
  const bands = BAND_STARTS_MS.map(
    (fromMs, at) => `count(*) FILTER (response_ms >= ${fromMs} AND response_ms < '${BAND_STARTS_MS[at + 1] ?? 'inf'}')`,
  );
  type Times = { bands: number[]; phases: number[]; spanMs: number };
  const [times] = (await tables.all<Times>(`
    SELECT [${bands}] AS bands, [${PHASES.map((phase) => `coalesce(round(sum(${phase}_ms)), 0)`)}] AS phases,
      coalesce(max(fetched_at_ms) - min(fetched_at_ms), 0) AS spanMs
    FROM urls WHERE response_ms IS NOT NULL`)) as [Times];
  return {
    urls: outcomes.reduce((sum, { count }) => sum + count, 0),
    outcomes,
    statuses: (await countsOf(tables, 'status', 'status IS NOT NULL')).sort(byNumber),
    types: await countsOf(tables, `coalesce(nullif(type, ''), 'unknown')`, `outcome = 'FETCHED'`),
    depths: (await countsOf(tables, 'depth', `outcome = 'FETCHED'`)).sort(byNumber),
    responseMs: await spreadOf(tables, 'urls', 'response_ms'),
    responseBands: BAND_STARTS_MS.map((fromMs, at) => ({ fromMs, count: times.bands[at] as number })),
    network: {
      totalMs: times.phases.reduce((sum, ms) => sum + ms, 0),
      byPhase: Object.fromEntries(PHASES.map((phase, at) => [`${phase}Ms`, times.phases[at] as number])),
      spanMs: times.spanMs,
    },
  };
}

/** The commonest first. */
function countsOf(tables: Tables, value: string, condition: string): Promise<Count[]> {
  return tables.all(`
    SELECT if(place > ${MAX_NAMES}, 'other', value) AS name, sum(urls) AS count FROM (
      SELECT *, row_number() OVER (ORDER BY urls DESC, value) AS place
      FROM (SELECT CAST(${value} AS VARCHAR) AS value, count(*) AS urls FROM urls WHERE ${condition} GROUP BY ALL)
    ) GROUP BY ALL ORDER BY count DESC, name`);
}
