import { DEFAULT_LIMIT, MAX_LIMIT, type SearchResult, search } from '../../cluster/answers/search/search.js';
import { parseCount } from '../../src/base/units.js';
import { clean } from '../../src/text/display.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { tablesProgress } from '../print/progress.js';
import { type Command, parsedOf } from '../terminal/command.js';
import type { Style } from '../terminal/style.js';

export const command: Command = {
  args: ['QUERY', '[QUERY…]'],
  flags: [
    { name: 'limit', value: 'N', help: `How many results, up to ${MAX_LIMIT} (default: ${DEFAULT_LIMIT})` },
    { name: 'stale', help: 'Answer from the index as it is, without catching up with the crawl' },
    ...TARGET_FLAGS,
  ],
  about:
    'Searches titles, main text and the text of links to a page. A query may have AND, OR, NOT, "phrases", ' +
    '(brackets), prefix* and site:HOST. The first search builds the index. ' +
    'A pipe gets score, URL, title and snippet, parted by tabs.',
  examples: [
    ['shoal search vacuum full', 'Find the pages with both words'],
    [`shoal search '"foreign key" (cascade OR restrict) NOT site:sqlite.org'`, 'Narrow it down'],
  ],
  run(call) {
    const { args, flags, out, err } = call;
    const limit = parsedOf(flags, 'limit', parseCount);
    return askCrawl(call, async (client) => {
      const catchUp = flags.stale ? 'never' : 'wait';
      const onProgress = tablesProgress(err);
      const results = await search(client, args.join(' '), { limit, catchUp, onProgress });
      err.liveLine('');
      if (results.length === 0) err.note('No page matches.');
      for (const result of results) await (call.json ? out.json(result) : out.lines(linesOf(result, out)));
    });
  },
};

function linesOf({ url, title, snippet, highlights, score }: SearchResult, style: Style): string[] {
  if (!style.isTerminal) return [[score.toFixed(4), url, title, snippet].map(clean).join('\t')];
  let marked = '';
  let from = 0;
  for (const { start, end } of highlights) {
    marked += clean(snippet.slice(from, start)) + style.paint('yellow', clean(snippet.slice(start, end)));
    from = end;
  }
  marked += clean(snippet.slice(from));
  return [style.paint('bold', clean(title) || '(no title)'), style.paint('cyan', clean(url)), marked, ''];
}
