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

/** A whole file as text, with every line ending in LF. */
export async function readTextFile(path: string, label: string, maxBytes: number): Promise<string> {
  let text = '';
  for await (const piece of decodeText(limited(await openFile(path, label), label, maxBytes), label)) text += piece;
  return text.replace(/\r{0,2}\n|\r/g, '\n');
}

// Bytes are counted as they come, because a pipe or a device has no size to ask for.
async function* limited(source: AsyncIterable<Buffer>, label: string, maxBytes: number): AsyncIterable<Buffer> {
  let readBytes = 0;
  for await (const chunk of source) {
    readBytes += chunk.length;
    if (readBytes > maxBytes) {
      const message = `${label} is larger than ${formatSize(maxBytes)}. Keep only the part that this crawl needs.`;
      throw new ShoalError('BAD_FILE', 'input', message);
    }
    yield chunk;
  }
}
