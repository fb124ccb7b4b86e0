// The whole lists behind the report's counts.
import { type Child, html } from './dom.js';
import { field, options } from './forms.js';
import { filters, listQuery, noMatch, reasonNote } from './lists.js';
import { paged } from './loading.js';
import { route } from './place.js';
import { badge, type Column, card, heading, note, pageLink, table, type View } from './widgets.js';
import { count } from './words.js';

export type Issue = Record<'url' | 'kind' | 'title' | 'severity' | 'detail' | 'fix', string>;
type Domain = Record<'urls' | 'pages' | 'links', number> & { domain: string };

const SEVERITIES = { '': 'Any', error: 'Errors', warning: 'Warnings', notice: 'Notices' };

export const issuesRoute = (kind?: string): string => route('report', { list: 'issues', kind });
const back = (): Child => html('a', { href: route('report') }, 'Back to the report');

export const issues: View = (query, signal) => {
  const kind = query.get('kind') ?? undefined;
  const page: Column<Issue> = ['Page', ({ url, detail }) => [pageLink(url), reasonNote(detail)], 'wide', 'url'];
  const draw = (items: Issue[]) => {
    if (kind) return [html('h2', {}, items[0]?.title), note('To mend: ', items[0]?.fix), table([page], items)];
    const what: Column<Issue> = ['Issue', (row) => html('a', { href: issuesRoute(row.kind) }, row.title), undefined, 'kind'];
    return table([page, what, ['Severity', ({ severity }) => badge(severity), undefined, 'severity']], items);
  };
  const severity = field('Severity', html('select', { name: 'severity' }, options(SEVERITIES, query.get('severity'))));
  const list = { path: '/issues', query: listQuery('kind', 'severity'), signal, draw, hasCsv: true };
  return [
    heading('Audit issues', back()),
    card('', filters(!kind && severity), paged({ ...list, none: noMatch(issuesRoute()) })),
  ];
};

const DOMAIN_COLUMNS: readonly Column<Domain>[] = [
  ['Domain', ({ domain }) => domain, 'wide', 'domain'],
  ['URLs seen', ({ domain, urls }) => html('a', { href: route('pages', { site: domain }) }, count(urls)), 'figure', 'urls'],
  ['Pages elsewhere that link to it', ({ pages }) => count(pages), 'figure', 'pages'],
  ['Links', ({ links }) => count(links), 'figure', 'links'],
];

export const domains: View = (_, signal) => {
  const draw = (items: Domain[]) => table(DOMAIN_COLUMNS, items);
  const none = noMatch(route('report', { list: 'domains' }));
  return [
    heading('Domains', back()),
    card('', filters(), paged({ path: '/domains', query: listQuery(), signal, draw, none, hasCsv: true })),
  ];
};
