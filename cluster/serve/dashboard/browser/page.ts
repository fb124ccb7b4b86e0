// All that is known of one URL.
import type { Capture, Link, WholePage } from './answers.js';
import { ApiError, get } from './api.js';
import { type Child, fill, html } from './dom.js';
import { type Issue, issuesRoute } from './issues.js';
import { detailNote, filters, listQuery, plainly } from './lists.js';
import { loaded, paged } from './loading.js';
import { here, siteHere } from './place.js';
import { readable } from './readable.js';
import { badge, bars, button, card, empty, facts, grid, heading, note, pageLink, table, type View } from './widgets.js';
import { count, duration, moment, size, toneOf } from './words.js';

type Backlink = Record<'from' | 'to' | 'kind' | 'text', string> & { redirected: boolean };

const PHASES = {
  dnsMs: 'Finding the host',
  connectMs: 'Connecting',
  tlsMs: 'TLS handshake',
  waitMs: 'First byte',
  receiveMs: 'Receiving',
};

export const page: View = (query, signal) => {
  const url = query.get('url') ?? '';
  const details = loaded(async () => {
    const found = await get<WholePage>('/page', { url }, signal).catch(unlessUnseen);
    if (!found) return card('', empty('The crawl has not seen this URL', 'No page fetched so far links to it.'));
    return [
      found.reason && html('p', { class: `notice ${toneOf(found.outcome)}` }, plainly(found.reason)),
      grid(card('Record', record(found)), card('Timings', timings(found))),
      card('Audit', findings(found, signal)),
      card('Linked from', filters(), backlinks(found, signal)),
      found.history.length > 0 && [card('Versions', versions(found, signal)), card('Links', links(found, signal))],
    ];
  });
  return [heading('Page', readable(url)), details];
};

function unlessUnseen(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

function record(found: WholePage): Child {
  const { status, bytes, fetchedAt, via, redirectTo, duplicateOf } = found;
  return facts(
    [
      ['Title', found.title],
      ['Outcome', badge(found.outcome)],
      ['Status', status !== null && String(status)],
      ['Type', found.type],
      ['Size', bytes !== null && size(bytes)],
      ['Fetched', fetchedAt && moment(fetchedAt)],
      ['Server', found.address],
      ['Attempts', found.attempts > 1 && count(found.attempts)],
      ['Links deep', count(found.depth)],
      ['Found on', via && pageLink(via)],
      ['Redirects to', redirectTo && pageLink(redirectTo)],
      ['Same as', duplicateOf && pageLink(duplicateOf)],
    ],
    'facts',
  );
}

function timings({ timings: times }: WholePage): Child {
  if (!Object.values(times).some((ms) => ms > 0)) return note('There are none: no request was timed.');
  const phases = Object.entries(PHASES).map(([phase, name]) => ({ name, count: times[phase] ?? 0 }));
  return bars(phases, duration);
}

function versions({ url, history }: WholePage, signal: AbortSignal): Child {
  const reader = html('div');
  const read = (at: string) => async () => {
    const { text } = await get<{ text: string }>('/page/text', { url, at }, signal);
    return [note(`The text on ${moment(at)}`), html('pre', { tabindex: 0 }, text || 'It has no text.')];
  };
  const list = table<Capture>(
    [
      ['Captured', ({ at, file }) => [moment(at), note(file)], 'wide'],
      ['Status', ({ status }) => badge(String(status))],
      ['Digest', ({ digest }) => html('code', { title: digest }, digest.slice(0, 13))],
      ['Text', ({ at }) => button('Read', () => fill(reader, loaded(read(at))), `Read the text of ${moment(at)}`)],
    ],
    history.toReversed(),
  );
  return [list, reader];
}

function findings({ url, outcome }: WholePage, signal: AbortSignal): Child {
  const draw = (items: Issue[]) =>
    table<Issue>(
      [
        [
          'Issue',
          ({ kind, title, detail }) => [html('a', { href: issuesRoute(kind) }, title), detailNote(detail)],
          'wide',
        ],
        ['Severity', ({ severity }) => badge(severity)],
        ['To mend', ({ fix }) => fix, 'wide'],
      ],
      items,
    );
  const none = note(outcome === 'FETCHED' ? 'The audit found nothing here.' : 'There is no fetched page to audit.');
  return paged({ path: '/issues', query: { page: url }, signal, draw, none, placeName: 'issuesAt', hasCsv: true });
}

function backlinks({ url }: WholePage, signal: AbortSignal): Child {
  const from = ({ from, to, redirected }: Backlink) => [
    pageLink(from),
    redirected && note('Through a redirect from ', pageLink(to)),
  ];
  const draw = (items: Backlink[]) =>
    table<Backlink>(
      [
        ['Page', from, 'wide', 'from'],
        ['Words of the link', ({ text }) => text, 'wide', 'text'],
        ['Kind', ({ kind }) => kind, undefined, 'kind'],
      ],
      items,
    );
  const query = { ...listQuery(), url };
  const none = note(
    here().query.has('contains')
      ? 'Nothing matches.'
      : `No fetched page${siteHere() ? ' of this site' : ''} links here.`,
  );
  return paged({ path: '/backlinks', query, signal, draw, none, hasCsv: true });
}

function links({ url }: WholePage, signal: AbortSignal): Child {
  const draw = (items: Link[]) =>
    table<Link>(
      [
        ['To', ({ to, text, invalid }) => [invalid ? to : pageLink(to), note(text)], 'wide'],
        ['Kind', ({ kind, rel }) => (rel && rel !== kind ? `${kind} (${rel})` : kind)],
      ],
      items,
    );
  return paged({
    path: '/page/links',
    placeName: 'linksAt',
    query: { url },
    signal,
    draw,
    hasCsv: true,
    none: note('This page links to nothing.'),
  });
}
