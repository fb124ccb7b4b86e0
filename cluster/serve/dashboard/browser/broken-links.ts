import type { Finding, List } from './answers.js';
import { type Child, fill, html } from './dom.js';
import { filters, listQuery, noMatch, reasonNote } from './lists.js';
import type { Live } from './live.js';
import { paged } from './loading.js';
import { route, routeWith } from './place.js';
import { readable } from './readable.js';
import { badge, type Column, card, empty, heading, note, pageLink, table, type View } from './widgets.js';
import { count, label, sum } from './words.js';

type Source = Finding['from'][number];
type Findings = List<Finding> & { verdicts: Record<string, number>; unchecked: { images: number; outside: number } };

const SHOWN_SOURCES = 3;
const TO_MEND = ['broken', 'missing-fragment', 'soft-404'];

const source = ({ url, text }: Source): Child => html('div', {}, pageLink(url), text && note(`as “${text}”`));

function sources({ url, from, fromCount }: Finding): Child {
  if (fromCount === 0) return note('No page links to it.');
  const all = html('a', { href: route('broken', { url }) }, `All ${count(fromCount)} pages`);
  return [from.map(source), fromCount > from.length && note(all)];
}

function link({ url, finalUrl, reason, outcome }: Finding): Child {
  return [pageLink(url), finalUrl && note('Redirects to ', pageLink(finalUrl)), reasonNote(reason ?? label(outcome))];
}

const COLUMNS: readonly Column<Finding>[] = [
  ['Link', link, 'wide', 'url'],
  ['Verdict', ({ verdict }) => badge(verdict), undefined, 'verdict'],
  ['Found on', sources, 'wide', 'fromCount'],
];

function verdictLinks({ verdicts }: Findings, chosen: string | null): Child {
  const choice = (text: string, total: number, verdict?: string) => {
    const href = routeWith({ verdict, at: undefined });
    return html('a', { href, 'aria-current': (verdict ?? null) === chosen && 'true' }, `${text} (${count(total)})`);
  };
  return html(
    'div',
    { class: 'subsets', role: 'group', 'aria-label': 'Verdicts' },
    choice('All to mend', sum(TO_MEND.map((verdict) => verdicts[verdict] ?? 0))),
    [...TO_MEND, 'unverified'].map((name) => name in verdicts && choice(label(name), verdicts[name] ?? 0, name)),
  );
}

function uncheckedNotice({ unchecked: { images, outside } }: Findings): Child {
  const kinds = [images > 0 && 'pictures', outside > 0 && 'links to other sites'].filter(Boolean);
  const action = html('a', { href: route('settings') }, 'Choose what to check');
  return (
    kinds.length > 0 && html('p', { class: 'notice warn' }, `Some ${kinds.join(' and ')} were not checked. `, action)
  );
}

const pagesWithLink: View = (query, signal) => {
  const url = query.get('url') ?? '';
  const columns: Column<Source>[] = [
    ['Page', (row) => pageLink(row.url), 'wide', 'url'],
    ['Words of the link', ({ text }) => text, 'wide', 'text'],
  ];
  const draw = (items: Source[]) => table(columns, items);
  const none = noMatch(route('broken', { url }));
  return [
    heading('Pages to mend', [
      `They link to ${readable(url)}. `,
      html('a', { href: route('broken') }, 'All broken links'),
    ]),
    card('', filters(), paged({ path: '/check/sources', query: listQuery('url'), signal, draw, none, hasCsv: true })),
  ];
};

/** A link counts as broken only once it has been followed. */
function queueNotice(live: Live, signal: AbortSignal): Child {
  const element = html(
    'p',
    { class: 'notice warn', hidden: true },
    'The crawl has not finished, so more links may be broken.',
  );
  live.watch(({ queued }) => {
    element.hidden = queued === 0;
  }, signal);
  return element;
}

export const brokenLinks =
  (live: Live): View =>
  (query, signal) => {
    if (query.has('url')) return pagesWithLink(query, signal);
    const verdict = query.get('verdict');
    const summary = html('div', { class: 'stack' });
    const list = paged<Finding, Findings>({
      path: '/check',
      query: { ...listQuery(), verdict: verdict ?? TO_MEND.join(), sources: SHOWN_SOURCES },
      signal,
      hasCsv: true,
      draw: (items) => table(COLUMNS, items),
      onList: (found) =>
        fill(
          summary,
          uncheckedNotice(found),
          verdictLinks(found, verdict),
          verdict === 'unverified' &&
            note('The crawl could not tell whether these work. They may well open in a browser.'),
        ),
      none:
        verdict || query.has('contains')
          ? noMatch(route('broken'))
          : empty('No broken links', 'None of the links that the crawl has followed is broken.'),
    });
    return [
      heading('Broken links', 'Links that lead nowhere, and the pages to mend.'),
      queueNotice(live, signal),
      card('', filters(), summary, list),
    ];
  };
