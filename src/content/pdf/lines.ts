// A PDF page's lines, in the order in which the file draws them. Typesetters draw one column after the other.
import type { Pdfium } from './pdfium.js';

/** In points. `y` is the baseline, and grows upwards. */
export type Line = Readonly<{ text: string; left: number; right: number; y: number; size: number; isCode: boolean }>;

/** Stands for a hyphen at the end of a line, which may or may not belong to the word. */
export const BREAK = '\xad';

/** What `linesOf` needs of PDFium's memory, for the values that calls give back. */
export const SCRATCH_BYTES = 256;

const FIXED_WIDTH = /mono(?!type)|courier|consol|typewriter|menlo|(?:cm|sf|ec|tx)(?:sl|i)?tt|nimbusmon/i;
const LIGATURE = /[\ufb00-\ufb06]/g;
const NO_TEXT = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

export function linesOf(pdf: Pdfium, textPage: number, scratch: number): Line[] {
  const float = (index: number): number => pdf.pdfium.getValue(scratch + 4 * index, 'float');

  function styleAt(at: number) {
    pdf.FPDFText_GetMatrix(textPage, at, scratch);
    const size = Math.abs(pdf.FPDFText_GetFontSize(textPage, at)) * Math.hypot(float(2), float(3));
    pdf.FPDFText_GetCharOrigin(textPage, at, scratch, scratch + 8);
    const y: number = pdf.pdfium.getValue(scratch + 8, 'double');
    pdf.FPDFText_GetLooseCharBox(textPage, at, scratch);
    const [left, right] = [float(0), float(2)];
    const length = pdf.FPDFText_GetFontInfo(textPage, at, scratch, SCRATCH_BYTES, 0);
    const font = length > 0 && length <= SCRATCH_BYTES ? pdf.pdfium.UTF8ToString(scratch) : '';
    return { size, y, left, right, isCode: FIXED_WIDTH.test(font) };
  }

  const lines: Line[] = [];
  let written = '';
  let inked: number[] = [];

  function endLine(): void {
    const text = written.replace(NO_TEXT, '').replace(LIGATURE, (letters) => letters.normalize('NFKC'));
    if (text.trim() !== '') {
      // A few characters speak for the line, so that a footnote's mark or a large initial does not.
      const styles = [0, 0.25, 0.5, 0.75, 1].map((share) =>
        styleAt(inked[Math.round(share * (inked.length - 1))] ?? 0),
      );
      const median = (key: 'size' | 'y'): number => styles.map((style) => style[key]).sort((a, b) => a - b)[2] ?? 0;
      lines.push({
        text: text.trim(),
        left: styles[0]?.left ?? 0,
        right: styles[4]?.right ?? 0,
        y: median('y'),
        size: Math.round(median('size') * 2) / 2,
        isCode: styles.every(({ isCode }) => isCode),
      });
    }
    written = '';
    inked = [];
  }

  for (let at = 0, count = pdf.FPDFText_CountChars(textPage); at < count; at++) {
    const code = pdf.FPDFText_GetUnicode(textPage, at);
    // PDFium gives 2 for a hyphen that ends a line, and no line break after it.
    const isBreak = code === 2 && pdf.FPDFText_IsHyphen(textPage, at) === 1;
    if (code > 32 || isBreak) inked.push(at);
    if (isBreak) written += BREAK;
    else if (code === 9) written += ' ';
    else if (code > 0 && code <= 0x10ffff) written += String.fromCodePoint(code);
    if (isBreak || code === 10) endLine();
  }
  endLine();
  return lines;
}
