import type { Report } from './answers.js';
import { get } from './api.js';
import { type Child, html } from './dom.js';
import { loaded } from './loading.js';
import { bars, card, empty, facts, grid, heading, note, pageLink, route, type View } from './widgets.js';
import { count, duration, label, size, sum } from './words.js';

const MAX_BARS = 12;

export const report: View = (_, signal) => [
  heading('Report', 'The figures of the whole crawl, and an audit of its pages. A large crawl takes a while to read.'),
  loaded(async () => sections(await get<Report>('/report', {}, signal))),
];

function sections(all: Report): Child {
  if (all.urls === 0) return card('', empty('Nothing to report yet', html('a', { href: route('') }, 'Start a crawl')));
  const page = (url: string, amount: number) => ({ name: url, count: amount, href: route('page', { url }) });
  const slowest = all.slowest.map(({ url, responseMs }) => page(url, responseMs));
  const largest = all.largest.map(({ url, bytes }) => page(url, bytes));
  const domains = all.domains.mostLinked.map(({ domain, pages }) => ({ name: domain, count: pages }));
  return [
    all.state !== 'finished' && html('p', { class: 'notice warn' }, `The crawl is ${all.state}, so this is partial.`),
    facts(
      [
        ['HTML pages', count(all.htmlPages)],
        ['Domains seen', count(all.domains.seen)],
        ['Median response', duration(all.responseMs?.p50)],
        ['Audit issues', count(sum(all.issues.map((issue) => issue.count)))],
      ],
      'tiles',
    ),
    card('Audit', audit(all)),
    grid(card('Outcomes', bars(all.outcomes)), card('Statuses', bars(all.statuses))),
    grid(
      card('Types fetched', bars(all.types.slice(0, MAX_BARS))),
      card('Fetched by depth', bars(all.depths.slice(0, MAX_BARS))),
      domains.length > 0 && card('Most-linked domains', bars(domains)),
    ),
    html(
      'div',
      { class: 'grid long-names' },
      card('Slowest pages', bars(slowest, duration)),
      card('Largest pages', bars(largest, size)),
    ),
  ];
}

function audit({ issues }: Report): Child {
  const found = issues.filter((issue) => issue.count > 0);
  return [
    found.map(({ kind, count: total, examples }) =>
      html(
        'details',
        {},
        html('summary', {}, `${label(kind)} `, html('span', { class: 'badge warn' }, count(total))),
        examples.map(({ url, detail }) => html('div', { class: 'example' }, pageLink(url), note(detail))),
        total > examples.length && note(`and ${count(total - examples.length)} more`),
      ),
    ),
    note(`${issues.length - found.length} of ${issues.length} checks found nothing.`),
  ];
}
