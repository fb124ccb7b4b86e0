// Turns a file that a person saved into text, whichever editor, shell or spreadsheet wrote it.
// The result does not depend on how the bytes are split into chunks.
import { isUtf8 } from 'node:buffer';
import { ShoalError } from '../base/errors.js';

const HEAD_BYTES = 512;
// A run of non-ASCII bytes is judged whole, so it is held back at a chunk's end, but only up to this size.
const MAX_HELD_BYTES = 4096;

type WideEncoding = 'utf-16le' | 'utf-16be' | 'utf-32le' | 'utf-32be';

const WIDE_MARKS: readonly (readonly [string, WideEncoding])[] = [
  ['\xff\xfe\0\0', 'utf-32le'], // Before UTF-16's mark, which it starts with.
  ['\0\0\xfe\xff', 'utf-32be'],
  ['\xff\xfe', 'utf-16le'],
  ['\xfe\xff', 'utf-16be'],
];

const NOT_TEXT: readonly (readonly [string, string])[] = [
  ['PK\x03\x04', 'a spreadsheet or a zip archive. Save it as CSV or plain text, or unpack it'],
  ['\xd0\xcf\x11\xe0', 'an Excel or Word file. Save it as CSV or plain text'],
  ['\x1f\x8b', 'compressed with gzip. Unpack it with gunzip'],
  ['%PDF-', 'a PDF. Copy its text into a plain text file'],
  ['{\\rtf', 'rich text (RTF). Save it as plain text'],
];

/** Yields the text without its byte order mark. `label` names the file when it is refused as binary. */
export async function* decodeText(source: AsyncIterable<Buffer>, label: string): AsyncIterable<string> {
  let decoder: Decoder | undefined;
  let head = Buffer.alloc(0);
  for await (const chunk of source) {
    if (decoder !== undefined) {
      yield await decoder.write(chunk);
      continue;
    }
    head = Buffer.concat([head, chunk]);
    if (head.length < HEAD_BYTES) continue;
    decoder = await decoderFor(head, label);
    yield withoutMark(await decoder.write(head));
  }
  if (decoder === undefined) {
    decoder = await decoderFor(head, label);
    yield withoutMark((await decoder.write(head)) + (await decoder.end()));
  } else {
    yield await decoder.end();
  }
}

type Decoder = { write(bytes: Buffer): Promise<string>; end(): Promise<string> };

const withoutMark = (text: string): string => text.replace(/^\uFEFF+/, '');
const loadIconv = async () => (await import('iconv-lite')).default;

async function decoderFor(bytes: Buffer, label: string): Promise<Decoder> {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  const known = NOT_TEXT.find(([magic]) => head.startsWith(magic));
  if (known !== undefined) throw new ShoalError('NOT_TEXT', 'input', `${label} is ${known[1]}.`);
  const wide = WIDE_MARKS.find(([mark]) => head.startsWith(mark))?.[1] ?? unmarkedUtf16(head);
  if (wide !== undefined) {
    const decoder = (await loadIconv()).getDecoder(wide);
    return { write: async (chunk) => decoder.write(chunk), end: async () => decoder.end() ?? '' };
  }
  if (looksBinary(head)) {
    throw new ShoalError('NOT_TEXT', 'input', `${label} is a binary file. Save it as plain text.`);
  }
  return narrowDecoder();
}

/** ASCII in UTF-16 has a zero in every other byte, and next to none in the rest. */
function unmarkedUtf16(head: string): WideEncoding | undefined {
  let even = 0;
  let odd = 0;
  for (let i = 0; i + 1 < head.length; i += 2) {
    if (head[i] === '\0') even++;
    if (head[i + 1] === '\0') odd++;
  }
  if (Math.max(even, odd) <= head.length / 8 || Math.min(even, odd) > head.length / 50) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** One stray control character, such as the end-of-file mark of DOS, does not make a file binary. */
function looksBinary(head: string): boolean {
  const controls = [...head].filter((char) => char < ' ' && !'\t\n\r\f'.includes(char)).length;
  return controls > 1 + head.length / 50;
}

function narrowDecoder(): Decoder {
  let held: Buffer = Buffer.alloc(0);
  return {
    write(chunk) {
      const bytes = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
      const cut = safeCut(bytes);
      held = Buffer.from(bytes.subarray(cut));
      return decodeNarrow(bytes.subarray(0, cut));
    },
    end: () => decodeNarrow(held),
  };
}

/** Where to cut so that no run of non-ASCII bytes is split or, failing that, no UTF-8 character. */
function safeCut(bytes: Buffer): number {
  const afterAscii = bytes.findLastIndex((byte) => byte < 0x80) + 1;
  if (bytes.length - afterAscii <= MAX_HELD_BYTES) return afterAscii;
  const lead = bytes.findLastIndex((byte) => byte >= 0xc0);
  return lead >= bytes.length - 4 ? lead : bytes.length;
}

/** UTF-8 where it is valid and Windows-1252 where not, because files that were joined can hold both. */
async function decodeNarrow(bytes: Buffer): Promise<string> {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  const iconv = await loadIconv();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const runBytes = Buffer.from(run, 'latin1');
    return isUtf8(runBytes) ? runBytes.toString('utf8') : iconv.decode(runBytes, 'windows-1252');
  });
}
