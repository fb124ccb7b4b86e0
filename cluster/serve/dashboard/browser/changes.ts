import type { Change } from './answers.js';
import { type Child, html } from './dom.js';
import { field, filterForm, options } from './forms.js';
import { paged } from './loading.js';
import { badge, type Column, card, empty, heading, pageLink, table, type View } from './widgets.js';
import { moment } from './words.js';

const PERIODS = {
  '': 'The latest recrawl',
  '1h': 'An hour ago',
  '1d': 'A day ago',
  '7d': 'A week ago',
  '30d': 'A month ago',
};

function difference(diff: string): Child {
  const line = (text: string) => html(text[0] === '+' ? 'ins' : text[0] === '-' ? 'del' : 'span', {}, `${text}\n`);
  return html(
    'details',
    {},
    html('summary', {}, 'What changed'),
    html('pre', { tabindex: 0 }, diff.trimEnd().split('\n').map(line)),
  );
}

const COLUMNS: readonly Column<Change>[] = [
  [
    'Page',
    ({ url, to, diff }) => [pageLink(url), to && html('div', {}, 'Now at ', pageLink(to)), diff && difference(diff)],
    'wide',
  ],
  ['Change', ({ change }) => badge(change)],
  ['When', ({ at }) => moment(at), 'figure'],
];

export const changes: View = (query, signal) => {
  const since = query.get('since') ?? '';
  const none = empty(
    'No changes',
    'They show once pages are fetched again: run ',
    html('code', {}, 'shoal recrawl'),
    '.',
  );
  const draw = (items: Change[]) => table(COLUMNS, items);
  return [
    heading('Changes', 'Pages that were added, changed, moved or removed.'),
    card(
      '',
      filterForm('changes', 'Show', field('Since', html('select', { name: 'since' }, options(PERIODS, since)))),
      paged({ path: '/changes', query: { since, diff: true }, signal, draw, none }),
    ),
  ];
};
