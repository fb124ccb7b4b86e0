// What crawling again has found.
import type { List, Status } from './answers.js';
import { get } from './api.js';
import { crawlAgainCard, scheduleCard } from './crawl-again.js';
import { type DiffLine, diffLines } from './diff-parts.js';
import { type Child, fill, html } from './dom.js';
import { field, filterForm, options } from './forms.js';
import { plainly } from './lists.js';
import type { Live } from './live.js';
import { loaded, paged } from './loading.js';
import { routeWith, siteHere } from './place.js';
import { badge, type Column, card, empty, grid, heading, note, pageLink, table, type View } from './widgets.js';
import { count, moment, sum } from './words.js';

type News = Readonly<{ url: string; change: keyof typeof KINDS; to?: string; at?: string; reason?: string }>;
type Survey = List<News> & { since: string | null; counts: Record<string, number>; compared: number; isWhole: boolean };

const PERIODS = {
  '': 'The latest “Crawl again”',
  '1h': 'An hour ago',
  '1d': 'A day ago',
  '7d': 'A week ago',
  '30d': 'A month ago',
};
const KINDS = { added: 'Added', changed: 'Changed', moved: 'Moved', gone: 'Gone', unchecked: 'Could not be checked' };
// While the crawl runs, the list is made anew this often.
const FOLLOW_EVERY_MS = 5000;

function difference(url: string, since: string): Child {
  const line = ({ sign, before, changed, after }: DiffLine) =>
    html(
      sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span',
      {},
      sign,
      before,
      changed && html('mark', {}, changed),
      after,
      '\n',
    );
  const draw = async () => {
    const { diff } = await get<{ diff: string | null }>('/page/change', { url, since });
    return diff ? html('pre', { tabindex: 0 }, diffLines(diff).map(line)) : note('It has no text to compare.');
  };
  const details = html('details', {}, html('summary', {}, 'What changed'));
  details.addEventListener('toggle', () => details.append(loaded(draw)), { once: true });
  return details;
}

function columnsSince(since: string): Column<News>[] {
  const about = ({ url, change, to, reason }: News) => [
    pageLink(url),
    to && html('div', {}, 'Now at ', pageLink(to)),
    reason && note(plainly(reason)),
    change !== 'unchecked' && !to && difference(url, since),
  ];
  const unchecked = () => html('span', { class: 'badge bad' }, 'Not checked');
  return [
    ['Page', about, 'wide', 'url'],
    ['Change', ({ change }) => (change === 'unchecked' ? unchecked() : badge(change)), undefined, 'change'],
    ['When', ({ at }) => moment(at ?? null), 'figure', 'at'],
  ];
}

function countsOf({ since, counts, compared, isWhole }: Survey, chosen: string): Child {
  if (since === null) return false;
  const link = (change: string, text: string, amount = 0) => {
    const href = routeWith({ change, at: undefined });
    return html('a', { href, 'aria-current': change === chosen && 'true' }, `${text} (${count(amount)})`);
  };
  const kinds = Object.entries(KINDS).map(([change, text]) => link(change, text, counts[change]));
  return [
    html(
      'div',
      { class: 'subsets', role: 'group', 'aria-label': 'Kinds of change' },
      link('', 'All', sum(Object.values(counts))),
      kinds,
    ),
    !isWhole && note(`Still comparing: ${count(compared)} addresses so far.`),
  ];
}

function noRows({ since, counts, isWhole }: Survey, status: Status | undefined): Child {
  if (since === null)
    return empty('Nothing to compare yet', 'Press “Crawl again” to see what has changed on the site.');
  const isUnderWay = !isWhole || status?.latestRecrawl?.isOver === false;
  if (sum(Object.values(counts)) > 0) return empty('None of this kind', 'Pick another count above.');
  return isUnderWay
    ? empty('Nothing found so far', 'Not every page has been compared yet.')
    : empty('No changes', `No page's main text has changed since ${moment(since)}.`);
}

/** Follows the crawl. Rows are left alone while the user has one open, or is in one. */
function findings(live: Live, asked: URLSearchParams, signal: AbortSignal): Child {
  const [since = '', change = '', sort] = ['since', 'change', 'sort'].map((name) => asked.get(name) ?? undefined);
  const query = { since, change, sort, site: siteHere() };
  const [counts, rows, none] = [html('div', { class: 'stack' }), html('div'), html('div')];
  const draw = (items: News[]) => table(columnsSince(since), items);
  const showRows = () => rows.replaceChildren(paged({ path: '/news', query, signal, draw, none, hasCsv: true }));
  const seen = { crawl: '', found: '', atMs: 0, shownAtMs: 0, isBusy: false };

  async function follow(status: Status): Promise<void> {
    const crawl = JSON.stringify([status.state, status.recrawlStartedAtMs, status.rechecks, status.byOutcome]);
    const isRecent = status.state === 'running' && Date.now() - seen.atMs < FOLLOW_EVERY_MS;
    if (seen.isBusy || crawl === seen.crawl || isRecent) return;
    seen.isBusy = true;
    try {
      for (let isWhole = false; !isWhole; ) {
        const survey = await get<Survey>('/news', { ...query, limit: 1 }, signal);
        const found = JSON.stringify([since || survey.since, survey.counts]);
        const isInUse = rows.querySelector('details[open], :focus') !== null;
        isWhole = survey.isWhole;
        fill(counts, countsOf(survey, change));
        fill(none, noRows(survey, status));
        const isFilling = !rows.querySelector('.pager a') && Date.now() - seen.shownAtMs > FOLLOW_EVERY_MS;
        const isDue = !seen.found || isWhole || none.isConnected || isFilling;
        if (found !== seen.found && isDue && !isInUse) {
          showRows();
          Object.assign(seen, { found, shownAtMs: Date.now() });
        }
        if (isWhole && found === seen.found) seen.crawl = crawl;
      }
    } catch {
      // The list meets the same fault, and shows it with a way to try again.
      if (!seen.found) showRows();
      seen.found = 'failed';
    }
    Object.assign(seen, { isBusy: false, atMs: Date.now() });
  }

  fill(rows, html('p', { class: 'loading', role: 'status' }, 'Loading…'));
  live.watch((status) => void follow(status), signal);
  const period = field('Since', html('select', { name: 'since' }, options(PERIODS, since)));
  return card('', filterForm('Show', period), counts, rows);
}

export const changes =
  (live: Live): View =>
  (query, signal) => [
    heading('Changes', 'Crawl again to find the pages that were added, changed, moved or removed.'),
    grid(crawlAgainCard(live, signal), scheduleCard(live, signal)),
    findings(live, query, signal),
  ];
