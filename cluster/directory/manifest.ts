// `crawl.json`: which crawl a directory holds, and whether this shoal can read it.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HAS_NEW_ROCKS, NEW_ROCKS_NODES } from '../../shards/store/rocks-version.js';
import { codeOf, newerFormat, ShoalError } from '../../src/base/errors.js';
import { SUFFIX_LIST_VERSION } from '../../src/web/url/site.js';
import { CATALOG_FORMAT } from '../catalog/state.js';
import { parseChecked } from './checksum.js';
import { CATALOG, DRAFT, MANIFEST } from './layout.js';
import { parseObject, readText, replaceFile } from './safe-files.js';

// Format 2 differs only in that its stores may be of RocksDB 11, which a shoal of format 1 would call damaged.
const DIRECTORY_FORMAT = 2;
const WRITTEN_FORMAT = HAS_NEW_ROCKS ? 2 : 1;

type Manifest = Readonly<{ format: number; crawlId: string; suffixList: string }>;

export function newManifest(): Manifest {
  return { format: WRITTEN_FORMAT, crawlId: randomUUID(), suffixList: SUFFIX_LIST_VERSION };
}

/** `undefined` where there is none. Refuses one of a newer format, or of another program. */
export function readManifest(folder: string): Manifest | undefined {
  const path = join(folder, MANIFEST);
  const text = readText(path);
  if (text === undefined && !hasLostManifest(folder)) return undefined;
  const { format, crawlId, suffixList } = parseObject<Manifest>(text ?? '') ?? {};
  if (typeof format === 'number' && format > DIRECTORY_FORMAT)
    throw newerFormat(`The crawl in ${folder}`, format, DIRECTORY_FORMAT);
  const copy = manifestByCatalog(folder);
  const isKnown = format === 1 || format === DIRECTORY_FORMAT;
  if (copy && (!isKnown || crawlId !== copy.crawlId || suffixList !== copy.suffixList)) {
    const message = `${path} is ${text === undefined ? 'missing' : 'damaged'}. \`shoal verify --repair\` writes it again.`;
    throw new ShoalError('MANIFEST_DAMAGED', 'halted', message);
  }
  if (typeof format !== 'number' || typeof crawlId !== 'string' || typeof suffixList !== 'string') {
    const message = `${path} is damaged, or is not shoal's. Restore it from a copy, or use another --dir.`;
    throw new ShoalError('DIRECTORY_CLASH', 'input', message);
  }
  return { format, crawlId, suffixList };
}

/** A crawl is being made or deleted for as long as there is a draft. */
export const hasLostManifest = (folder: string): boolean =>
  !existsSync(join(folder, DRAFT)) && manifestByCatalog(folder) !== undefined;

/** The catalog's state repeats all that the manifest says. */
function manifestByCatalog(folder: string): Manifest | undefined {
  const { value, isSound } = parseChecked<Manifest>(readText(join(folder, CATALOG)) ?? '');
  const { crawlId, suffixList } = value;
  const isOurs = isSound && typeof crawlId === 'string' && typeof suffixList === 'string';
  return isOurs ? { format: WRITTEN_FORMAT, crawlId, suffixList } : undefined;
}

export const manifestText = (manifest: Manifest): string => `${JSON.stringify(manifest, null, 2)}\n`;

/** Writes a damaged or missing manifest again, and says whether it had to. */
export async function mendManifest(folder: string): Promise<boolean> {
  try {
    readManifest(folder);
    return false;
  } catch (error) {
    if (codeOf(error) !== 'MANIFEST_DAMAGED') throw error;
    await replaceFile(join(folder, MANIFEST), manifestText(manifestByCatalog(folder) as Manifest));
    return true;
  }
}

/** The manifest of a crawl that this shoal can read and carry on. */
export function usableManifest(folder: string): Manifest {
  const manifest = readManifest(folder);
  if (!manifest) {
    const message = `There is no crawl in ${folder}. Start one with \`shoal crawl URL\`, or name its folder with --dir.`;
    throw new ShoalError('NO_CRAWL', 'input', message);
  }
  if (manifest.suffixList !== SUFFIX_LIST_VERSION) {
    const message =
      `The crawl in ${folder} was made with the public suffix list of tldts ${manifest.suffixList}, and this shoal ` +
      `has ${SUFFIX_LIST_VERSION}, which may file its sites elsewhere. Use the shoal that made it, or another --dir.`;
    throw new ShoalError('OTHER_SUFFIX_LIST', 'input', message);
  }
  return manifest;
}

/** For the holder of the lock, before it writes to a store. */
export async function upgradeManifest(folder: string): Promise<void> {
  const manifest = usableManifest(folder);
  if (manifest.format === WRITTEN_FORMAT) return;
  if (manifest.format > WRITTEN_FORMAT) {
    const message = `The crawl in ${folder} was written under a newer Node, in a format that Node ${process.versions.node} cannot open. Run shoal with Node ${NEW_ROCKS_NODES}.`;
    throw new ShoalError('NEEDS_NEWER_NODE', 'input', message);
  }
  // A catalog of a later format is refused when it is loaded, and that must leave the directory as it was.
  const catalog = parseObject<{ format: number }>(readText(join(folder, CATALOG)) ?? '');
  if (Number(catalog?.format) > CATALOG_FORMAT) return;
  await replaceFile(join(folder, MANIFEST), manifestText({ ...manifest, format: WRITTEN_FORMAT }));
}
