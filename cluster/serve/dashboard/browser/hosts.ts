// Why each host waits, and the policies that steer the crawl.
import type { List, Policy } from './answers.js';
import { get, send } from './api.js';
import { fill, html } from './dom.js';
import { field, filterForm, form, input, options } from './forms.js';
import { AWAITED, type HostNow, hostAction, hostBadge, hostWhy } from './host-state.js';
import { plainly } from './lists.js';
import { paged } from './loading.js';
import { route, siteHere } from './place.js';
import { isPressed } from './remedy.js';
import { badge, type Column, card, empty, heading, note, table, type View } from './widgets.js';
import { count, duration, sum } from './words.js';

const REFRESH_MS = 2000;
// Sorting or filtering reads every host. Where that is slow, the list is asked for less often.
const REST_PER_ANSWER = 5;
// As many as `paged` shows.
const PAGE_ROWS = 50;

const FILTERS = {
  '': 'All hosts',
  [AWAITED]: 'Those the crawl waits for',
  'slowed,parked,given-up,failed': 'Failing or failed',
  blocked: 'Blocked',
  done: 'Done',
};

const POLICIES = {
  block: 'Block: never ask it',
  read: 'Read: follow none of its links',
  crawl: 'Crawl: follow its links',
  default: 'Default: remove its policy',
};

const columns = (onDone: (news: string) => void): Column<HostNow>[] => [
  [
    'Host',
    (row) => [
      html('a', { href: route('pages', { host: row.host }) }, row.host),
      note(plainly(hostWhy(row))),
      hostAction(row, onDone),
    ],
    'wide',
    'host',
  ],
  ['State', hostBadge, undefined, 'condition'],
  ['Pages', ({ pages }) => count(pages), 'figure', 'pages'],
  ['Queued', ({ queued }) => count(queued), 'figure', 'queued'],
  ['Response', ({ responseMs }) => duration(responseMs), 'figure', 'responseMs'],
  ['Faults', ({ faults }) => count(sum(Object.values(faults))), 'figure', 'faults'],
];

const POLICY_COLUMNS: readonly Column<Policy>[] = [
  ['Host or pattern', ({ host }) => host, 'wide'],
  ['Policy', ({ policy }) => badge(policy)],
];

/** A page of the list, which keeps itself current. */
function hostList(asked: URLSearchParams, signal: AbortSignal, onChange: () => void) {
  const query = {
    site: siteHere(),
    sort: asked.get('sort') ?? undefined,
    condition: asked.get('condition') ?? undefined,
  };
  const cursor = asked.get('at')?.replace(/^\d+\./, '');
  const news = html('div', { class: 'result', role: 'status' });
  const rows = html('div', { class: 'hosts' });
  const none = query.condition
    ? empty('No host is in this state', 'Choose “All hosts” to see the others.')
    : empty('No host has been asked yet', html('a', { href: route('') }, 'Start a crawl'));
  const shown = columns((text) => {
    fill(news, html('p', { class: 'notice good', tabindex: -1 }, text));
    news.querySelector('p')?.focus();
    onChange();
  });
  let isLastPage = false;
  const draw = (items: HostNow[]) => {
    isLastPage ||= items.length < PAGE_ROWS;
    if (!isPressed(rows)) fill(rows, items.length > 0 ? table(shown, items) : none);
    return rows;
  };
  const load = () => paged<HostNow>({ path: '/hosts', query, signal, draw, none, hasCsv: true });
  const list = html('div', {}, load());
  async function refresh(): Promise<void> {
    if (signal.aborted) return;
    const askedAtMs = performance.now();
    // The bar above the view says so where the server does not answer.
    const page = await get<List<HostNow>>('/hosts', { ...query, limit: PAGE_ROWS, cursor }, signal).catch(() => {});
    const hasGrown = isLastPage && page?.next;
    if (page) isLastPage = !page.next;
    if (page && rows.isConnected && !hasGrown) draw(page.items);
    else if (page?.items.length) list.replaceChildren(load());
    setTimeout(refresh, Math.max(REFRESH_MS, REST_PER_ANSWER * (performance.now() - askedAtMs)));
  }
  setTimeout(refresh, REFRESH_MS);
  return [news, list];
}

export const hosts: View = (query, signal) => {
  const listPolicies = () =>
    paged<Policy>({
      path: '/policies',
      placeName: 'policies',
      signal,
      draw: (items) => table(POLICY_COLUMNS, items),
      none: note('No host has a policy.'),
    });
  const policies = html('div', {}, listPolicies());
  const fields = [
    field('Host or pattern', input('host', 'ads.example.com', '', true)),
    field('Policy', html('select', { name: 'policy' }, options(POLICIES))),
  ];
  const setPolicy = form('Set policy', fields, async (values) => {
    await send('PUT', '/policies', values);
    policies.replaceChildren(listPolicies());
    return `The policy of ${values.host} is now “${values.policy}”.`;
  });
  const states = field('Which hosts', html('select', { name: 'condition' }, options(FILTERS, query.get('condition'))));
  return [
    heading('Hosts', 'What each server is doing for the crawl, and why it waits.'),
    card(
      'Hosts asked',
      filterForm('Show', states),
      hostList(query, signal, () => policies.replaceChildren(listPolicies())),
    ),
    card('Policies', setPolicy, policies),
  ];
};
