import type { Page } from './answers.js';
import { html } from './dom.js';
import { field, filterForm, form, input, options } from './forms.js';
import { paged } from './loading.js';
import { route } from './place.js';
import { badge, type Column, card, empty, heading, note, pageLink, table, type View } from './widgets.js';
import { count, duration, label, OUTCOMES, size } from './words.js';

const COLUMNS: readonly Column<Page>[] = [
  ['URL', ({ url, title, reason }) => [pageLink(url), note(reason ?? title)], 'wide'],
  ['Outcome', ({ outcome }) => badge(outcome)],
  ['Status', ({ status }) => count(status), 'figure'],
  ['Size', ({ bytes }) => size(bytes), 'figure'],
  ['Time', ({ responseMs }) => duration(responseMs), 'figure'],
];

export const pages: View = (query, signal) => {
  const groups = Object.entries(OUTCOMES).map(([group, codes]) => {
    const choices = Object.fromEntries(codes.map((code) => [code, label(code)]));
    return html('optgroup', { label: group }, options(choices, query.get('outcome')));
  });
  const lookUp = form('Look up', field('What became of this URL?', input('url', 'https://…', '', true)), async (to) => {
    location.hash = route('page', to);
    return undefined;
  });
  const filters = filterForm(
    'pages',
    'Filter',
    field('Outcome', html('select', { name: 'outcome' }, options({ '': 'Any' }), groups)),
    field('Status', input('status', '404', query.get('status'))),
    field('Host', input('host', 'example.com', query.get('host'))),
    field('Path matches', input('include', '/docs/*', query.get('include'))),
  );
  const none =
    query.size > 0
      ? empty('No URL matches', html('a', { href: route('pages') }, 'Clear the filters'))
      : empty('No URLs yet', html('a', { href: route('') }, 'Start a crawl'));
  const draw = (items: Page[]) => table(COLUMNS, items);
  return [
    heading('Pages', 'Every URL that the crawl has seen. One that was skipped or failed says why.'),
    card('', lookUp),
    card(
      '',
      filters,
      paged({ path: '/pages', query: { ...Object.fromEntries(query), at: undefined }, signal, draw, none }),
    ),
  ];
};
