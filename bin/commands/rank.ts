import { counted } from '../../src/text/display.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { type Command, textOf, usageError } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

type Row = Readonly<{ url: string; score: number; inlinks: number }>;

const TERMINAL_ROWS = 20;
const COLUMNS: readonly Column<Row>[] = [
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
    return withClient(call, async (client) => {
      const ranks = await (await import('../../cluster/answers/rank/ranks.js')).rankPages(client);
      function* rows(): Iterable<Row> {
        let count = 0;
        for (const { url, key, score } of ranks) {
          if (count++ === limit) return;
          yield { url, score, inlinks: ranks.inlinksOf(key) };
        }
      }
      const shown = await printList(call, rows(), COLUMNS, (row) => row);
      if (shown === 0) return call.err.note('The crawl has no page to rank.');
      if (asked === undefined && shown < ranks.size) {
        call.err.note(`These are the best of ${counted(ranks.size, 'page')}. --limit N lists more.`);
      }
      if (ranks.unread > 0)
        call.err.note(`The scores are estimates, with ${counted(ranks.unread, 'URL')} not yet read.`);
    });
  },
};
