// The answers of the routes that crawl again, now or on a schedule.
import { located } from '../../../src/base/refusal.js';
import { exactDuration, isoTime, parseDuration, parseTime } from '../../../src/base/units.js';
import { didYouMean } from '../../../src/text/nearest.js';
import { refusal } from './problem.js';
import type { ApiRequest, Served } from './route.js';
import { MIN_EVERY_MS, type Turns } from './schedule.js';
import type { Steered } from './served-crawl.js';
import { apply } from './steering.js';

const MAX_EVERY_MS = 366 * 86_400_000;

export async function recrawl(served: Served, { body }: ApiRequest) {
  checkFields(body, ['all', 'failed'], 'BAD_RECRAWL');
  const { all = false, failed = false } = body;
  if (typeof all !== 'boolean' || typeof failed !== 'boolean' || (all && failed)) {
    throw refusal('BAD_RECRAWL', 'Give {"all": true}, {"failed": true}, or {} for the pages that are due.');
  }
  const pages = all ? 'all' : failed ? 'failed' : 'due';
  await crawlAgain(served, pages);
  return { pages };
}

/** Whoever asks for it wants requests made, so it ends a pause. */
export function crawlAgain(served: Steered, pages: 'all' | 'failed' | 'due'): Promise<void> {
  return apply(served, async ({ catalog }) => {
    await catalog.recrawl({ pages, watch: false });
    await catalog.resume({});
    return true;
  });
}

export async function getSchedule({ schedule }: Served) {
  const { turns, fault = null } = schedule?.read() ?? {};
  const skipped = turns?.skipped;
  return {
    every: turns ? exactDuration(turns.everyMs) : null,
    nextAt: turns ? isoTime(turns.nextAtMs) : null,
    skipped: skipped ? { at: isoTime(skipped.atMs), because: skipped.because } : null,
    fault,
  };
}

export async function setSchedule(served: Served, { body }: ApiRequest) {
  checkFields(body, ['every', 'nextAt'], 'BAD_SCHEDULE');
  if (!served.schedule) {
    const message = "This server has no folder to keep a schedule in. Set it on a server beside the crawl's folder.";
    throw refusal('BAD_SCHEDULE', message);
  }
  await served.schedule.set(body.every === null ? undefined : turnsOf(body, Date.now()));
  return getSchedule(served);
}

function turnsOf({ every, nextAt = null }: ApiRequest['body'], nowMs: number): Turns {
  if (typeof every !== 'string' || (nextAt !== null && typeof nextAt !== 'string')) {
    throw refusal('BAD_SCHEDULE', 'Give {"every": "1d"}, with a time in nextAt if you wish, or {"every": null}.');
  }
  const everyMs = parsed('every', () => parseDuration(every));
  if (everyMs < MIN_EVERY_MS || everyMs > MAX_EVERY_MS) {
    throw refusal('BAD_SCHEDULE', 'every: Give from a minute to a year, such as 6h or 7d.');
  }
  return { everyMs, nextAtMs: nextAt === null ? nowMs + everyMs : parsed('nextAt', () => parseTime(nextAt, nowMs)) };
}

function parsed(name: string, parse: () => number): number {
  try {
    return parse();
  } catch (error) {
    throw located(name, error);
  }
}

function checkFields(body: ApiRequest['body'], known: readonly string[], code: string): void {
  const stray = Object.keys(body).find((name) => !known.includes(name));
  if (stray === undefined) return;
  const hint = didYouMean(stray.slice(0, 100), known) || ` It takes ${known.join(' and ')}.`;
  throw refusal(code, `"${stray.slice(0, 100)}" is no field of this request.${hint}`);
}
