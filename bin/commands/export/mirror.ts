// A mirror, and what the user is told of it.
import type { Plan } from '../../../cluster/answers/export/plan.js';
import { type Remark, writeMirror } from '../../../cluster/answers/mirror/mirror.js';
import type { Client } from '../../../cluster/client/client.js';
import { counted } from '../../../src/text/display.js';
import type { Call } from '../../terminal/command.js';

const REMARKS: Readonly<Record<Remark, (file: string, cause?: string) => string>> = {
  kept: (file) => `Kept ${file}, which was edited or is your own. Delete it to have it written.`,
  blocked: (file) =>
    `Left out ${file}. A symbolic link, a file or a folder is in its way. Move that, and export again.`,
  unreadable: (file, cause) => `Left out ${file}. ${cause}`,
  'too-large': (file) => `${file} is too large to rewrite, so its links are as the site wrote them.`,
};

export async function exportMirror(call: Call, client: Client, plan: Plan): Promise<void> {
  const out = plan.path as string;
  const mirrored = await writeMirror(client, plan, out, (remark, file, cause) =>
    call.err.note(REMARKS[remark](file, cause)),
  );
  const { written, open, absentPictures } = mirrored;
  const start = open
    ? `Open ${open} in a browser.`
    : 'It has no page to open: the crawl fetched none, or the filters chose none.';
  call.err.note(`Wrote ${counted(written, 'file')} under ${out}. ${start}`);
  if (absentPictures > 0) {
    const hasAll = (await client.settings()).some(({ name, value }) => name === 'assets' && value === 'all');
    const remedy = hasAll
      ? 'Those were filtered out or could not be fetched; "shoal pages" says why.'
      : 'To fetch them, run the crawl again with --preset archive, and then this export.';
    call.err.note(
      `${counted(absentPictures, 'link to a picture leads', 'links to pictures lead')} to the web. ${remedy}`,
    );
  }
  if (call.json) await call.out.json({ out, ...mirrored, open: open ?? null });
}
