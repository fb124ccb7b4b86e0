import { access, constants, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, messageOf, ShoalError } from '../../src/base/errors.js';
import { parseCount } from '../../src/base/units.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { tablesProgress } from '../print/progress.js';
import { reportLines } from '../print/report.js';
import { type Command, parsedOf, textOf, usageError } from '../terminal/command.js';

// Longer lists are an export's job, which holds none of them in memory.
const MAX_LIMIT = 1000;

export const command: Command = {
  flags: [
    { name: 'html', value: 'FILE', help: 'Write one self-contained page with charts; - is standard output' },
    { name: 'limit', value: 'N', help: 'How many pages, domains and examples each list shows (default: 10)' },
    ...TARGET_FLAGS,
  ],
  about:
    'Each finding has a severity, and a line on how to mend it. `shoal export --table issues` lists all that the audit finds.',
  examples: [
    ['shoal report', 'See the figures and the site audit'],
    ['shoal report --html report.html', 'Make a page to share'],
  ],
  async run(call) {
    const { out, err, flags, json } = call;
    const file = textOf(flags, 'html');
    const limit = parsedOf(flags, 'limit', parseCount);
    if (limit !== undefined && limit > MAX_LIMIT) {
      throw usageError(`--limit is at most ${MAX_LIMIT}. For whole lists, use shoal export.`);
    }
    if (file === '-' && json) throw usageError('--html - and --json both need standard output. Give --html a file.');
    if (file !== undefined && file !== '-') await checkWritable(file);
    return askCrawl(call, async (client) => {
      const { reportOf } = await import('../../cluster/answers/report/report.js');
      const onProgress = tablesProgress(err);
      const report = await reportOf(client, { limit, onProgress }).finally(() => err.liveLine(''));
      if (json) await out.json(report);
      if (file === undefined) return json ? undefined : out.lines(reportLines(report, out));
      const html = (await import('../../cluster/answers/report/html.js')).reportHtml(report);
      if (file === '-') return out.write(html);
      await writeFile(file, html).catch((error) => {
        throw new ShoalError('OUTPUT_FAILED', 'halted', `${file} could not be written: ${messageOf(error)}.`);
      });
      err.note(`Wrote ${file}.`);
    });
  },
};

/** A report can take minutes, so a wrong path is refused first. */
async function checkWritable(file: string): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (existing?.isDirectory()) throw usageError(`--html: "${file}" is not a file. Name one, such as report.html.`);
  await access(existing ? file : dirname(file), constants.W_OK).catch((error) => {
    const cause = codeOf(error) === 'ENOENT' ? `there is no folder ${dirname(file)}` : messageOf(error);
    throw usageError(`--html: ${file} cannot be written: ${cause}. Choose another place.`);
  });
}
