import { type Child, html } from './dom.js';
import { field, filterForm, input } from './forms.js';
import { paged } from './loading.js';
import { siteHere } from './place.js';
import { card, empty, heading, note, pageLink, type View } from './widgets.js';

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
    html('h2', {}, pageLink(found.url, found.title || found.url)),
    note(found.url),
    html('p', {}, marked(found)),
  );

/** A search takes long only while it waits for the index. */
function explainingTheWait(list: HTMLElement): HTMLElement {
  const why =
    'The pages are being prepared for searching. For a large crawl this takes minutes; later searches are quick.';
  setTimeout(() => list.querySelector('.loading')?.replaceChildren(why), SLOW_MS);
  return list;
}

export const search: View = (query, signal) => {
  const q = query.get('q') ?? '';
  const draw = (items: Hit[]) => html('ol', { class: 'hits' }, items.map(hit));
  const none = empty('No page matches', 'Try fewer words. Pages fetched in the last moments may not be indexed yet.');
  return [
    heading('Search', 'Find words in the pages that were fetched.'),
    card(
      '',
      filterForm('search', 'Search', field('Words to find', input('q', 'words, or "a phrase"', q, true))),
      q !== '' &&
        explainingTheWait(paged({ path: '/search', query: { q, site: siteHere() }, signal, draw, none, hasCsv: true })),
    ),
  ];
};
