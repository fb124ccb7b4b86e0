// `cluster/logs/NAME.log`, one for each process.
import { copyFileSync, existsSync, mkdirSync, openSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Directory } from '../../directory/directory.js';

// A node that crashes for weeks must not fill the disk. One older file is kept, as NAME.log.1.
const MAX_LOG_BYTES = 10_000_000;

export function logPath(directory: Directory, name: string): string {
  return join(directory.clusterFolder(), 'logs', `${name}.log`);
}

export function openLog(path: string): number {
  // Not recursive: a directory that has been moved away must not come back.
  for (const folder of [dirname(dirname(path)), dirname(path)]) if (!existsSync(folder)) mkdirSync(folder);
  return openSync(path, 'a');
}

/** Its process keeps the file open, so it is copied and emptied, not renamed. */
export function trimLog(path: string): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}
