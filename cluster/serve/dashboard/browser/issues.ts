// The whole lists behind the report's counts.
import { type Child, html } from './dom.js';
import { field, options } from './forms.js';
import { detailNote, filters, listQuery, noMatch } from './lists.js';
import { paged } from './loading.js';
import { route } from './place.js';
import { badge, type Column, card, empty, heading, note, pageLink, table, type View } from './widgets.js';
import { count } from './words.js';

export type Issue = Record<'url' | 'kind' | 'title' | 'severity' | 'detail' | 'fix', string>;
type Domain = Record<'urls' | 'pages' | 'links', number> & { domain: string };
type DomainLink = Record<'from' | 'to' | 'text', string>;

const SEVERITIES = { '': 'Any', error: 'Errors', warning: 'Warnings', notice: 'Notices' };

export const issuesRoute = (kind?: string): string => route('report', { list: 'issues', kind });
const back = (): Child => html('a', { href: route('report') }, 'Back to the report');

export const issues: View = (query, signal) => {
  const kind = query.get('kind') ?? undefined;
  const page: Column<Issue> = ['Page', ({ url, detail }) => [pageLink(url), detailNote(detail)], 'wide', 'url'];
  const draw = (items: Issue[]) => {
    if (kind) return [html('h2', {}, items[0]?.title), note('To mend: ', items[0]?.fix), table([page], items)];
    const what: Column<Issue> = [
      'Issue',
      (row) => html('a', { href: issuesRoute(row.kind) }, row.title),
      undefined,
      'kind',
    ];
    return table([page, what, ['Severity', ({ severity }) => badge(severity), undefined, 'severity']], items);
  };
  const severity = field('Severity', html('select', { name: 'severity' }, options(SEVERITIES, query.get('severity'))));
  const isFiltered = ['kind', 'severity', 'contains'].some((name) => query.has(name));
  const none = isFiltered
    ? noMatch(issuesRoute(query.has('contains') ? kind : undefined))
    : empty('No issues', 'The audit found nothing to mend.');
  const list = { path: '/issues', query: listQuery('kind', 'severity'), signal, draw, hasCsv: true };
  return [heading('Audit issues', back()), card('', filters(!kind && severity), paged({ ...list, none }))];
};

export const domainRoute = (domain?: string): string => route('report', { list: 'domains', domain });
const linksTo = (domain: string, amount: number): Child =>
  amount > 0 ? html('a', { href: domainRoute(domain) }, count(amount)) : '0';

const DOMAIN_COLUMNS: readonly Column<Domain>[] = [
  ['Domain', ({ domain }) => domain, 'wide', 'domain'],
  [
    'URLs seen',
    ({ domain, urls }) => html('a', { href: route('pages', { site: domain }) }, count(urls)),
    'figure',
    'urls',
  ],
  ['Pages elsewhere that link to it', ({ domain, pages }) => linksTo(domain, pages), 'figure', 'pages'],
  ['Links', ({ domain, links }) => linksTo(domain, links), 'figure', 'links'],
];

const LINK_COLUMNS: readonly Column<DomainLink>[] = [
  ['Page', ({ from }) => pageLink(from), 'wide', 'from'],
  ['Links to', ({ to }) => pageLink(to), 'wide', 'to'],
  ['Words of the link', ({ text }) => text, 'wide', 'text'],
];

function domainLinks(domain: string, signal: AbortSignal): Child {
  const draw = (items: DomainLink[]) => table(LINK_COLUMNS, items);
  const none = noMatch(domainRoute(domain));
  return [
    heading(`Links to ${domain}`, html('a', { href: domainRoute() }, 'All domains')),
    card(
      '',
      filters(),
      paged({ path: '/domains/links', query: listQuery('domain'), signal, draw, none, hasCsv: true }),
    ),
  ];
}

export const domains: View = (query, signal) => {
  const domain = query.get('domain');
  if (domain) return domainLinks(domain, signal);
  const draw = (items: Domain[]) => table(DOMAIN_COLUMNS, items);
  const none = noMatch(domainRoute());
  return [
    heading('Domains', back()),
    card('', filters(), paged({ path: '/domains', query: listQuery(), signal, draw, none, hasCsv: true })),
  ];
};
