import type { Group } from '../../cluster/answers/duplicates/groups.js';
import { clean, counted, formatCount } from '../../src/text/display.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { readingProgress } from '../print/progress.js';
import { type Command, parsedOf } from '../terminal/command.js';
import type { Style } from '../terminal/style.js';

export const command: Command = {
  flags: [
    { name: 'threshold', value: 'SHARE', help: 'The least Jaccard similarity, from 0.7 to 1 (default: 0.9)' },
    ...TARGET_FLAGS,
  ],
  about:
    'The largest group comes first. Each page has its similarity to the nearest other one. ' +
    "A pipe gets the group's number, similarity, URL and nearest URL, parted by tabs.",
  examples: [
    ['shoal duplicates', 'Find pages that say nearly the same'],
    ['shoal duplicates --threshold 1', 'Only those with the same words'],
  ],
  run(call) {
    const { out, err } = call;
    const threshold = parsedOf(call.flags, 'threshold', (text) =>
      text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text.replace(',', '.')),
    );
    return askCrawl(call, async (client) => {
      const { duplicatesOf } = await import('../../cluster/answers/duplicates/duplicates.js');
      let count = 0;
      for await (const group of duplicatesOf(client, { threshold, onProgress: readingProgress(err, 'Comparing') })) {
        err.liveLine('');
        count++;
        await (call.json ? out.json(group) : out.lines(linesOf(group, count, out)));
        const { size, pages } = group;
        if (size > pages.length) err.note(`Group ${count} has ${formatCount(size - pages.length)} more pages.`);
      }
      if (count === 0) err.note('No two pages are that similar.');
    });
  },
};

function linesOf({ size, pages }: Group, number: number, style: Style): string[] {
  const rows = pages.map(({ similarity, url, nearest }) => [similarity.toFixed(3), clean(url), clean(nearest)]);
  if (!style.isTerminal) return rows.map((row) => [number, ...row].join('\t'));
  return [style.paint('bold', counted(size, 'page')), ...rows.map(([share, url]) => `  ${share}  ${url}`), ''];
}
