import type { Page } from './answers.js';
import { type Child, html } from './dom.js';
import { field, form, input, options } from './forms.js';
import { filters, listQuery, noMatch, reasonNote } from './lists.js';
import { paged } from './loading.js';
import { route, routeWith } from './place.js';
import { badge, type Column, card, empty, heading, note, pageLink, table, type View } from './widgets.js';
import { count, duration, ERRORS, label, OUTCOMES, size } from './words.js';

const COLUMNS: readonly Column<Page>[] = [
  ['URL', ({ url, title, reason }) => [pageLink(url), reason ? reasonNote(reason) : note(title)], 'wide', 'url'],
  ['Outcome', ({ outcome }) => badge(outcome), undefined, 'outcome'],
  ['Status', ({ status }) => count(status), 'figure', 'status'],
  ['Size', ({ bytes }) => size(bytes), 'figure', 'bytes'],
  ['Time', ({ responseMs }) => duration(responseMs), 'figure', 'responseMs'],
];

const FILTERS = ['outcome', 'status', 'host', 'include', 'type', 'depth'];

const SHORTCUTS = { '': 'All URLs', FETCHED: 'Fetched', [ERRORS.outcome]: 'Failed', QUEUED: 'Queued' };

/** A site's own pages are easily lost among the outside URLs that they link to. */
function shortcuts(chosen: string): Child {
  const link = ([outcome, text]: [string, string]) =>
    html('a', { href: routeWith({ outcome, at: undefined }), 'aria-current': outcome === chosen && 'true' }, text);
  return html(
    'div',
    { class: 'subsets', role: 'group', 'aria-label': 'Common choices' },
    Object.entries(SHORTCUTS).map(link),
  );
}

export const pages: View = (query, signal) => {
  const groups = Object.entries(OUTCOMES).map(([group, codes]) => {
    const choices = Object.fromEntries(codes.map((code) => [code, label(code)]));
    return html('optgroup', { label: group }, options(choices, query.get('outcome')));
  });
  const lookUp = form('Look up', field('What became of this URL?', input('url', 'https://…', '', true)), async (to) => {
    location.hash = route('page', to);
    return undefined;
  });
  const fields = filters(
    field(
      'Outcome',
      html(
        'select',
        { name: 'outcome' },
        options({ '': 'Any', [ERRORS.outcome]: 'Any error' }, query.get('outcome')),
        groups,
      ),
    ),
    field('Status', input('status', '404', query.get('status'))),
    field('Host', input('host', 'example.com', query.get('host'))),
    field('Path matches', input('include', '/docs/*', query.get('include'))),
    query.has('type') && field('Type', input('type', 'text/html', query.get('type'))),
    query.has('depth') && field('Links deep', input('depth', '1', query.get('depth'))),
  );
  const isFiltered = [...FILTERS, 'contains'].some((name) => query.has(name));
  const none = isFiltered
    ? noMatch(route('pages'))
    : empty('No URLs yet', html('a', { href: route('') }, 'Start a crawl'));
  // With an order the server looks in its tables, where a rare row is found at once.
  const asked = { ...listQuery(...FILTERS), sort: query.get('sort') ?? (isFiltered ? 'url' : undefined) };
  const draw = (items: Page[]) => table(COLUMNS, items);
  return [
    heading('Pages', 'Every URL that the crawl has seen. One that was skipped or failed says why.'),
    card('', lookUp),
    card(
      '',
      fields,
      shortcuts(query.get('outcome') ?? ''),
      paged({ path: '/pages', query: asked, signal, draw, none, hasCsv: true }),
    ),
  ];
};
