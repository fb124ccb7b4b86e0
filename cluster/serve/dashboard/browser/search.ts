import type { Hit } from './answers.js';
import { type Child, html } from './dom.js';
import { field, filterForm, input } from './forms.js';
import { paged } from './loading.js';
import { card, empty, heading, note, pageLink, type View } from './widgets.js';

export const search: View = (query, signal) => {
  const q = query.get('q') ?? '';
  const words = new Set(q.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const marked = (text: string): Child =>
    text.split(/([\p{L}\p{N}]+)/u).map((part) => (words.has(part.toLowerCase()) ? html('mark', {}, part) : part));
  const hit = ({ url, title, snippet }: Hit) =>
    html('li', {}, html('h2', {}, pageLink(url, title || url)), note(url), html('p', {}, marked(snippet)));
  const draw = (items: Hit[]) => html('ol', { class: 'hits' }, items.map(hit));
  const none = empty('No page matches', 'Try fewer words. Pages fetched in the last moments may not be indexed yet.');
  return [
    heading('Search', 'Find words in the pages that were fetched.'),
    card(
      '',
      filterForm('search', 'Search', field('Words to find', input('q', 'words, or "a phrase"', q, true))),
      q !== '' && paged({ path: '/search', query: { q }, signal, draw, none }),
    ),
  ];
};
