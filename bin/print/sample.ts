// What `shoal sample` prints. With --json each line is an object, and `type` says of which kind.
import type { Model, Trial } from '../../cluster/answers/sample/model.js';
import { AGREED, MAX_SIZE, type Round, TOP } from '../../cluster/answers/sample/rule.js';
import type { Sample } from '../../cluster/answers/sample/sample.js';
import { clean, counted, formatCount } from '../../src/text/display.js';
import type { Call, Suggest } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

type Row = Readonly<{ url: string; role: 'scored' | 'spare' | 'edge'; score: number | null }>;

const SHOWN_PAGES = 10;
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const REASONS: Readonly<Record<string, string>> = {
  stable: `A quarter more pages left at least ${percent(AGREED)} of the top ${TOP} the same, so the sample stopped.`,
  'whole-site': 'Nothing is left to read, so the scores are exact.',
  'max-pages': `It reached --max-pages (at most ${formatCount(MAX_SIZE)}) before the scores settled.`,
  'over-limit': 'The rest of the site is over a limit, such as --max-depth.',
  interrupted: 'It was interrupted. The same command resumes it.',
};
const COLUMNS: readonly Column<Row>[] = [
  { title: 'ROLE', value: (row) => row.role },
  { title: 'SCORE', value: (row) => row.score ?? undefined, format: (score) => score.toFixed(6) },
  { title: 'URL', value: (row) => row.url },
];

export function printRound({ out, json }: Call, round: Round, number: number): Promise<void> {
  const { pages, scored, edge, agreement } = round;
  if (json) return out.json({ type: 'round', round: number, pages, scored, edge, agreement: agreement ?? null });
  const sizes = `${counted(pages, 'page')}, ${formatCount(scored)} scored, ${formatCount(edge)} on the edge`;
  const agreed = agreement === undefined ? '' : `; ${percent(agreement)} of the top ${TOP} as before`;
  return out.lines([`Round ${number}: ${sizes}${agreed}`]);
}

export function printTrial({ out, json }: Call, { scored, agreement, kept }: Trial): Promise<void> {
  if (json) return out.json({ type: 'smaller', scored, agreement, kept });
  const verdict = kept ? 'kept' : 'not kept';
  return out.lines([`Smaller: ${formatCount(scored)} scored; ${percent(agreement)} of the top ${TOP}; ${verdict}`]);
}

export async function printSample({ out, err, json }: Call, sample: Sample, suggest: Suggest): Promise<void> {
  const { stopReason, owed, status } = sample;
  const { scored, spare, edge } = sample.model;
  const wasCut = status.stopReason !== undefined && status.stopReason !== 'max-pages';
  if (owed > 0 && !wasCut) err.note(`Not read yet: ${counted(owed, 'URL')} of --must, canonical or hreflang links.`);
  if (scored.length === 0 && !wasCut) err.note(`No page could be scored. To see why: ${suggest('pages')}`);
  if (json) {
    const sizes = { pages: status.pages, scored: scored.length, spare: spare.length, edge: edge.length, owed };
    return out.json({ type: 'result', stopReason, ...sizes, top: scored.slice(0, TOP) });
  }
  if (scored.length === 0 && !wasCut) return;
  const reason =
    stopReason === 'whole-site' && spare.length > 0
      ? 'Nothing is left to read.'
      : (status.stopDetail ?? REASONS[stopReason] ?? `It reached --${stopReason} before the scores settled.`);
  const spared = spare.length > 0 ? ` It does without ${counted(spare.length, 'other page')} that it has read.` : '';
  await out.lines([
    '',
    reason,
    `It scores ${counted(scored.length, 'page')}, and has ${counted(edge.length, 'unread URL')} on its edge.${spared}`,
    '',
    ...scored.slice(0, SHOWN_PAGES).map(({ url, score }) => `${score.toFixed(6)}  ${clean(url)}`),
    '',
    `Every page: ${suggest('sample --list')}`,
  ]);
}

export async function printPages(call: Call, { scored, spare, edge }: Model): Promise<void> {
  function* rows(): Iterable<Row> {
    for (const { url, score } of scored) yield { url, role: 'scored', score };
    for (const url of spare) yield { url, role: 'spare', score: null };
    for (const url of edge) yield { url, role: 'edge', score: null };
  }
  await printList(call, rows(), COLUMNS, (row) => row);
}
