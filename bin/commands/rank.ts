import type { Ranked } from '../../cluster/answers/rank/ranks.js';
import type { Tables } from '../../cluster/tables/tables.js';
import { counted } from '../../src/text/display.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { tablesProgress } from '../print/progress.js';
import { type Command, textOf, usageError } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

const TERMINAL_ROWS = 20;
const COLUMNS: readonly Column<Ranked>[] = [
  { title: 'SCORE', value: (row) => row.score, format: (score) => score.toFixed(6) },
  { title: 'INLINKS', value: (row) => row.inlinks, format: String },
  { title: 'URL', value: (row) => row.url },
];

export const command: Command = {
  flags: [
    { name: 'limit', value: 'N', help: `List the best N (default: ${TERMINAL_ROWS} on a terminal, else all)` },
    ...TARGET_FLAGS,
  ],
  about: 'The scores of all pages sum to 1. A pipe gets score, inlinks and URL, parted by tabs.',
  examples: [
    ['shoal rank', 'See the pages that the links favour'],
    ['shoal rank | tail', 'Find the pages that are hardest to come upon'],
  ],
  run(call) {
    const asked = textOf(call.flags, 'limit');
    if (asked !== undefined && !/^0*[1-9]\d*$/.test(asked)) {
      throw usageError(`--limit: "${asked}" is not a count. Write a whole number from 1 up.`);
    }
    const limit = Number(asked ?? (call.out.isTerminal && !call.json ? TERMINAL_ROWS : Infinity));
    return askCrawl(call, async (client) => {
      const { withTables } = await import('../../cluster/tables/tables.js');
      const { rankingOf } = await import('../../cluster/answers/rank/ranks.js');
      async function print(tables: Tables): Promise<void> {
        const { size, unread, best } = await rankingOf(tables, limit);
        call.err.liveLine('');
        const shown = await printList(call, best, COLUMNS, (row) => row);
        if (shown === 0) return call.err.note('The crawl has no page to rank.');
        if (asked === undefined && shown < size) {
          call.err.note(`These are the best of ${counted(size, 'page')}. --limit N lists more.`);
        }
        if (unread > 0) call.err.note(`The scores are estimates, with ${counted(unread, 'URL')} not yet read.`);
      }
      await withTables(client, print, { needs: 'links', onProgress: tablesProgress(call.err) });
    });
  },
};
