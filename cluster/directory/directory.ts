// A crawl's folder. Anyone may open it to read; whoever runs the crawl holds its lock. `layout.ts` names its files.
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ShoalError } from '../../src/base/errors.js';
import type { CatalogStore } from '../catalog/state.js';
import { createCrawl, readToken, refuseClashes, tidyCrawl } from './creation.js';
import { FileCatalogStore } from './file-catalog-store.js';
import { identify, inodeOf, isAlive, isProcess, wasWrittenIn } from './identity.js';
import { CLUSTER, ENDPOINT, MANIFEST, SHARDS, TOKEN, temporaryName } from './layout.js';
import { hasLostManifest, readManifest, upgradeManifest, usableManifest } from './manifest.js';
import { explainFileError, OWNER_ONLY, parseObject, readText } from './safe-files.js';

/** Where the running crawl's catalog listens. */
export type Endpoint = { catalog: string; pid: number; kind: 'crawl' | 'cluster'; ca?: string };

/** An older shoal wrote neither `started` nor `inode`. */
type StoredEndpoint = Endpoint & { started?: string; inode?: string };

export type LockedDirectory = { directory: Directory; release(): Promise<void> };

const KEEP_EVERY_MS = 1000;

export const isShardId = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

/** A shard of a cluster may have a directory to itself, with nothing else in it. */
export function shardFolderIn(path: string, id: string): string {
  if (!isShardId(id)) {
    const message = `${JSON.stringify(id)} cannot be a shard's id. Use up to 64 letters, digits, "-" and "_".`;
    throw new ShoalError('BAD_SHARD_ID', 'input', message);
  }
  return join(path, SHARDS, id);
}

export class Directory {
  readonly #catalogStore: CatalogStore;
  #keeper?: NodeJS.Timeout;

  private constructor(
    /** Absolute. */
    readonly path: string,
    readonly crawlId: string,
  ) {
    this.#catalogStore = new FileCatalogStore(path);
  }

  static exists(path: string): boolean {
    return existsSync(join(path, MANIFEST)) || hasLostManifest(path);
  }

  static async open(path: string): Promise<Directory> {
    const folder = resolve(path);
    return new Directory(folder, usableManifest(folder).crawlId);
  }

  /** `create` starts a crawl where there is none. `fresh` deletes the one that is there, and starts another. */
  static async lock(path: string, options: { create: boolean; fresh?: boolean }): Promise<LockedDirectory> {
    const folder = resolve(path);
    const needsNewCrawl = (): boolean => (readManifest(folder) ? options.fresh === true : options.create);
    let release: (() => Promise<void>) | undefined;
    try {
      // Checked before the lock too, so that a folder that is refused is left as it was.
      if (needsNewCrawl()) refuseClashes(folder);
      else usableManifest(folder);
      // A command that only asks a running crawl never loads RocksDB.
      const { takeLock } = await import('./lock.js');
      release = await takeLock(folder, endpointIn(folder)?.pid);
      if (needsNewCrawl()) await createCrawl(folder);
      const directory = await Directory.open(folder);
      await tidyCrawl(folder);
      await upgradeManifest(folder);
      return { directory, release };
    } catch (error) {
      await release?.();
      throw explainFileError(error, folder);
    }
  }

  /** The secret that every call to this crawl's services must carry. */
  token(): string {
    const path = join(this.path, TOKEN);
    const token = process.env.SHOAL_TOKEN?.trim() || readToken(this.path);
    if (token) return token;
    const message = `${path} is missing or damaged. Set SHOAL_TOKEN, or restart the crawl to get a new token.`;
    throw new ShoalError('NO_TOKEN', 'input', message);
  }

  /** The shards that have a folder here, in order. */
  shardIds(): string[] {
    const shards = join(this.path, SHARDS);
    const entries = existsSync(shards) ? readdirSync(shards, { withFileTypes: true }) : [];
    // A shard's folder may be a link to another disk.
    const ids = entries.filter((entry) => !entry.isFile() && isShardId(entry.name)).map((entry) => entry.name);
    return ids.sort();
  }

  /** The parent of the shard's `store` and `warc` folders. It may not exist yet. */
  shardFolder(id: string): string {
    return shardFolderIn(this.path, id);
  }

  /** For what else a cluster keeps, such as NATS's data and the nodes' logs. It may not exist yet. */
  clusterFolder(): string {
    return join(this.path, CLUSTER);
  }

  catalogStore(): CatalogStore {
    return this.#catalogStore;
  }

  /** `undefined` unless the crawl runs, in this very folder. The token must not go to whoever has the port now. */
  readEndpoint(): Endpoint | undefined {
    return endpointIn(this.path);
  }

  /** Not synced: after a power cut nothing is running, and a torn file reads as none. */
  writeEndpoint(endpoint: Endpoint): void {
    const stored: StoredEndpoint = { ...endpoint, ...identify(endpoint.pid), inode: inodeOf(this.path) };
    this.#replace(ENDPOINT, JSON.stringify(stored));
  }

  /** Writes the endpoint. Until it is removed, it and the token are put back whenever they are deleted or damaged. */
  keepEndpoint(endpoint: Endpoint): void {
    const [inode, token] = [inodeOf(this.path), readToken(this.path)];
    this.writeEndpoint(endpoint);
    this.#keeper = setInterval(() => {
      try {
        if (inodeOf(this.path) !== inode || !existsSync(join(this.path, MANIFEST))) return;
        if (token && !readToken(this.path)) this.#replace(TOKEN, token, OWNER_ONLY);
        if (!this.readEndpoint()) this.writeEndpoint(endpoint);
      } catch {
        // The crawl needs neither file. On a full disk a later try may find room.
      }
    }, KEEP_EVERY_MS).unref();
  }

  removeEndpoint(): void {
    clearInterval(this.#keeper);
    // After a move, the path may lead to another crawl.
    const running = this.readEndpoint();
    if (!running || running.pid === process.pid) rmSync(join(this.path, ENDPOINT), { force: true });
  }

  #replace(name: string, line: string, mode?: number): void {
    const path = join(this.path, name);
    try {
      writeFileSync(temporaryName(path), `${line}\n`, { mode });
      renameSync(temporaryName(path), path);
    } catch (error) {
      throw explainFileError(error, this.path);
    }
  }
}

function endpointIn(folder: string): Endpoint | undefined {
  const stored = parseObject<StoredEndpoint>(readText(join(folder, ENDPOINT)) ?? '');
  if (typeof stored?.catalog !== 'string' || !isProcess(stored)) return undefined;
  const { inode, started = identify(stored.pid).started, ...endpoint } = stored as StoredEndpoint;
  return isAlive({ pid: stored.pid, started }) && wasWrittenIn(folder, inode, stored.pid) ? endpoint : undefined;
}
