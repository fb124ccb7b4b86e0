// A PDF's title and blocks, or why it has none. It blocks for as long as the file makes it, so it runs on a thread.
import { type Block, blocksOf } from './blocks.js';
import { type Line, linesOf, SCRATCH_BYTES } from './lines.js';
import { OverLimit, type Pdfium } from './pdfium.js';

export type Fault = 'pdf-scanned' | 'pdf-locked' | 'pdf-damaged' | 'pdf-cut' | 'pdf-costly';
export type Extracted = Readonly<{ title: string; blocks: readonly Block[]; fault?: Fault }>;

// Some 3,000 full pages. Many pages can share one stream, so a small file can hold any amount.
const MAX_CHARACTERS = 10_000_000;
const MAX_TITLE_LENGTH = 500;
// FPDF_ERR_PASSWORD and FPDF_ERR_SECURITY.
const LOCKED = [4, 5];
// What programs put in where the author gave no title.
const NO_TITLE = /^(?:untitled(?: document)?|unknown)?$|^microsoft \w+ - |\.(?:docx?|dvi|tex|pdf|odt|indd|rtf)$/i;

export function extract(pdf: Pdfium, body: Uint8Array): Extracted {
  const { malloc, free } = pdf.pdfium.wasmExports;
  const isCut = !Buffer.from(body.subarray(-2048)).includes('%%EOF');
  const scratch = malloc(SCRATCH_BYTES + body.length);
  pdf.heap().set(body, scratch + SCRATCH_BYTES);
  const file = pdf.FPDF_LoadMemDocument(scratch + SCRATCH_BYTES, body.length, '');
  if (file === 0) {
    const fault = LOCKED.includes(pdf.FPDF_GetLastError()) ? 'pdf-locked' : isCut ? 'pdf-cut' : 'pdf-damaged';
    free(scratch);
    return { title: '', blocks: [], fault };
  }
  const stated = statedTitle(pdf, file);
  const pages = pagesOf(pdf, file, scratch);
  pdf.FPDF_CloseDocument(file);
  free(scratch);

  // Some whole files lack the end mark, and then all their pages are there.
  if (isCut && pages.some((lines) => !lines?.length)) return { title: stated, blocks: [], fault: 'pdf-cut' };
  const blocks = blocksOf(pages.flatMap((lines) => lines ?? []));
  if (blocks.length > 0) return { title: stated || openingHeading(blocks), blocks };
  return { title: stated, blocks, fault: pages.length > 0 && pages.every(Boolean) ? 'pdf-scanned' : 'pdf-damaged' };
}

/** `undefined` for a page that cannot be opened. */
function pagesOf(pdf: Pdfium, file: number, scratch: number): (Line[] | undefined)[] {
  let characters = 0;
  return Array.from({ length: pdf.FPDF_GetPageCount(file) }, (_, index) => {
    const page = pdf.FPDF_LoadPage(file, index);
    if (page === 0) return undefined;
    const textPage = pdf.FPDFText_LoadPage(page);
    characters += pdf.FPDFText_CountChars(textPage);
    if (characters > MAX_CHARACTERS) throw new OverLimit();
    const lines = linesOf(pdf, textPage, scratch);
    pdf.FPDFText_ClosePage(textPage);
    pdf.FPDF_ClosePage(page);
    return lines;
  });
}

function statedTitle(pdf: Pdfium, file: number): string {
  const { malloc, free } = pdf.pdfium.wasmExports;
  const bytes = pdf.FPDF_GetMetaText(file, 'Title', 0, 0);
  const at = malloc(bytes);
  pdf.FPDF_GetMetaText(file, 'Title', at, bytes);
  const written = pdf.heap().toString('utf16le', at, at + Math.min(bytes, 2 * MAX_TITLE_LENGTH));
  free(at);
  const title = written.replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ').trim();
  return NO_TITLE.test(title) ? '' : title;
}

/** The largest heading among the first few blocks. */
function openingHeading(blocks: readonly Block[]): string {
  const headings = blocks.slice(0, 5).filter(({ tag }) => tag.startsWith('h'));
  return headings.sort((a, b) => a.tag.localeCompare(b.tag))[0]?.text ?? '';
}
