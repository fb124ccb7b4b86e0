import { PassThrough, type Writable } from 'node:stream';
import { writeWhole } from '../../../cluster/answers/export/destination.js';
import { FORMATS, TABLES } from '../../../cluster/answers/export/plan.js';
import { CHOICE_FLAGS, LINKS_FLAG } from '../../options/format-flags.js';
import { FILTER_FLAGS } from '../../options/page-filter.js';
import { PICK_FLAGS } from '../../options/pick-flags.js';
import { askCrawl, TARGET_FLAGS } from '../../options/target.js';
import type { Call, Command } from '../../terminal/command.js';
import { planOf } from './plan.js';

export const command: Command = {
  flags: [
    { name: 'format', value: 'NAME', help: `${FORMATS.join(', ')} (default: by the ending of --out)` },
    {
      name: 'out',
      value: 'PATH',
      help: 'A file, or a folder for markdown, mirror and tables (default: -, standard output)',
    },
    { name: 'table', value: 'NAME', help: `${TABLES.join(', ')} (default: pages)` },
    ...PICK_FLAGS,
    { name: 'text', help: "Add a column with each page's main text (default: on, but for csv)" },
    { name: 'prune', help: 'Remove the Markdown files that an earlier export wrote for pages now gone or moved' },
    { name: 'since', value: 'TIME', help: 'Only pages added or changed since a date or a duration ago' },
    { name: 'canonical-only', help: 'Leave out pages that name another fetched page as their canonical' },
    LINKS_FLAG,
    ...CHOICE_FLAGS,
    ...FILTER_FLAGS,
    ...TARGET_FLAGS,
  ],
  about: 'Reads the stored copies, and fetches nothing. Without --format or --out it prints JSON Lines.',
  examples: [
    ['shoal export --out audit.csv --outcome fetched', 'Audit the site in a spreadsheet'],
    ['shoal export --format markdown --out notes', 'Save each page as a Markdown file'],
    ['shoal export --format markdown --out notes --prune', 'Bring that folder in step after a recrawl'],
    ['shoal export --format mirror --out site', 'Save a copy that a browser opens from disk'],
    ['shoal export --table sections --no-links --since 1d', "Give the day's new text by heading, to embed"],
    ["shoal export --out shop.parquet --field price='.price'", 'Pick a value out of every page'],
    ['shoal export --each .product --field name=h2 --field link=a@href', 'Give a row for each item of a listing'],
    ['shoal export --format tables --out s3://lake/crawl', 'Publish a Parquet data set, for Spark'],
  ],
  async run(call) {
    const plan = await planOf(call);
    return askCrawl(call, async (client) => {
      if (plan.format === 'markdown') return (await import('./markdown.js')).exportMarkdown(call, client, plan);
      if (plan.format === 'mirror') return (await import('./mirror.js')).exportMirror(call, client, plan);
      if (plan.format === 'tables') return (await import('./data-set.js')).exportDataSet(call, client, plan);
      const { writeExport } = await import('../../../cluster/answers/export/write.js');
      const write = (out: Writable): Promise<void> =>
        writeExport(client, plan, out, (message) => call.err.note(message));
      if (plan.path === undefined) return print(call, write);
      await writeWhole(plan.path, write);
      call.err.note(`Wrote ${plan.path}.`);
    });
  },
};

/** A reader that leaves early, as `head` does, ends the export without an error. */
async function print({ out, err }: Call, write: (out: Writable) => Promise<void>): Promise<void> {
  const pipe = new PassThrough();
  const writing = write(pipe).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  pipe.once('readable', () => err.liveLine(''));
  await out.writeAll(pipe);
  await writing;
}
