import { pageJson } from '../../cluster/client/page-row.js';
import { FILTER_FLAGS, pageFilterOf } from '../options/page-filter.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { PAGE_COLUMNS } from '../print/page.js';
import type { Command } from '../terminal/command.js';
import { printList } from '../terminal/table.js';

export const command: Command = {
  flags: [...FILTER_FLAGS, ...TARGET_FLAGS],
  about: 'A pipe gets outcome, status, bytes, URL, and title or reason, parted by tabs. All filters must hold.',
  examples: [
    ['shoal pages --status 4xx,5xx', 'List what the server refused'],
    ['shoal pages --outcome fetched | cut -f4', 'List the URLs that were fetched'],
    ["shoal pages --include '/blog/*' --json", 'Give the records of one folder to a script'],
  ],
  run(call) {
    const filter = pageFilterOf(call.flags);
    return withClient(call, async (client) => {
      const count = await printList(call, client.pages(filter), PAGE_COLUMNS, pageJson);
      if (count === 0 && call.out.isTerminal) call.err.note('No URL matches.');
    });
  },
};
