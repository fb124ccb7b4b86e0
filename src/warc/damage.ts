import { codeOf, messageOf, ShoalError } from '../errors.js';

/** Bytes that are not what the format requires. The message ends the sentence "The file is damaged: …". */
export class Malformed extends Error {}

/** Says where malformed bytes lie. Other errors, such as running out of file descriptors, are not damage. */
export function locate(error: unknown, file: string, offset: number): unknown {
  const code = codeOf(error);
  if (!(error instanceof Malformed || code === 'ENOENT' || code === 'Z_DATA_ERROR' || code === 'Z_BUF_ERROR'))
    return error;
  const fault = code === 'ENOENT' ? 'the file is missing' : messageOf(error);
  const message = `${file} is damaged at offset ${offset}: ${fault}. Restore the file from a copy, or crawl its pages again.`;
  return new ShoalError('WARC_DAMAGED', 'halted', message, { cause: error });
}
