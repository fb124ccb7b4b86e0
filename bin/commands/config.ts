import type { Described } from '../../src/settings/describe.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import type { Command } from '../terminal/command.js';
import { type Column, tableLines } from '../terminal/table.js';

const COLUMNS: readonly Column<Described>[] = [
  { title: 'SETTING', value: ({ name }) => name, colour: ({ given }) => (given ? 'bold' : undefined) },
  {
    title: 'SOURCE',
    value: ({ given }) => (given ? 'given' : 'default'),
    colour: ({ given }) => (given ? 'green' : 'dim'),
  },
  { title: 'VALUE', value: ({ value }) => [value].flat().join(', ') || 'none' },
];

export const command: Command = {
  flags: TARGET_FLAGS,
  about:
    'Secrets and the content of files are never shown. The default delay does not apply on loopback. To change a setting, give its flag to crawl or add.',
  examples: [
    ['shoal config', 'See what was given, and the defaults for the rest'],
    ['shoal config --json | jq .delay', 'Read one setting'],
  ],
  run: (call) =>
    withClient(call, async (client) => {
      const { out } = call;
      const described = await client.settings();
      if (call.json) await out.json(Object.fromEntries(described.map(({ name, value }) => [name, value])));
      else {
        // A value is shown nowhere else, so it is never cut to fit.
        const style = { isTerminal: out.isTerminal, width: Number.POSITIVE_INFINITY, paint: out.paint.bind(out) };
        await out.lines(tableLines(COLUMNS, described, style));
      }
    }),
};
