// Small, well-formed PDFs.
import { deflateSync } from 'node:zlib';

const FONTS = `/Text << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 /fi] >> >>
  /Code << /Type /Font /Subtype /Type1 /BaseFont /Courier >>`;

/** Draws lines one below the other. `\x01` is the ligature of f and i. */
export function drawn(lines: readonly string[], { x = 50, y = 700, size = 10, font = 'Text' } = {}): string {
  const shown = lines.map((line) => `(${line.replace(/[()\\]/g, '\\$&')}) Tj T*`).join('\n');
  return `BT /${font} ${size} Tf ${size * 1.2} TL ${x} ${y} Td ${shown} ET\n`;
}

/** Each of `pages` is a content stream. `trailer` adds entries to the trailer. */
export function pdfOf(pages: readonly (string | Buffer)[], { title = '', trailer = '' } = {}): Buffer {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ')}] >>`,
    `<< /Title (${title}) >>`,
    ...pages.flatMap((content, at) => {
      const packed = deflateSync(typeof content === 'string' ? Buffer.from(content, 'latin1') : content, { level: 1 });
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << ${FONTS} >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Filter /FlateDecode /Length ${packed.length} >>\nstream\n${packed.toString('latin1')}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, 'latin1');
}

/** No password opens it, the empty one included. */
export const LOCKED_PDF = pdfOf([drawn(['Secret'])], {
  trailer: `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`,
});
