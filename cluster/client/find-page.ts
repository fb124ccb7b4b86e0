// From a typed URL to its record, and to the stored copy that is meant.
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError, usageError } from '../../src/base/errors.js';
import { isoTime } from '../../src/base/units.js';
import { responsesOf } from '../../src/net/render/copies.js';
import { seedUrl } from '../../src/seeds/seed-url.js';
import { clean } from '../../src/text/display.js';
import type { Client } from './client.js';

type PageSource = Pick<Client, 'page'>;

// The most that --max-redirects can be.
const MAX_HOPS = 100;

/** What a typed URL may stand for, the likeliest first. A bare name may have either scheme. */
export function urlsFor(typed: string): string[] {
  let url: string;
  try {
    url = seedUrl(typed);
  } catch (error) {
    throw error instanceof ShoalError ? usageError(error.message.replace('cannot be a seed', 'is no URL')) : error;
  }
  if (/^\s*https?:/i.test(typed)) return [url];
  return [url, url.startsWith('https:') ? url.replace('https:', 'http:') : url.replace('http:', 'https:')];
}

/** `howToList` is the command or request that lists the crawl's URLs. */
export async function findPage(source: PageSource, urls: readonly string[], howToList: string): Promise<Page> {
  const found = (await Promise.all(urls.map((url) => source.page(url)))).filter((page) => page !== undefined);
  const page = found.find(({ history }) => history.length > 0) ?? found[0];
  if (page !== undefined) return page;
  const message = `The crawl has not seen ${urls.join(' or ')}. To list what it has: ${howToList}`;
  throw new ShoalError('UNKNOWN_URL', 'input', message);
}

/** The last record on the way of `first`'s redirects, which is `first` itself if it has none. */
export async function followRedirects(source: PageSource, first: Page): Promise<Page> {
  const seen = new Set([first.url]);
  let page = first;
  while (page.outcome === 'REDIRECTED' && page.redirectTo !== undefined && seen.size <= MAX_HOPS) {
    const next = await source.page(page.redirectTo);
    if (next === undefined || seen.has(next.url)) break;
    seen.add(next.url);
    page = next;
  }
  return page;
}

/** As `followRedirects`, but a URL that redirects now may have been a page at the time asked for. */
export async function pageAt(source: PageSource, first: Page, atMs: number | undefined): Promise<Page> {
  const then = atMs === undefined ? undefined : lastCapture(first, atMs);
  const wasPage = then !== undefined && then !== first.history.at(-1) && then.status < 300;
  return wasPage ? first : followRedirects(source, first);
}

function lastCapture(page: Page, atMs = Number.POSITIVE_INFINITY): Capture | undefined {
  return responsesOf(page).findLast((capture) => capture.atMs <= atMs);
}

export function captureAt(page: Page, atMs: number | undefined): Capture {
  const capture = lastCapture(page, atMs);
  const [oldest] = page.history;
  if (capture === undefined && oldest !== undefined) {
    const message = `${page.url} has no copy that old. The first is of ${isoTime(oldest.atMs)}.`;
    throw new ShoalError('NO_BODY', 'input', message);
  }
  const leadsNowhere = ['REDIRECTED', 'TOO_MANY_REDIRECTS'].includes(page.outcome) && capture === page.history.at(-1);
  if (capture !== undefined && !leadsNowhere) return capture;
  throw new ShoalError('NO_BODY', 'input', `${page.url} has no stored body. ${outcomeSentence(page)}`);
}

/** Such as `HTTP_ERROR: The server answered 404.` */
export function outcomeSentence({ outcome, reason, status }: Page): string {
  if (reason) return `${outcome}: ${clean(reason).replace(/[^.?!]$/, '$&.')}`;
  return status === undefined ? `${outcome}.` : `${outcome}: The server answered ${status}.`;
}
