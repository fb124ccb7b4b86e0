// The files of a mirror. Invariant: no symbolic link inside the folder is followed, and a file is replaced only if it
// is just as an export wrote it.
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  createReadStream,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { join } from 'node:path';
import { removeAtExit } from '../../../src/base/temporary.js';
import { explained } from '../export/destination.js';
import { draftIn, openFolder } from '../export/draft.js';
import { Ledger } from './ledger.js';

/** `kept`: the user's file has the name. `blocked`: a link, a folder or a file is in its way. */
export type Written = 'written' | 'kept' | 'blocked';
export type WriteFile = (path: string, contents: AsyncIterable<Buffer>) => Promise<Written>;

export async function withFolder<Result>(root: string, use: (write: WriteFile) => Promise<Result>): Promise<Result> {
  const ledger = new Ledger(root);
  let removeDraft: (() => void) | undefined;
  try {
    openFolder(root);
    removeDraft = removeAtExit(draftIn(root));
    await ledger.load();
    const result = await use((path, contents) => write(root, ledger, path, contents));
    await ledger.save();
    return result;
  } catch (error) {
    throw explained(error, root);
  } finally {
    removeDraft?.();
    ledger.close();
  }
}

async function write(root: string, ledger: Ledger, path: string, contents: AsyncIterable<Buffer>): Promise<Written> {
  const [draft, file] = [draftIn(root), join(root, path)];
  try {
    const digest = await fill(draft, contents);
    if (!makeWay(root, path)) return 'blocked';
    const old = lstatSync(file, { throwIfNoEntry: false });
    if (old && !old.isFile()) return 'blocked';
    const oldDigest = old && (await digestOf(file));
    if (oldDigest && oldDigest !== digest && !ledger.has(path, oldDigest)) return 'kept';
    ledger.note(path, digest);
    if (oldDigest !== digest) renameSync(draft, file);
    return 'written';
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Makes the folders above a file. False where something else has the name of one. */
function makeWay(root: string, path: string): boolean {
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    const found = lstatSync(folder, { throwIfNoEntry: false });
    if (found === undefined) mkdirSync(folder);
    else if (!found.isDirectory()) return false;
  }
  return true;
}

/** Gives the digest. */
async function fill(file: string, contents: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256');
  const descriptor = openSync(file, 'wx');
  try {
    for await (const part of contents) {
      hash.update(part);
      appendFileSync(descriptor, part);
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const part of createReadStream(file)) hash.update(part);
  return hash.digest('hex');
}
