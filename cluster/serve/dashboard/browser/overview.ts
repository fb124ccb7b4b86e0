// Starting a crawl, and watching it.
import type { Status } from './answers.js';
import { send } from './api.js';
import { chart } from './chart.js';
import { type Child, fill, html } from './dom.js';
import { field, form, input, options } from './forms.js';
import type { Live } from './live.js';
import { route } from './place.js';
import { bars, card, facts, grid, heading, note, type View } from './widgets.js';
import { count, size, sum } from './words.js';

const SCOPES = {
  '': 'Stay on the same host',
  page: 'Only these pages',
  prefix: 'Stay in the same folder',
  site: 'Include subdomains',
  web: 'Follow links anywhere',
};

export const overview =
  (live: Live): View =>
  (_, signal) => {
    const container = html('div', { class: 'stack' }, heading('Overview', 'Waiting for the status of the crawl…'));
    const figures = html('div', { class: 'stack' });
    let hadSeeds: boolean | undefined;
    live.watch((status) => {
      const hasSeeds = status.seeds > 0;
      if (hasSeeds) fill(figures, figuresOf(status, live));
      if (hasSeeds !== hadSeeds) {
        const running = () => [
          heading('Overview', aboutOf(status)),
          figures,
          card('Add sites or change limits', seedForm(live, true)),
        ];
        fill(container, hasSeeds ? running() : welcome(live));
      }
      hadSeeds = hasSeeds;
    }, signal);
    return container;
  };

const welcome = (live: Live): Child => [
  heading('Start a crawl', 'Give shoal an address. It follows the links, obeys robots.txt and keeps every page.'),
  card('', seedForm(live, false)),
];

const aboutOf = ({ firstSeeds, seeds }: Status): string =>
  `The crawl of ${firstSeeds[0] ?? 'your seeds'}${seeds > 1 ? ` and ${count(seeds - 1)} more` : ''}`;

function seedForm(live: Live, hasCrawl: boolean): Child {
  const urls = html('textarea', { name: 'urls', required: !hasCrawl, rows: 2, placeholder: 'https://example.com/' });
  const scopes = hasCrawl ? { ...SCOPES, '': 'As before', host: SCOPES[''] } : SCOPES;
  const unset = (text: string) => (hasCrawl ? 'As before' : text);
  const fields = [
    html('div', { class: 'whole' }, field('Addresses, one on each line', urls)),
    field('How far to go', html('select', { name: 'scope' }, options(scopes))),
    field('Most pages', input('max-pages', unset('No limit'))),
    field('Most links deep', input('max-depth', unset('No limit'))),
    field('Rest per request', input('delay', unset('Such as 2s'))),
  ];
  return [
    hasCrawl && note('New addresses join this crawl, and a setting applies to all of it.'),
    form(hasCrawl ? 'Apply' : 'Start crawling', fields, async ({ urls: text = '', ...settings }) => {
      const given = Object.entries(settings).filter(([, value]) => value !== '');
      await send('POST', '/crawl', { urls: text.split(/\s+/).filter(Boolean), ...Object.fromEntries(given) });
      urls.value = '';
      await live.refresh();
      return 'The crawl has been updated.';
    }),
  ];
}

function figuresOf(status: Status, { samples }: Live): Child {
  const barsBy = (filter: string, counts: Record<string, number>) =>
    bars(
      Object.entries(counts)
        .filter(([, amount]) => amount > 0)
        .map(([name, amount]) => ({ name, count: amount, href: route('pages', { [filter]: name }) }))
        .sort((a, b) => b.count - a.count),
    );
  const remedy = status.stopDetail ?? 'If it reached a limit, raise that below; otherwise press Resume.';
  const stopped = `The crawl has stopped${status.stopReason ? ` (${status.stopReason})` : ''}. ${remedy}`;
  return [
    status.state === 'stopped' && html('p', { class: 'notice warn' }, stopped),
    facts(
      [
        ['Fetched', count(status.fetched)],
        ['URLs seen', count(sum(Object.values({ ...status.byOutcome, QUEUED: status.queued })))],
        ['Received', size(status.bytes)],
        ['On disk', size(sum(status.shards.map((shard) => shard.diskBytes)))],
      ],
      'tiles',
    ),
    grid(
      chart('Requests a second', samples, 'rate'),
      chart('Waiting in the queue', samples, 'queued'),
      chart('Errors so far', samples, 'errors'),
    ),
    grid(
      card('What became of each URL', barsBy('outcome', status.byOutcome)),
      card('What servers answered', barsBy('status', status.byStatus)),
    ),
  ];
}
