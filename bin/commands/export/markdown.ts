// Markdown, into a folder or to standard output, and what the user is told of it.
import { withChosenPages } from '../../../cluster/answers/export/chosen-pages.js';
import { Folder, type Remark } from '../../../cluster/answers/export/folder.js';
import { followSite } from '../../../cluster/answers/export/follow-site.js';
import { type MarkdownPage, markdownPages } from '../../../cluster/answers/export/markdown-pages.js';
import type { Plan } from '../../../cluster/answers/export/plan.js';
import type { Client } from '../../../cluster/client/client.js';
import { cleanLines } from '../../../src/text/display.js';
import type { Call } from '../../terminal/command.js';

const GONE = 'Its page is gone or has moved, but';
const REMARKS: Readonly<Record<Remark, (file: string) => string>> = {
  'edit-kept': (file) => `Kept ${file}, which was edited. Delete it to have it written again.`,
  'edit-replaced': (file) => `Replaced ${file}, which was edited, since its page has changed.`,
  'gone-but-edited': (file) => `Kept ${file}. ${GONE} it was edited. Delete it yourself.`,
  'gone-but-unsigned': (file) => `Kept ${file}. ${GONE} it has no checksum to show edits. Delete it yourself.`,
  'gone-but-linked': (file) => `Kept ${file}. ${GONE} a symbolic link leads to it. Delete it yourself.`,
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export async function exportMarkdown(call: Call, client: Client, plan: Plan): Promise<void> {
  let empty = 0;
  await withChosenPages(client, plan, (chosen) => {
    call.err.liveLine('');
    const pages = markdownPages(client, chosen, plan, (why) => (why ? call.err.note(`Left out ${why}`) : empty++));
    return plan.path === undefined
      ? call.out.writeAll(printed(call, pages))
      : fill(call, client, plan.path, pages, plan);
  });
  if (empty > 0) call.err.note(`Left out ${counted(empty, 'page')}, of which --select and --remove leave nothing.`);
}

async function* printed({ out }: Call, pages: AsyncIterable<MarkdownPage>): AsyncIterable<string> {
  for await (const { markdown } of pages) yield `${out.isTerminal ? cleanLines(markdown) : markdown}\n`;
}

async function fill(call: Call, client: Client, path: string, pages: AsyncIterable<MarkdownPage>, plan: Plan) {
  const folder = new Folder(path, (remark, file) => call.err.note(REMARKS[remark](file)));
  const { written, kept, removed } = await followSite(client, folder, pages, plan);
  call.err.note(`Wrote ${counted(written, 'page')} under ${path}, kept ${kept} and removed ${removed}.`);
  if (call.json) await call.out.json({ out: path, written, kept, removed });
}
