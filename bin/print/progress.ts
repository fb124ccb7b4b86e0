// The line that a terminal shows while a command works.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../cluster/client/client.js';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { formatDuration, formatSize } from '../../src/base/units.js';
import type { Settings } from '../../src/settings/settings.js';
import { formatCount, formatRate, widthOf } from '../../src/text/display.js';
import type { Output } from '../terminal/output.js';

type Limits = Partial<Pick<Settings, 'maxPages' | 'maxTimeMs'>>;

const REDRAW_EVERY_MS = 250;

/** Shows `lineOf` each status of a crawl in this process, and resolves with its last. */
export async function showProgress(
  err: Output,
  { client, ended }: Readonly<{ client: Client; ended: Promise<Status> }>,
  lineOf: (status: Status) => string,
): Promise<Status> {
  let isRunning = true;
  async function redraw(): Promise<void> {
    for (; isRunning; await sleep(REDRAW_EVERY_MS, undefined, { ref: false })) {
      // Whatever makes this fail also rejects `ended`, which is where it is reported.
      const status = await client.status().catch(() => undefined);
      if (status && isRunning) err.liveLine(lineOf(status));
    }
  }
  if (err.canRedraw) void redraw();
  try {
    return await ended;
  } finally {
    isRunning = false;
    err.liveLine('');
  }
}

/** Counts the URLs that are known now, so it grows while links are still being found. */
export function timeLeftMs(status: Status, elapsedMs: number, limits: Limits): number | undefined {
  if (status.rate <= 0 || status.queued === 0) return undefined;
  const urls = Math.min(status.queued, (limits.maxPages ?? Number.POSITIVE_INFINITY) - status.pages);
  return Math.max(0, Math.min((urls / status.rate) * 1000, (limits.maxTimeMs ?? Number.POSITIVE_INFINITY) - elapsedMs));
}

/** On a narrow terminal, whole parts go, the least useful first. */
export function progressLine(status: Status, elapsedMs: number, limits: Limits, width: number): string {
  const leftMs = status.state === 'running' ? timeLeftMs(status, elapsedMs, limits) : undefined;
  const seconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
  const parts = [
    { rank: 0, text: status.state === 'running' ? '' : status.state },
    { rank: 0, text: `${formatCount(status.fetched)} fetched` },
    { rank: 1, text: `${formatCount(status.queued)} queued` },
    { rank: 4, text: status.failed === 0 ? '' : `${formatCount(status.failed)} failed` },
    { rank: 5, text: formatSize(status.bytes) },
    { rank: 3, text: formatRate(status.rate) },
    { rank: 6, text: seconds(elapsedMs) },
    { rank: 2, text: leftMs === undefined ? '' : `about ${seconds(leftMs)} left` },
  ];
  for (let lastRank = Math.max(...parts.map(({ rank }) => rank)); ; lastRank--) {
    const kept = parts.filter(({ rank, text }) => rank <= lastRank && text !== '');
    const line = kept.map(({ text }) => text).join(' · ');
    if (widthOf(line) < width || lastRank === 0) return line;
  }
}

/** Shows on a terminal how many pages a long pass has read. */
export function readingProgress(err: Output, doing: string): (pages: number) => void {
  let shown = 0;
  return (pages) => {
    if (Math.abs(pages - shown) < 100) return;
    shown = pages;
    err.liveLine(`${doing}: ${formatCount(pages)} pages`);
  };
}

/** Shows on a terminal how far the tables are built. The caller clears the line before it prints. */
export function tablesProgress(err: Output): (urls: number, total: number) => void {
  return (urls, total) => err.liveLine(`Reading: ${formatCount(urls)} of ${formatCount(total)} URLs`);
}
