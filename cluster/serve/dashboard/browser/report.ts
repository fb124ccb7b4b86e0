import type { Report, Spread } from './answers.js';
import { get } from './api.js';
import { type Child, html } from './dom.js';
import { loaded } from './loading.js';
import { route } from './place.js';
import { bars, type Column, card, empty, facts, grid, heading, note, pageLink, table, type View } from './widgets.js';
import { count, duration, size, sum } from './words.js';

const MAX_BARS = 12;
// The gravest first.
const TONES = { error: 'bad', warning: 'warn', notice: 'plain' };

export const report: View = (_, signal) => [
  heading(
    'Report',
    'The figures of the whole crawl, and an audit of its pages. The first one of a large crawl takes a while.',
  ),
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
    all.htmlPages > 0 && card('Sizes', sizes(all)),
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

const SIZE_COLUMNS: readonly Column<Spread & { name: string }>[] = [
  ['For each HTML page', ({ name }) => name, 'wide'],
  ['Pages', (row) => count(row.count), 'figure'],
  ['Mean', ({ mean }) => size(mean), 'figure'],
  ['Median', ({ p50 }) => size(p50), 'figure'],
  ['p90', ({ p90 }) => size(p90), 'figure'],
  ['Largest', ({ max }) => size(max), 'figure'],
];

function sizes({ sizes: all, shares }: Report): Child {
  const rows = Object.entries({
    HTML: all.html,
    'JavaScript, inline': all.inlineScript,
    'JavaScript, external': all.externalScript,
    'CSS, inline': all.inlineStyle,
    'CSS, external': all.externalStyle,
  }).flatMap(([name, spread]) => (spread ? { ...spread, name } : []));
  const percent = ({ share }: { share: number }) => `${count(share * 100)}%`;
  return [
    table(SIZE_COLUMNS, rows),
    note(
      `Sizes are uncompressed. Of the pages, ${percent(shares.compressed)} were sent compressed, `,
      `${percent(shares.over1kBScript)} have over 1 kB of JavaScript, and ${percent(shares.emptyWithoutScript)} are empty without it.`,
    ),
  ];
}

function audit({ issues }: Report): Child {
  const found = Object.keys(TONES).flatMap((severity) =>
    issues.filter((issue) => issue.severity === severity && issue.count > 0),
  );
  return [
    found.map(({ title, severity, fix, count: total, examples }) =>
      html(
        'details',
        {},
        html(
          'summary',
          {},
          `${title} `,
          html('span', { class: `badge ${TONES[severity]}` }, `${count(total)} ${severity}${total === 1 ? '' : 's'}`),
        ),
        html('div', { class: 'example' }, `To mend: ${fix}`),
        examples.map(({ url, detail }) => html('div', { class: 'example' }, pageLink(url), note(detail))),
        total > examples.length && note(`and ${count(total - examples.length)} more`),
      ),
    ),
    note(`${issues.length - found.length} of ${issues.length} checks found nothing.`),
  ];
}
