// Small files that are replaced whole: a reader, or a restart after a crash, finds the old content or the new.
import { readFileSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, messageOf, ShoalError } from '../../src/base/errors.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { temporaryName } from './layout.js';

/** For the token, and for settings and seeds, which may hold credentials. */
export const OWNER_ONLY = 0o600;

/** Resolves once the new content would survive a power cut. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const temporary = temporaryName(path);
  try {
    await writeSynced(temporary, text, mode);
    await rename(temporary, path);
    await syncFolder(dirname(path));
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw explainFileError(error, dirname(path));
  }
}

export async function writeSynced(path: string, text: string, mode?: number): Promise<void> {
  const file = await open(path, 'w', mode);
  try {
    await file.writeFile(text);
    await file.datasync();
  } finally {
    await file.close();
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
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function explainFileError(cause: unknown, folder: string): unknown {
  switch (codeOf(cause)) {
    case 'ENOSPC':
    case 'EDQUOT': {
      const message = `The disk that holds ${folder} is full. Free some space and run the same command again; all that was saved is kept.`;
      return new ShoalError('DISK_FULL', 'halted', message, { cause });
    }
    case 'EACCES':
    case 'EPERM':
    case 'EROFS': {
      const message = `shoal is not allowed to use ${folder} (${messageOf(cause)}). Change its permissions, or use another --dir.`;
      return new ShoalError('BAD_DIRECTORY', 'input', message, { cause });
    }
    case 'EEXIST':
    case 'EISDIR':
    case 'ELOOP':
    case 'ENAMETOOLONG':
    case 'ENOENT':
    case 'ENOTDIR': {
      const message = `${folder} is not a folder that can hold a crawl (${messageOf(cause)}). Name a folder with --dir.`;
      return new ShoalError('BAD_DIRECTORY', 'input', message, { cause });
    }
    default:
      return cause;
  }
}
