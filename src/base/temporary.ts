// Files and folders that must not outlive the process, even where it leaves without unwinding.
// Signals belong to whoever owns the process, so the command hears them (bin/terminal/interrupt.ts) and the library does not.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orUndefined } from './errors.js';

export type TemporaryFolder = Readonly<{ path: string; remove(): void }>;

const paths = new Set<string>();
let onChange = (_anyExist: boolean): void => {};

/** Gives the function that removes it. Make the file in the same turn of the event loop, or a signal can come between. */
export function removeAtExit(path: string): () => void {
  if (paths.size === 0) {
    process.on('exit', removeTemporaries);
    onChange(true);
  }
  paths.add(path);
  return () => remove(path);
}

export function temporaryFolder(prefix: string): TemporaryFolder {
  const path = mkdtempSync(join(tmpdir(), prefix));
  return { path, remove: removeAtExit(path) };
}

export function watchTemporaries(listener: typeof onChange): void {
  onChange = listener;
}

export function removeTemporaries(): void {
  for (const path of paths) remove(path);
}

function remove(path: string): void {
  // A store's threads may still be adding files. What is left over must not hide why the work ended.
  orUndefined(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  if (!paths.delete(path) || paths.size > 0) return;
  process.off('exit', removeTemporaries);
  onChange(false);
}
