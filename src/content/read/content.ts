// The title, text and Markdown of any stored body: HTML, plain text or PDF.
import type { Reason } from '../../reasons/reason.js';
import { readText, titleOf } from '../dom/facts.js';
import type { MarkdownOptions } from '../dom/markdown.js';
import { pageMarkdown, pageText } from '../dom/page-text.js';
import type { Choice } from '../dom/selector.js';
import { isHtml, parsePage, type Source } from '../dom/tree.js';
import { readable } from './readable.js';

/** Each part is worked out when it is first asked for. `undefined` is where the choice leaves nothing of the page. */
export type BodyContent = Readonly<{
  title: string;
  text: string | undefined;
  /** With front matter. */
  markdown(fetchedAtMs: number, options?: MarkdownOptions): string | undefined;
  /** Why a PDF has no text. */
  fault?: Reason;
}>;

export async function readContent(stored: Buffer, source: Source, chosen: Choice = {}): Promise<BodyContent> {
  const { body, page, choice, fault } = await readable(stored, source, chosen);
  const isChosen = choice.select !== undefined || choice.remove !== undefined;
  let main: ReturnType<typeof readText> | undefined;
  let title: string | undefined;
  let text: string | undefined;
  return {
    get title() {
      if (isChosen) title ??= isHtml(page) ? titleOf(parsePage(body, page)) : '';
      else main ??= readText(body, page);
      return title ?? main?.title ?? '';
    },
    get text() {
      if (isChosen) text ??= pageText(body, page, choice);
      else main ??= readText(body, page);
      return text ?? main?.text;
    },
    markdown: (fetchedAtMs, options) => pageMarkdown(body, page, fetchedAtMs, choice, options),
    fault,
  };
}
