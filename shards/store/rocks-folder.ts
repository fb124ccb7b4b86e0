// What a store's files say before RocksDB opens them. RocksDB makes a new store where CURRENT is gone, takes a cut
// manifest for a write that a crash ended, and in both cases deletes the tables that it then knows nothing of.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { codeOf, orUndefined, ShoalError } from '../../src/base/errors.js';
import { HAS_NEW_ROCKS, NEW_ROCKS_NODES } from './rocks-version.js';

/** What the manifest was at the last clean close: its name, length and checksum, and then a checksum of those. */
const SEAL = 'SEAL';

const isTable = (name: string): boolean => /^\d+\.(?:sst|blob)$/.test(name);
const bytesOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Whether there is a store. Throws for one that is damaged, or that this Node cannot open. */
export function holdsStore(folder: string): boolean {
  const names = ifThere(() => readdirSync(folder)) ?? [];
  if (!HAS_NEW_ROCKS && names.some(isTable) && names.some((name) => isOfNewRocks(folder, name))) {
    const message = `The store in ${folder} was written under a newer Node, in a format that Node ${process.versions.node} cannot open. Run shoal with Node ${NEW_ROCKS_NODES}.`;
    throw new ShoalError('NEEDS_NEWER_NODE', 'input', message);
  }
  const manifest = manifestOf(folder);
  if (manifest === undefined) {
    const hasRows = names.some((name) => isTable(name) || (name.endsWith('.log') && bytesOf(join(folder, name)) > 0));
    if (hasRows) throw new Error('Corruption: CURRENT is missing');
    return false;
  }
  const [name, bytes, checksum] = sealOf(folder);
  if (name === manifest.name && String(crc32(manifest.content.subarray(0, Number(bytes)))) !== checksum) {
    throw new Error(`Corruption: ${name} is not as it was when the store was closed`);
  }
  return true;
}

export function seal(folder: string): void {
  const manifest = manifestOf(folder);
  if (!manifest) return;
  const facts = `${manifest.name} ${manifest.content.length} ${crc32(manifest.content)}`;
  writeFileSync(join(folder, SEAL), `${facts} ${crc32(facts)}\n`);
}

export const unseal = (folder: string): void => rmSync(join(folder, SEAL), { force: true });

/** Differs once a writer has added or dropped a table. */
export function versionOf(folder: string): string {
  const manifests = (ifThere(() => readdirSync(folder)) ?? []).filter((name) => name.startsWith('MANIFEST-'));
  return [currentOf(folder), ...manifests.map((name) => bytesOf(join(folder, name)))].join();
}

/** RocksDB deletes files as it compacts. A folder that cannot be read is for its next call to report. */
export function tableBytesIn(folder: string): number {
  const sum = (): number =>
    readdirSync(folder).reduce((all, name) => all + (isTable(name) ? bytesOf(join(folder, name)) : 0), 0);
  return orUndefined(sum) ?? 0;
}

const textOf = (folder: string, name: string) => ifThere(() => readFileSync(join(folder, name), 'latin1'));
const currentOf = (folder: string): string | undefined => textOf(folder, 'CURRENT');

const isOfNewRocks = (folder: string, name: string): boolean =>
  name.endsWith('.blob') || (name.startsWith('OPTIONS-') && /rocksdb_version=\d\d\./.test(textOf(folder, name) ?? ''));

function manifestOf(folder: string): { name: string; content: Buffer } | undefined {
  const current = currentOf(folder);
  if (current === undefined) return undefined;
  const name = /^(MANIFEST-\d+)\n$/.exec(current)?.[1];
  const content = name && ifThere(() => readFileSync(join(folder, name)));
  if (name && content) return { name, content };
  // A writer that has just opened the store has a new manifest.
  if (currentOf(folder) !== current) return manifestOf(folder);
  throw new Error(`Corruption: ${name ? `${name} is missing` : 'CURRENT names no manifest'}`);
}

/** A seal that is itself damaged says nothing. */
function sealOf(folder: string): string[] {
  const [, facts = '', checksum] = /^(.*) (\d+)\n$/.exec(textOf(folder, SEAL) ?? '') ?? [];
  return String(crc32(facts)) === checksum ? facts.split(' ') : [];
}

function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
