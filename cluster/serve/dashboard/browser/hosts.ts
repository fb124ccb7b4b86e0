// Why each host waits, and the policies that steer the crawl.
import type { Host, Policy } from './answers.js';
import { send } from './api.js';
import { html } from './dom.js';
import { field, form, input, options } from './forms.js';
import { paged } from './loading.js';
import { route } from './place.js';
import { badge, type Column, card, empty, heading, note, table, type View } from './widgets.js';
import { count, duration, moment, sum } from './words.js';

const STATES: Readonly<Record<string, string>> = {
  ready: 'It may be asked now.',
  resting: 'It rests between requests, to be polite.',
  done: 'Nothing of it is queued.',
};

const POLICIES = {
  block: 'Block: never ask it',
  read: 'Read: follow none of its links',
  crawl: 'Crawl: follow its links',
  default: 'Default: remove its policy',
};

const why = ({ reason, state, nextAt }: Host): string =>
  `${reason ?? STATES[state] ?? ''}${nextAt ? ` Next request: ${moment(nextAt)}.` : ''}`;

const COLUMNS: readonly Column<Host>[] = [
  ['Host', (row) => [html('a', { href: route('pages', { host: row.host }) }, row.host), note(why(row))], 'wide'],
  ['State', ({ state }) => badge(state)],
  ['Pages', ({ pages }) => count(pages), 'figure'],
  ['Queued', ({ queued }) => count(queued), 'figure'],
  ['Response', ({ responseMs }) => duration(responseMs), 'figure'],
  ['Faults', ({ faults }) => count(sum(Object.values(faults))), 'figure'],
];

const POLICY_COLUMNS: readonly Column<Policy>[] = [
  ['Host or pattern', ({ host }) => host, 'wide'],
  ['Policy', ({ policy }) => badge(policy)],
];

export const hosts: View = (_, signal) => {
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
    return `The policy of ${values.host} is now "${values.policy}".`;
  });
  const none = empty('No host has been asked yet', html('a', { href: route('') }, 'Start a crawl'));
  return [
    heading('Hosts', 'What each server is doing for the crawl, and why it waits.'),
    card('Policies', setPolicy, policies),
    card('Hosts asked', paged<Host>({ path: '/hosts', signal, draw: (items) => table(COLUMNS, items), none })),
  ];
};
