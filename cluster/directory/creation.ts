// Makes a crawl's directory, or empties it for a new crawl.
//
// Invariant: shoal's files exist only beside the manifest or its draft, and one rename turns either into the other.
// So a kill leaves a whole crawl, or a draft that lets the next process clear what is left. With neither, a file that
// has one of our names is someone else's.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ShoalError } from '../../src/base/errors.js';
import { isToken } from '../../src/rpc/token.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { CONTENTS, DRAFT, isTemporary, LARGE_SETTINGS, MANIFEST, SEED_LOG, TOKEN } from './layout.js';
import { manifestText, newManifest } from './manifest.js';
import { OWNER_ONLY, readText, replaceFile } from './safe-files.js';

export function refuseClashes(folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  if (names.includes(MANIFEST) || names.includes(DRAFT)) return;
  // Some file systems take `Token` for `token`.
  const clashes = CONTENTS.filter((name) => names.some((other) => other.toLowerCase() === name));
  if (clashes.length === 0) return;
  const message = `${folder} has no ${MANIFEST}, but has ${clashes.join(', ')}, which a crawl would overwrite. Move that away, or use another --dir.`;
  throw new ShoalError('DIRECTORY_CLASH', 'input', message);
}

/** Replaces any crawl in the folder with an empty one. The caller holds the lock. */
export async function createCrawl(folder: string): Promise<void> {
  const manifest = join(folder, MANIFEST);
  const draft = join(folder, DRAFT);
  refuseClashes(folder);
  if (existsSync(manifest)) {
    await rename(manifest, draft);
    await syncFolder(folder);
  }
  // Clearing comes first, so that a full disk has room for the rest.
  for (const name of CONTENTS) await rm(join(folder, name), { recursive: true, force: true });
  await writeFile(draft, manifestText(newManifest()), { flush: true });
  await createToken(folder);
  await rename(draft, manifest);
  await syncFolder(folder);
}

/** Removes half-written files, and replaces a token that was deleted or damaged. The caller holds the lock. */
export async function tidyCrawl(folder: string): Promise<void> {
  for (const parent of [folder, join(folder, SEED_LOG), join(folder, LARGE_SETTINGS)].filter(existsSync)) {
    for (const name of readdirSync(parent).filter(isTemporary)) await rm(join(parent, name), { force: true });
  }
  if (readToken(folder) === undefined) await createToken(folder);
}

/** `undefined` where the file holds nothing that could be sent as one. */
export function readToken(folder: string): string | undefined {
  const token = readText(join(folder, TOKEN))?.trim();
  return token !== undefined && isToken(token) ? token : undefined;
}

function createToken(folder: string): Promise<void> {
  return replaceFile(join(folder, TOKEN), `${randomBytes(32).toString('hex')}\n`, OWNER_ONLY);
}
