// The limits that stopped a crawl or kept URLs out of it, and how to raise each.
import type { PageFilter } from '../../proto/generated/shoal/v1/reader.js';
import { exactDuration, exactSize } from '../../src/base/units.js';
import type { Settings } from '../../src/settings/settings.js';
import { settingNamed } from '../../src/settings/table.js';
import { counted } from '../../src/text/display.js';
import type { Advice, Ending } from './ending.js';

// Finding the records of one outcome may read them all, which a summary can afford only in a small crawl.
const MAX_SCANNED_RECORDS = 100_000;
const SAMPLE_RECORDS = 500;

const ALL_PAGES: PageFilter = { outcomes: [], statuses: [], hosts: [], include: [], exclude: [] };

export const isScannable = ({ byOutcome }: Ending['status']): boolean =>
  Object.values(byOutcome).reduce((sum, count) => sum + count, 0) <= MAX_SCANNED_RECORDS;

/** The limit as it is set now, and a step up from there. */
function stepOf(name: string, settings: Settings): { now: string; raised: string } | undefined {
  const step = (now: number | undefined, format: (amount: number) => string, raise = (amount: number) => amount * 2) =>
    now === undefined ? undefined : { now: `--${name} ${format(now)}`, raised: `--${name} ${format(raise(now))}` };
  switch (name) {
    case 'max-pages':
      return step(settings.maxPages, String);
    case 'max-pages-per-host':
      return step(settings.maxPagesPerHost, String);
    case 'max-depth':
      return step(settings.maxDepth, String, (depth) => depth + 1);
    case 'max-time':
      return step(settings.maxTimeMs, exactDuration);
    case 'max-bytes':
      return step(settings.maxBytes, exactSize);
    default:
      return undefined;
  }
}

export function stopAdvice({ status, settings, suggest, unreadSeeds }: Ending): Advice[] {
  const { state, stopReason } = status;
  if (state !== 'stopped') return [];
  const crawl = unreadSeeds === undefined ? 'crawl' : `crawl ${unreadSeeds}`;
  if (stopReason === 'min-free') {
    const text = `The disk has less than --min-free ${exactSize(settings.minFreeBytes)} left.`;
    return [{ text: `${text} Make room, or lower that, and resume:`, command: suggest(crawl) }];
  }
  if (stopReason === 'login') return [{ text: `${status.stopDetail} Then resume:`, command: suggest(crawl) }];
  const step = stepOf(stopReason ?? '', settings);
  if (step !== undefined) {
    const text = `The crawl reached ${step.now}. To go on, raise it (none lifts it):`;
    return [{ text, command: suggest(`${crawl} ${step.raised}`) }];
  }
  const cause = stopReason === 'interrupted' ? 'Interrupted' : `Stopped by ${stopReason}`;
  return [{ text: `${cause}; what was fetched is kept. To resume:`, command: suggest(crawl) }];
}

export async function limitAdvice(ending: Ending): Promise<Advice[]> {
  const { status, settings, suggest } = ending;
  const count = status.byOutcome.OVER_LIMIT ?? 0;
  if (count === 0) return [];
  const lead = `${counted(count, 'URL was', 'URLs were')} left out by`;
  const names = await limitsReached(ending);
  const steps = names.filter((name) => name !== status.stopReason).flatMap((name) => stepOf(name, settings) ?? []);
  if (steps.length === 0) {
    if (names.length === 1 && names[0] === status.stopReason) return []; // `stopAdvice` has said it.
    const flags = names.map((name) => `--${name}`).join(' and ') || 'a limit';
    return [{ text: `${lead} ${flags}. To see which:`, command: suggest('pages --outcome OVER_LIMIT') }];
  }
  const text = `${lead} ${steps.map(({ now }) => now).join(' and ')}. To go further:`;
  return [{ text, command: suggest(`crawl ${steps.map(({ raised }) => raised).join(' ')}`) }];
}

/** A limit's reason has the name of its flag as its code. */
async function limitsReached({ status, records }: Ending): Promise<string[]> {
  if (!isScannable(status)) return [];
  const names = new Set<string>();
  let sampled = 0;
  for await (const { reasonCode = '' } of records.pages({ ...ALL_PAGES, outcomes: ['OVER_LIMIT'] })) {
    if (settingNamed(reasonCode) !== undefined) names.add(reasonCode);
    if (++sampled === SAMPLE_RECORDS) break;
  }
  return [...names].sort();
}
