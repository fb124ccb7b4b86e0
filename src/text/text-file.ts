// Opens the files that a user names, and says in plain words why one cannot be read.
import { type FileHandle, open } from 'node:fs/promises';
import { codeOf, messageOf, ShoalError } from '../base/errors.js';
import { formatSize } from '../base/units.js';
import { decodeText } from './decode.js';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the path',
  ENOTDIR: 'does not exist. Check the path',
  EISDIR: 'is a folder. Name a file',
  EACCES: 'may not be read by this user. Check its permissions',
};

/** `label` starts the message of a refusal, as in "The seed file urls.txt". A pipe is as good as a file. */
export async function openFile(path: string, label: string): Promise<AsyncIterable<Buffer>> {
  const refusal = (cause: string): ShoalError => new ShoalError('BAD_FILE', 'input', `${label} ${cause}.`);
  let file: FileHandle;
  try {
    file = await open(path);
  } catch (error) {
    throw refusal(CAUSES[codeOf(error) ?? ''] ?? `cannot be opened (${messageOf(error)})`);
  }
  if (!(await file.stat()).isDirectory()) return file.createReadStream();
  await file.close();
  throw refusal(CAUSES.EISDIR as string);
}

const NOT_TEXT: readonly (readonly [string, string])[] = [
  ['PK\x03\x04', 'a spreadsheet or a zip archive. Save it as CSV or plain text, or unpack it'],
  ['\xd0\xcf\x11\xe0', 'an Excel or Word file. Save it as CSV or plain text'],
  ['\x1f\x8b', 'compressed with gzip. Unpack it with gunzip'],
  ['%PDF-', 'a PDF. Copy its text into a plain text file'],
  ['{\\rtf', 'rich text (RTF). Save it as plain text'],
];

/** The text of a file, piece by piece. A file that is no text, or has more than `maxBytes`, is refused. */
export async function* textOf(
  source: AsyncIterable<Buffer>,
  label: string,
  maxBytes = Infinity,
): AsyncIterable<string> {
  const notText = (
    what = 'a binary file, or in an encoding that shoal does not know. Save it as plain text in UTF-8',
  ) => new ShoalError('NOT_TEXT', 'input', `${label} is ${what}.`);
  // Bytes are counted as they come, because a pipe or a device has no size to ask for.
  async function* checked(): AsyncIterable<Buffer> {
    let readBytes = 0;
    for await (const chunk of source) {
      const known = readBytes === 0 && NOT_TEXT.find(([magic]) => chunk.toString('latin1', 0, magic.length) === magic);
      if (known) throw notText(known[1]);
      readBytes += chunk.length;
      if (readBytes > maxBytes) {
        const message = `${label} is larger than ${formatSize(maxBytes)}. Keep only the part that this crawl needs.`;
        throw new ShoalError('BAD_FILE', 'input', message);
      }
      yield chunk;
    }
  }
  let isFirst = true;
  try {
    for await (const piece of decodeText(checked())) {
      // One stray NUL does not make a file binary.
      if (isFirst && /\0.*\0/s.test(piece.slice(0, 512))) throw notText();
      isFirst = false;
      yield piece;
    }
  } catch (error) {
    // Only the decoder's errors have no code.
    throw codeOf(error) === undefined ? notText() : error;
  }
}

/** A whole file as text, with every line ending in LF. */
export async function readTextFile(path: string, label: string, maxBytes: number): Promise<string> {
  let text = '';
  for await (const piece of textOf(await openFile(path, label), label, maxBytes)) text += piece;
  return text.replace(/\r{0,2}\n|\r/g, '\n');
}
