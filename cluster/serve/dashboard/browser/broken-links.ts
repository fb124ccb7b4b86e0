import type { Finding } from './answers.js';
import { type Child, html } from './dom.js';
import { paged } from './loading.js';
import { badge, type Column, card, empty, heading, note, pageLink, table, type View } from './widgets.js';
import { count, label } from './words.js';

const SHOWN_SOURCES = 3;

function sources({ from, fromCount }: Finding): Child {
  const shown = from.slice(0, SHOWN_SOURCES);
  return [
    shown.map(({ url, text }) => html('div', {}, pageLink(url), text && note(`as “${text}”`))),
    fromCount > shown.length && note(`and ${count(fromCount - shown.length)} more`),
  ];
}

const COLUMNS: readonly Column<Finding>[] = [
  ['Link', ({ url, reason, outcome }) => [pageLink(url), note(reason ?? label(outcome))], 'wide'],
  ['Verdict', ({ verdict }) => badge(verdict)],
  ['Found on', sources, 'wide'],
];

export const brokenLinks: View = (_, signal) => {
  const none = empty('No broken links', 'None of the links that the crawl has followed is broken.');
  return [
    heading('Broken links', 'Links that lead nowhere, and the pages to mend. Only what the crawl asked for is judged.'),
    card('', paged<Finding>({ path: '/check', signal, draw: (items) => table(COLUMNS, items), none })),
  ];
};
