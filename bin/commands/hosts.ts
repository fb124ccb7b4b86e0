import { faultsOf, hostJson, hostShower, waitedMsOf } from '../../cluster/client/hosts.js';
import type { Host } from '../../proto/generated/shoal/v1/reader.js';
import { formatDuration } from '../../src/base/units.js';
import { formatCount } from '../../src/text/display.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import type { Command } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

function why(host: Host): string | undefined {
  const seconds = Math.floor((waitedMsOf(host) ?? 0) / 1000);
  return seconds > 0 ? `${host.reason} It has waited ${formatDuration(seconds * 1000)}.` : host.reason;
}

const COLUMNS: readonly Column<Host>[] = [
  { title: 'HOST', value: ({ host }) => host },
  { title: 'STATE', value: ({ state }) => state },
  { title: 'PAGES', value: ({ pages }) => pages, format: formatCount },
  { title: 'QUEUED', value: ({ queued }) => queued, format: formatCount },
  { title: 'RESPONSE', value: ({ responseMs }) => responseMs, format: formatDuration },
  { title: 'TIMEOUT', value: ({ timeoutMs }) => timeoutMs, format: formatDuration },
  { title: 'FAULTS', value: faultsOf, format: formatCount },
  { title: 'WHY', value: why },
];

export const command: Command = {
  flags: TARGET_FLAGS,
  about:
    'A pipe gets host, state, pages, queued, response and timeout in milliseconds, faults and why, parted by tabs.',
  examples: [
    ['shoal hosts', 'See what was learned of each host'],
    ['shoal hosts | grep -w parked', 'List the hosts that keep failing'],
  ],
  run: (call) =>
    withClient(call, async (client) => {
      const show = await hostShower(client);
      async function* hosts(): AsyncIterable<Host> {
        for await (const host of client.hosts()) yield show(host);
      }
      const count = await printList(call, hosts(), COLUMNS, hostJson);
      if (count === 0 && call.out.isTerminal) call.err.note('No host has been asked yet.');
    }),
};
