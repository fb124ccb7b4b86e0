// The folder of a shard's tables: files that never change, and a manifest that names those in use.
//
// Invariant: a file is whole and synced before a manifest names it, and the manifest is replaced in one rename. A file
// that it no longer names stays for a while, since a question may still be reading it.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { open, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { TableFile, TablesManifest } from '../../proto/generated/shoal/v1/tables.js';
import { orUndefined } from '../../src/base/errors.js';

const MANIFEST = 'manifest';
const FILE_NAME = /^[a-z_]+-[\da-f]{16}\.parquet$/;
// A file that has been checked against its sum is given this time. Any write changes it, so the sum need not be taken
// for each question. A file that is no longer used is given the time at which that was noticed.
const CHECKED_AT = new Date('2020-01-01T00:00:00Z');
// Longer than a question takes.
const KEEP_UNUSED_MS = 2 * 60 * 60 * 1000;

export const tablesFolderIn = (shardFolder: string): string => join(shardFolder, 'tables');
export const newFileName = (table: string): string => `${table}-${randomBytes(8).toString('hex')}.parquet`;
export const isFileName = (name: string): boolean => FILE_NAME.test(name);

export function filesOf({ parts, dead }: TablesManifest): TableFile[] {
  return [dead, ...parts.flatMap(({ file, light }) => [file, light])].filter((file) => file !== undefined);
}

/** `undefined` where there is none, or it is damaged. */
export function readManifest(folder: string): TablesManifest | undefined {
  const [json = '', sum] = orUndefined(() => readFileSync(join(folder, MANIFEST), 'utf8').split('\n')) ?? [];
  return `${crc32(json)}` === sum ? JSON.parse(json) : undefined;
}

export async function writeManifest(folder: string, workFolder: string, manifest: TablesManifest): Promise<void> {
  const json = JSON.stringify(manifest);
  await writeFile(join(workFolder, MANIFEST), `${json}\n${crc32(json)}\n`);
  if ((await statOf(join(folder, MANIFEST)))?.isDirectory()) await rm(join(folder, MANIFEST), { recursive: true });
  await rename(join(workFolder, MANIFEST), join(folder, MANIFEST));
}

/** Moves a new file into `folder`. */
export async function adopt(draft: string, folder: string, name: string): Promise<TableFile> {
  const file = { name, ...(await sumOf(draft, true)) };
  await utimes(draft, CHECKED_AT, CHECKED_AT);
  await rename(draft, join(folder, name));
  return file;
}

export async function isIntact(folder: string, { name, bytes, crc32 }: TableFile): Promise<boolean> {
  const path = join(folder, name);
  const found = await statOf(path);
  if (!found?.isFile() || found.size !== bytes) return false;
  if (found.mtimeMs === CHECKED_AT.getTime()) return true;
  if ((await sumOf(path, false).catch(() => undefined))?.crc32 !== crc32) return false;
  // In a folder that is read-only, the sum is taken each time.
  await utimes(path, CHECKED_AT, CHECKED_AT).catch(() => {});
  return true;
}

/** Deletes the files that have long been out of use. */
export async function tidy(folder: string, manifest: TablesManifest): Promise<void> {
  const used = new Set(filesOf(manifest).map(({ name }) => name));
  const now = new Date();
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const found = isFileName(name) && !used.has(name) ? await statOf(path) : undefined;
    if (found?.mtimeMs === CHECKED_AT.getTime()) await utimes(path, now, now).catch(() => {});
    else if (found && now.getTime() - found.mtimeMs > KEEP_UNUSED_MS) await rm(path, { recursive: true, force: true });
  }
}

const statOf = (path: string) => stat(path).catch(() => undefined);

async function sumOf(path: string, sync: boolean): Promise<Omit<TableFile, 'name'>> {
  const file = await open(path, sync ? 'r+' : 'r');
  try {
    const sum = { bytes: 0, crc32: 0 };
    for await (const chunk of file.createReadStream({ autoClose: false, highWaterMark: 256 * 1024 })) {
      sum.bytes += chunk.length;
      sum.crc32 = crc32(chunk, sum.crc32);
    }
    if (sync) await file.datasync();
    return sum;
  } finally {
    await file.close();
  }
}
