// Small files that are replaced whole: a reader, or a restart after a crash, finds the old content or the new.
import { readFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, diskFull, isDiskFull, messageOf, orUndefined, ShoalError } from '../../src/base/errors.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { temporaryName } from './layout.js';

/** For the token, and for settings and seeds, which may hold credentials. */
export const OWNER_ONLY = 0o600;

/** Resolves once the new content would survive a power cut. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const temporary = temporaryName(path);
  try {
    await writeFile(temporary, text, { mode, flush: true });
    await rename(temporary, path);
    await syncFolder(dirname(path));
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw explainFileError(error, dirname(path));
  }
}

/** `undefined` where there is no such file. */
export function readText(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw explainFileError(error, dirname(path));
  }
}

/** `undefined` for anything but a JSON object. The parser's own message is dropped, as it can quote a secret. */
export function parseObject<T>(text: string): Partial<T> | undefined {
  const value: unknown = orUndefined(() => JSON.parse(text));
  return typeof value === 'object' && value !== null ? value : undefined;
}

export function explainFileError(cause: unknown, folder: string): unknown {
  if (isDiskFull(cause)) return diskFull(folder, cause);
  const code = codeOf(cause) ?? '';
  const refusal = (message: string): ShoalError => new ShoalError('BAD_DIRECTORY', 'input', message, { cause });
  if (['EACCES', 'EPERM', 'EROFS'].includes(code)) {
    return refusal(
      `shoal is not allowed to use ${folder} (${messageOf(cause)}). Change its permissions, or use another --dir.`,
    );
  }
  if (!['EEXIST', 'EISDIR', 'ELOOP', 'ENAMETOOLONG', 'ENOENT', 'ENOTDIR'].includes(code)) return cause;
  return refusal(`${folder} is not a folder that can hold a crawl (${messageOf(cause)}). Name a folder with --dir.`);
}
