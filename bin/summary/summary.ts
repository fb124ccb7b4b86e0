// What `shoal crawl` says at its end: what it got, why it stopped, and what to try next.
import { FAILED } from '../../src/base/outcome.js';
import { formatDuration, formatSize } from '../../src/base/units.js';
import { clean, counted, formatCount, shellQuote, wrap } from '../../src/text/display.js';
import { outcomeLines, ranked } from '../print/status.js';
import type { Style } from '../terminal/style.js';
import type { Advice, Ending } from './ending.js';
import { limitAdvice, stopAdvice } from './limits.js';
import { pdfAdvice } from './pdfs.js';
import { scriptAdvice } from './scripts.js';
import { seedAdvice } from './seeds.js';
import { uploadAdvice } from './uploads.js';

export async function adviceFor(ending: Ending): Promise<Advice[]> {
  // Whoever pressed Ctrl-C wants the prompt back, so no record is read.
  if (ending.status.stopReason === 'interrupted') return [...stopAdvice(ending), ...uploadAdvice(ending)];
  return [
    ...finishedAdvice(ending),
    ...stopAdvice(ending),
    ...uploadAdvice(ending),
    ...(await seedAdvice(ending)),
    ...(await scriptAdvice(ending)),
    ...(await limitAdvice(ending)),
    ...(await pdfAdvice(ending)),
  ];
}

export function summaryLines(ending: Ending, advice: readonly Advice[], style: Style): string[] {
  const paragraphs = [...advice, ...readingAdvice(ending)].flatMap(({ text, command }) => [
    '',
    ...wrap(clean(text), style.width),
    ...(command === undefined ? [] : [`  ${style.paint('cyan', clean(command))}`]),
  ]);
  return [style.paint('bold', headline(ending)), ...outcomeLines(ending.status, style), ...paragraphs];
}

function headline({ status, elapsedMs, wasFinished }: Ending): string {
  const counts = [
    `${counted(status.fetched, 'URL')} fetched (${formatSize(status.bytes)})`,
    ...(status.failed === 0 ? [] : [`${formatCount(status.failed)} failed`]),
    ...(status.queued === 0 ? [] : [`${formatCount(status.queued)} still queued`]),
  ].join(', ');
  if (wasFinished) return `Already finished: ${counts}.`;
  const verb = status.state === 'finished' ? 'Finished in' : 'Stopped after';
  return `${verb} ${formatDuration(elapsedMs)}: ${counts}.`;
}

function finishedAdvice({ wasFinished, status, suggest }: Ending): Advice[] {
  if (!wasFinished) return [];
  const [seed] = status.firstSeeds;
  const startOver = suggest(`crawl ${status.seeds === 1 && seed ? shellQuote(seed) : 'URL'} --fresh`);
  return [
    { text: 'Nothing was fetched again. To bring the copy up to date:', command: suggest('recrawl --all') },
    { text: 'To delete this crawl and its settings, and start over:', command: startOver },
  ];
}

function readingAdvice({ status, suggest }: Ending): Advice[] {
  if (status.stopReason === 'interrupted' || status.fetched === 0) return [];
  const faults = ranked(status.byOutcome)
    .map(([outcome]) => outcome)
    .filter((outcome) => ['HTTP_ERROR', 'ROBOTS_UNREACHABLE', ...FAILED].includes(outcome));
  const wrong = { text: 'To see what went wrong:', command: suggest(`pages --outcome ${faults.join(',')}`) };
  return [...(faults.length === 0 ? [] : [wrong]), { text: 'To list every URL:', command: suggest('pages') }];
}
