// Has each shard bring its tables up to date, and gets their files: in place where they are on this machine, and
// otherwise into the user's cache, where they stay for the next question.
import { hash, randomUUID } from 'node:crypto';
import { appendFile, mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type {
  Reading,
  ShardTables,
  TableFile,
  TableRules,
  TablesManifest,
  TablesProgress,
} from '../../proto/generated/shoal/v1/tables.js';
import { adopt, isFileName, isIntact, tidy } from '../../shards/tables/manifest.js';
import { diskFull, isDiskFull, messageOf, ShoalError } from '../../src/base/errors.js';
import { removeAtExit } from '../../src/base/temporary.js';
import type { Client } from '../client/client.js';
import type { FanOut } from '../client/fan-out.js';
import type { Source } from './views.js';

// The copy of a shard's tables is deleted when nobody has asked about that shard for this long.
const KEEP_COPY_MS = 7 * 24 * 60 * 60 * 1000;

export type Asking = Readonly<{
  client: Client;
  fanOut: FanOut;
  rules: TableRules;
  isLight: boolean;
  scratchFolder: string;
  signal?: AbortSignal;
  onProgress(shard: ShardPlace, progress: TablesProgress): void;
}>;

/** Ends early where the shard is missing. */
export async function* ask<Part>(
  { client, fanOut, signal }: Asking,
  shard: ShardPlace,
  question: (tables: ShardTables) => AsyncIterable<Part>,
): AsyncIterable<Part> {
  try {
    for await (const part of fanOut.stream(shard, () => question(client.tables(shard)))) {
      signal?.throwIfAborted();
      yield part;
    }
  } catch (cause) {
    if (!/does not implement/.test(messageOf(cause))) throw cause;
    const message = `Shard ${shard.id} runs an earlier shoal, which keeps no tables. Restart it with this version, or ask once the crawl has stopped.`;
    throw new ShoalError('OTHER_VERSION', 'halted', message, { cause });
  }
}

/** `undefined` where the shard is missing. */
export async function update(asking: Asking, shard: ShardPlace, readings: Reading[] = []) {
  let last: TablesProgress | undefined;
  for await (last of ask(asking, shard, (tables) => tables.updateTables({ rules: asking.rules, readings }))) {
    if (readings.length === 0) asking.onProgress(shard, last);
  }
  return last?.manifest && { manifest: last.manifest, folder: last.folder };
}

export async function sourceOf(asking: Asking, shard: ShardPlace): Promise<Source | undefined> {
  const updated = await update(asking, shard);
  if (!updated) return undefined;
  const { manifest } = updated;
  const parts = manifest.parts.map(({ file, light }) => (asking.isLight && light) || file);
  const files = [manifest.dead, ...parts].filter((file) => file !== undefined);
  if (!files.every(({ name }) => isFileName(name)))
    throw new Error(`Shard ${shard.id} names a file that is no table's`);
  const isIn = async (folder: string) =>
    (await Promise.all(files.map((file) => isIntact(folder, file)))).every(Boolean);
  const isHere = updated.folder !== undefined && (await isIn(updated.folder));
  const folder = isHere ? (updated.folder as string) : await copyOf(asking, shard, manifest, files);
  return asking.fanOut.isMissing(shard)
    ? undefined
    : { shard, manifest, folder, place: ({ name }) => join(folder, name) };
}

async function copyOf(asking: Asking, shard: ShardPlace, manifest: TablesManifest, files: readonly TableFile[]) {
  const folder = await cacheFor(manifest).catch(() => undefined);
  const into = folder ?? asking.scratchFolder;
  for (const file of files) {
    if (await isIntact(into, file)) continue;
    const draft = join(into, `${randomUUID()}.part`);
    const removeDraft = removeAtExit(draft);
    try {
      for await (const { bytes } of ask(asking, shard, (tables) => tables.readTableFile(file)))
        await appendFile(draft, bytes);
      if (asking.fanOut.isMissing(shard)) break;
      await rm(join(into, file.name), { recursive: true, force: true });
      if ((await adopt(draft, into, file.name)).crc32 === file.crc32) continue;
      await rm(join(into, file.name));
      const message = `${file.name} of shard ${shard.id} is damaged. Delete the folder "tables" of that shard, and ask again.`;
      throw new ShoalError('TABLES_FAILED', 'halted', message);
    } catch (error) {
      throw isDiskFull(error) ? diskFull(into, error) : error;
    } finally {
      removeDraft();
    }
  }
  if (folder) await tidy(folder, manifest);
  return into;
}

async function cacheFor({ disk }: TablesManifest): Promise<string> {
  const root = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'shoal', 'tables');
  const folder = join(root, hash('sha1', disk).slice(0, 16));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const now = new Date();
  await utimes(folder, now, now);
  for (const name of await readdir(root)) {
    const isStale = now.getTime() - (await stat(join(root, name))).mtimeMs > KEEP_COPY_MS;
    if (isStale) await rm(join(root, name), { recursive: true, force: true });
  }
  return folder;
}
