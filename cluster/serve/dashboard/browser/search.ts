import { type Child, html } from './dom.js';
import { field, filterForm, input } from './forms.js';
import { paged } from './loading.js';
import { siteHere } from './place.js';
import { readable } from './readable.js';
import { empty, heading, note, pageLink, type View } from './widgets.js';

type Hit = { url: string; title: string; snippet: string; highlights: { start: number; end: number }[] };

const SLOW_MS = 2000;

function marked({ snippet, highlights }: Hit): Child {
  const parts = highlights.map(({ start, end }, at) => [
    snippet.slice(highlights[at - 1]?.end ?? 0, start),
    html('mark', {}, snippet.slice(start, end)),
  ]);
  return [parts, snippet.slice(highlights.at(-1)?.end ?? 0)];
}

const hit = (found: Hit): Child =>
  html(
    'li',
    {},
    html('h2', {}, pageLink(found.url, found.title || undefined)),
    note(readable(found.url)),
    html('p', {}, marked(found)),
  );

/** A search takes long only while it waits for the index. The style sheet hides this once the answer is there. */
function whySlow(): Child {
  const why =
    'The pages are being prepared for searching. For a large crawl this takes minutes; later searches are quick.';
  const element = html('p', { class: 'note while-loading', role: 'status' });
  setTimeout(() => element.append(why), SLOW_MS);
  return element;
}

export const search: View = (query, signal) => {
  const q = query.get('q') ?? '';
  const site = siteHere();
  const draw = (items: Hit[]) => html('ol', { class: 'hits' }, items.map(hit));
  const none = empty('No page matches', site ? 'Try fewer words, or all sites.' : 'Try fewer words.');
  return [
    heading('Search', `Find words in the pages${site ? ` of ${site}` : ''}. The best 1,000 matches are listed.`),
    html(
      'section',
      { class: 'card search' },
      filterForm('Search', field('Words to find', input('q', 'words, "a phrase", or a prefix*', q, true))),
      q !== '' && [paged({ path: '/search', query: { q, site }, signal, draw, none, hasCsv: true }), whySlow()],
    ),
  ];
};
