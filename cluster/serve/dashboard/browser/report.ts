import type { IssueGroup, Report, Spread } from './answers.js';
import { get } from './api.js';
import { type Child, html } from './dom.js';
import { downloadButton } from './download-button.js';
import { domains as domainList, domainRoute, issues as issueList, issuesRoute } from './issues.js';
import { loaded } from './loading.js';
import { type Query, route, siteHere } from './place.js';
import { readable } from './readable.js';
import { badge, bars, type Column, card, empty, facts, grid, heading, note, table, type View } from './widgets.js';
import { count, duration, size, sum } from './words.js';

const MAX_BARS = 12;
// The gravest first.
const SEVERITIES = ['error', 'warning', 'notice'];

export const report: View = (query, signal) => {
  if (query.has('list')) return (query.get('list') === 'domains' ? domainList : issueList)(query, signal);
  return [
    heading('Report', 'The figures of the crawl, and an audit of its pages.'),
    loaded(async () => sections(await get<Report>('/report', { site: siteHere() }, signal))),
  ];
};

const link = (text: string, href: string): Child => html('a', { href }, text);

/** Each bar opens the pages that it counts. */
function pageBars(counts: Report['types'], filter: string, more?: Query): Child {
  const rows = counts.map((row) => ({ ...row, href: route('pages', { ...more, [filter]: row.name }) }));
  const rest = rows.slice(MAX_BARS);
  const folded = rest.length > 0 && html('details', {}, html('summary', {}, `${count(rest.length)} more`), bars(rest));
  return [bars(rows.slice(0, MAX_BARS)), folded];
}

function sections(all: Report): Child {
  if (all.urls === 0) return card('', empty('Nothing to report yet', html('a', { href: route('') }, 'Start a crawl')));
  const page = (url: string, amount: number) => ({ name: readable(url), count: amount, href: route('page', { url }) });
  const slowest = all.slowest.map(({ url, responseMs }) => page(url, responseMs));
  const largest = all.largest.map(({ url, bytes }) => page(url, bytes));
  const domains = all.domains.mostLinked.map(({ domain, pages }) => ({
    name: domain,
    count: pages,
    href: domainRoute(domain),
  }));
  const fetched = { outcome: 'FETCHED' };
  const pagesBy = (sort: string) => route('pages', { ...fetched, type: 'text/html', sort });
  const allDomains = domainRoute();
  return [
    all.state !== 'finished' && html('p', { class: 'notice warn' }, `The crawl is ${all.state}, so this is partial.`),
    facts(
      [
        ['HTML pages', link(count(all.htmlPages), pagesBy('url'))],
        ['Domains seen', link(count(all.domains.seen), allDomains)],
        ['Median response', duration(all.responseMs?.p50)],
        ['Audit issues', link(count(sum(all.issues.map((issue) => issue.count))), issuesRoute())],
      ],
      'tiles',
    ),
    card('Audit', audit(all)),
    all.htmlPages > 0 && card('Sizes', sizes(all)),
    grid(card('Outcomes', pageBars(all.outcomes, 'outcome')), card('Statuses', pageBars(all.statuses, 'status'))),
    grid(
      card('Types fetched', pageBars(all.types, 'type', fetched)),
      card('Fetched by depth', pageBars(all.depths, 'depth', fetched)),
      domains.length > 0 && card('Most-linked domains', bars(domains), note(link('All domains', allDomains))),
    ),
    html(
      'div',
      { class: 'grid long-names' },
      card('Slowest pages', bars(slowest, duration), note(link('All pages by time', pagesBy('-responseMs')))),
      card('Largest pages', bars(largest, size), note(link('All pages by size', pagesBy('-bytes')))),
    ),
    downloadButton('Download the report', '/report.html', { site: siteHere() }),
  ];
}

const SIZE_COLUMNS: readonly Column<Spread & { name: string }>[] = [
  ['For each HTML page', ({ name }) => name, 'wide'],
  ['Pages', (row) => count(row.count), 'figure'],
  ['Mean', ({ mean }) => size(mean), 'figure'],
  ['Median', ({ p50 }) => size(p50), 'figure'],
  ['9 in 10 under', ({ p90 }) => size(p90), 'figure'],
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

const AUDIT_COLUMNS: readonly Column<IssueGroup>[] = [
  ['Issue', ({ kind, title, fix }) => [link(title, issuesRoute(kind)), note(fix)], 'wide'],
  ['Severity', ({ severity }) => badge(severity)],
  ['Found', (group) => link(count(group.count), issuesRoute(group.kind)), 'figure'],
];

function audit({ issues, htmlPages }: Report): Child {
  const found = SEVERITIES.flatMap((severity) =>
    issues.filter((issue) => issue.severity === severity && issue.count > 0),
  );
  return [
    found.length > 0 && table(AUDIT_COLUMNS, found),
    note(
      htmlPages === 0
        ? 'No page was fetched, so none was audited.'
        : `${issues.length - found.length} of ${issues.length} checks found nothing.`,
    ),
  ];
}
