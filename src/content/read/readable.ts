// Any stored body in a form that ../dom reads. A PDF becomes plain HTML, so that all that is done to pages is done to it.
import { escapeUTF8 } from 'entities/escape';
import type { Reason } from '../../reasons/reason.js';
import type { Choice } from '../dom/selector.js';
import type { Element, Source } from '../dom/tree.js';
import { pdfReader } from '../pdf/reader.js';
import { isPdf } from './types.js';

/** `fault` says why a PDF has no text. */
export type Readable = Readonly<{ body: Buffer; page: Source; choice: Choice; fault?: Reason }>;

const readPdf = pdfReader();
const isBody = (element: Element): boolean => element.tagName === 'body';

/** Gives anything but a PDF back as it is. */
export async function readable(body: Buffer, page: Source, choice: Choice = {}): Promise<Readable> {
  if (!isPdf(page)) return { body, page, choice };
  const { title, blocks, fault } = await readPdf(body);
  const markup = blocks.map(({ tag, text }) => `<${tag}>${escapeUTF8(text)}</${tag}>`).join('\n');
  return {
    body: Buffer.from(`<!doctype html><title>${escapeUTF8(title)}</title><body>${markup}`),
    page: { url: page.url, type: 'text/html', charset: 'utf-8' },
    // A PDF has no menus to leave out.
    choice: { ...choice, select: choice.select ?? isBody },
    fault: fault && [fault],
  };
}
