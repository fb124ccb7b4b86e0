// What became of the seeds, where they are few: most surprising crawls went wrong at their first URL.
import { followRedirects, outcomeSentence } from '../../cluster/client/find-page.js';
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import type { Settings } from '../../src/settings/settings.js';
import { shellQuote } from '../../src/text/display.js';
import { inScope } from '../../src/web/scope/scope.js';
import { UrlReader } from '../../src/web/url/reader.js';
import type { Advice, Ending } from './ending.js';
import { onePageAdvice } from './one-page.js';

const MAX_SEEDS_TOLD = 5;

export async function seedAdvice(ending: Ending): Promise<Advice[]> {
  const { status, records, settings, suggest } = ending;
  const isFinished = status.state === 'finished';
  const seeds = [...new Set(status.firstSeeds)];
  const areFew = seeds.length <= MAX_SEEDS_TOLD;
  const noneFetched = isFinished && status.seedsFetched === 0;
  const advice: Advice[] = [];
  const fetched: Page[] = [];

  for (const seed of areFew || noneFetched ? seeds.slice(0, MAX_SEEDS_TOLD) : []) {
    const first = await records.page(seed);
    if (first === undefined) continue;
    const last = await followRedirects(records, first);
    if (last.outcome === 'FETCHED') {
      fetched.push(last);
      if (scopeMoved(first.url, last.url, settings)) {
        advice.push({ text: `${first.url} redirects to ${last.url}, so the scope (${settings.scope}) moved there.` });
      }
    } else if (last.outcome !== 'QUEUED') {
      const subject =
        last === first ? `The seed ${first.url}` : `The seed ${first.url} redirects to ${last.url}, which`;
      const { text, command } = remedyFor(last, ending) ?? { text: '' };
      advice.push({ text: `${subject} could not be fetched. ${outcomeSentence(last)} ${text}`.trim(), command });
    }
  }
  if (noneFetched && seeds.length !== 1) {
    advice.push({ text: 'No seed could be fetched. To see why for each:', command: suggest('pages') });
  }

  const [only] = fetched;
  const wantsMore = settings.scope !== 'page';
  if (only !== undefined && seeds.length === 1 && isFinished && status.pages <= 1 && wantsMore) {
    advice.push(await onePageAdvice(only, ending));
  }
  return advice;
}

function scopeMoved(seed: string, landing: string, settings: Settings): boolean {
  if (settings.scope === 'page') return false;
  const urls = new UrlReader(settings);
  const [from, to] = [urls.parse(seed), urls.parse(landing)];
  if (from === undefined || to === undefined) return false;
  // Asked both ways, since a redirect into a deeper folder narrows a prefix.
  return !inScope(settings.scope, from, to) || !inScope(settings.scope, to, from);
}

/** Only what the record's own reason cannot know to say. */
function remedyFor({ outcome, url, status }: Page, { suggest, status: { fetched } }: Ending): Advice | undefined {
  if (status === 401 || status === 403) {
    return { text: 'If the site needs a login, see --cookies, --basic-auth and --header in shoal crawl --help.' };
  }
  // --fresh deletes, so it is offered only where there is nothing to lose.
  if (fetched === 0 && (outcome === 'CONNECT_FAILED' || outcome === 'TLS_FAILED') && url.startsWith('https:')) {
    const plain = shellQuote(url.replace('https:', 'http:'));
    return { text: 'If the site has no HTTPS:', command: suggest(`crawl ${plain} --fresh`) };
  }
  return undefined;
}
