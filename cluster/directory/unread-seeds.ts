// The seed files that a crawl has begun to read and not finished. Without this note, a crawl that was stopped
// while it read them would resume with their first part, and finish as if that were all.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UNREAD_SEEDS } from './layout.js';
import { parseObject, readText, replaceFile } from './safe-files.js';

export function unreadSeedFiles(folder: string): string[] {
  const files = parseObject<{ files: unknown }>(readText(join(folder, UNREAD_SEEDS)) ?? '')?.files;
  return Array.isArray(files) ? files.map(String) : [];
}

/** The caller holds the directory's lock. */
export function setUnreadSeedFiles(folder: string, files: readonly string[]): Promise<void> {
  const path = join(folder, UNREAD_SEEDS);
  return files.length === 0 ? rm(path, { force: true }) : replaceFile(path, `${JSON.stringify({ files })}\n`);
}
