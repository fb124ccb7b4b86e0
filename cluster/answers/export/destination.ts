// The files that an export writes. Invariant: an export that fails leaves an earlier file of that name as it was.
import { createWriteStream, openSync } from 'node:fs';
import { mkdir, open, realpath, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { isDiskFull, messageOf, ShoalError } from '../../../src/base/errors.js';
import { removeAtExit } from '../../../src/base/temporary.js';
import { temporaryName } from '../../directory/layout.js';

/** `write` leaves its stream open. */
export async function writeWhole(path: string, write: (out: Writable) => Promise<void>): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory() || /[\\/]$/.test(path)) {
    throw new ShoalError('BAD_OUTPUT', 'input', `--out: ${path} is a folder. Name a file in it.`);
  }
  // A pipe or a device is written to, never replaced.
  const isStream = found !== undefined && !found.isFile();
  const final = found?.isFile() ? await realpath(path) : path;
  const draft = isStream ? path : temporaryName(final);
  let out: Writable | undefined;
  let removeDraft: (() => void) | undefined;
  try {
    await mkdir(dirname(final), { recursive: true });
    if (!isStream) removeDraft = removeAtExit(draft);
    // Opening a pipe waits for its reader.
    out = createWriteStream('', { fd: isStream ? await open(path, 'w') : openSync(draft, 'w', found?.mode) });
    const stream = out;
    await Promise.all([finished(stream), write(stream).then(() => stream.end())]);
    if (!isStream) await rename(draft, final);
  } catch (error) {
    out?.destroy();
    throw explained(error, path);
  } finally {
    removeDraft?.();
  }
}

export function explained(cause: unknown, path: string): unknown {
  if (!(cause instanceof Error && 'syscall' in cause)) return cause;
  if (isDiskFull(cause)) {
    return new ShoalError('DISK_FULL', 'halted', `The disk is full. Free some space to write ${path}.`, { cause });
  }
  const message = `--out: ${path} cannot be written (${messageOf(cause)}). Name another place.`;
  return new ShoalError('BAD_OUTPUT', 'input', message, { cause });
}
