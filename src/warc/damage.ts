import { codeOf, messageOf, ShoalError } from '../base/errors.js';

/** Bytes that are not what the format requires. The message ends the sentence "The file is damaged: …". */
export class Malformed extends Error {}

export const isDamage = (error: unknown): boolean =>
  error instanceof Malformed || codeOf(error) === 'Z_DATA_ERROR' || codeOf(error) === 'Z_BUF_ERROR';

/** Says where malformed bytes lie. Other errors, such as running out of file descriptors, are not damage. */
export function locate(error: unknown, file: string, offset: number): unknown {
  if (!isDamage(error) && codeOf(error) !== 'ENOENT') return error;
  const message = `${file} is damaged at offset ${offset}: ${wordsFor(error)}. Restore the file from a copy, or run \`shoal verify --repair\`.`;
  return new ShoalError('WARC_DAMAGED', 'halted', message, { cause: error });
}

/** What is wrong with the bytes, for an error that `locate` made. */
export const faultOf = (located: unknown): string => wordsFor((located as Error).cause);

const wordsFor = (error: unknown): string => (codeOf(error) === 'ENOENT' ? 'the file is missing' : messageOf(error));
