// Starting a crawl, and watching it.
import { Advice } from './advice.js';
import type { List, Status } from './answers.js';
import { get, send } from './api.js';
import { chart } from './chart.js';
import { crawlAgainButton } from './crawl-again.js';
import { stateOf } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { form } from './forms.js';
import { errorsOf, type Live } from './live.js';
import { HOME, here, route, siteHere } from './place.js';
import { unhurried } from './polled.js';
import { readable } from './readable.js';
import { isPressed } from './remedy.js';
import { crawlOrder, settingsFields } from './settings-fields.js';
import { bars, card, facts, failure, grid, heading, type View } from './widgets.js';
import { count, ERRORS, size, sum } from './words.js';

type Counts = Pick<Status, 'byOutcome' | 'byStatus'>;

const link = (text: string, href: string): Child => html('a', { href }, text);

export const overview =
  (live: Live): View =>
  (_, signal) => {
    const container = html('div', { class: 'stack' }, heading('Overview', 'Waiting for the status of the crawl…'));
    const advice = new Advice(here().crawl, () => live.refresh());
    const about = html('span');
    const figures = html('div', { class: 'stack' });
    const again = crawlAgainButton(live);
    const more = [link('Change the settings', route('settings')), link('Crawl another site', `#/${HOME}`)];
    const actions = html('div', { class: 'actions' }, again, more);
    const site = siteHere();
    const drawSite = site === undefined ? undefined : siteFigures(site, figures, live, signal);
    let wasEmpty: boolean | undefined;
    live.watch((status) => {
      const isEmpty = status.seeds === 0 && status.fetched === 0;
      if (isEmpty !== wasEmpty)
        fill(container, isEmpty ? welcome(live) : [heading('Overview', about), advice.element, actions, figures]);
      wasEmpty = isEmpty;
      if (isEmpty) return;
      about.textContent = aboutOf(status);
      advice.update(live.error ? undefined : status);
      again.hidden = Boolean(live.error) || !['finished', 'limit'].includes(stateOf(status));
      if (drawSite) drawSite();
      else if (!isPressed(figures)) fill(figures, figuresOf(status, live));
    }, signal);
    return container;
  };

const welcome = (live: Live): Child => [
  heading('Start a crawl', 'Give shoal an address. It follows the links, obeys robots.txt and keeps every page.'),
  card(
    '',
    form('Start crawling', settingsFields(), async (values) => {
      await send('POST', '/crawl', crawlOrder(values));
      await live.refresh();
      return undefined;
    }),
  ),
];

function aboutOf({ firstSeeds: [first], seeds }: Status): string {
  if (first === undefined) return 'Imported pages';
  return `The crawl of ${readable(first)}${seeds > 1 ? ` and ${count(seeds - 1)} more` : ''}`;
}

function figuresOf(status: Status, { samples, error }: Live): Child {
  const isOld = Boolean(error);
  // What waits to be asked for again keeps its outcome, so no filter of Pages gives it.
  const queue = status.queued > (status.byOutcome.QUEUED ?? 0) ? route('hosts', { sort: '-queued' }) : queuedPages();
  return [
    facts(
      [
        ...countTiles(status),
        ['Received', link(size(status.bytes), route('pages', { sort: '-bytes' }))],
        ['On disk', link(size(sum(status.shards.map((shard) => shard.diskBytes))), route('shards'))],
      ],
      'tiles',
    ),
    grid(
      chart('Requests a second', samples, 'rate', route('hosts'), isOld),
      chart('Waiting in the queue', samples, 'queued', queue, isOld),
      chart('Errors so far', samples, 'errors', route('pages', ERRORS), isOld),
    ),
    breakdown(status),
  ];
}

const queuedPages = (): string => route('pages', { outcome: 'QUEUED' });

const countTiles = ({ byOutcome }: Counts): [string, Child][] => [
  ['Fetched', link(count(byOutcome.FETCHED ?? 0), route('pages', { outcome: 'FETCHED' }))],
  ['URLs seen', link(count(sum(Object.values(byOutcome))), route('pages'))],
];

function breakdown({ byOutcome, byStatus }: Counts): Child {
  const barsBy = (filter: string, counts: Record<string, number>) =>
    bars(
      Object.entries(counts)
        .filter(([, amount]) => amount > 0)
        .map(([name, amount]) => ({ name, count: amount, href: route('pages', { [filter]: name }) }))
        .sort((a, b) => b.count - a.count),
    );
  return grid(
    card('What became of each URL', barsBy('outcome', byOutcome)),
    card('What servers answered', barsBy('status', byStatus)),
  );
}

/** Gives the function that draws them anew, if the crawl has moved on. Counting takes a pass over the site. */
function siteFigures(site: string, place: HTMLElement, live: Live, signal: AbortSignal): () => void {
  let counted: string | undefined;
  fill(place, html('p', { class: 'loading', role: 'status' }, 'Counting…'));
  const draw = (counts: Counts): Child => {
    const tiles: [string, Child][] = [
      ...countTiles(counts),
      ['Queued', link(count(counts.byOutcome.QUEUED ?? 0), queuedPages())],
      ['Errors', link(count(errorsOf(counts)), route('pages', ERRORS))],
    ];
    const whole = link('the whole crawl', route('', { site: undefined }));
    return [
      html('p', { class: 'note counted' }, `Only ${site} is counted. Speed and sizes are kept for `, whole, '.'),
      facts(tiles, 'tiles'),
      breakdown(counts),
    ];
  };
  return unhurried(async () => {
    const stamp = JSON.stringify([live.status?.byOutcome, live.status?.byStatus]);
    if (stamp === counted || live.error) return;
    try {
      const { items } = await get<List<Counts>>('/sites', { site }, signal);
      fill(place, items.map(draw));
      counted = stamp;
    } catch (error) {
      fill(place, failure(error));
    }
  });
}
