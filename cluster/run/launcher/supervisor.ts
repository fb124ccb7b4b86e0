// `shoal cluster up`: holds the directory's lock, and keeps nats-server, the nodes and the HTTP API running.

import { appendFileSync, closeSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, orUndefined, ShoalError } from '../../../src/base/errors.js';
import { packageFile } from '../../../src/base/package-file.js';
import { hooksAreMissing, isProgramMark } from '../../../src/plugins/program-mark.js';
import { bearer } from '../../../src/rpc/token.js';
import type { CatalogState } from '../../catalog/state.js';
import { newRun } from '../../catalog/steering.js';
import { Directory } from '../../directory/directory.js';
import { identify, inodeOf } from '../../directory/identity.js';
import { MANIFEST } from '../../directory/layout.js';
import { jsonLog, type Log } from '../log.js';
import { Child, GRACE_MS, type Program } from './child.js';
import { DirectoryHandle } from './directory-handle.js';
import { freeAddress } from './free-port.js';
import { logPath, openLog, trimLog } from './log-files.js';
import { findNatsServer, natsProgram } from './nats-server.js';
import { endProcess, readProcesses, removeProcesses, writeProcesses } from './processes.js';
import { Roster } from './roster.js';

export const SHOAL = packageFile('dist/bin/shoal.js');
const LOOK_EVERY_MS = 200;

type SupervisorOptions = Readonly<{
  dir: string;
  shards?: number;
  /** Where the HTTP API listens, in place of a free port. */
  listen?: string;
  /** Flags for the nodes of each kind. */
  flags: Readonly<Record<'catalog' | 'shard' | 'serve', readonly string[]>>;
  signal: AbortSignal;
  /** Called once every process has been started. */
  onStarted(directory: Directory): void;
}>;

type Addresses = Readonly<Record<'nats' | 'catalog' | 'api', string>>;

/** Resolves once `signal` has aborted and every process has ended. */
export async function supervise(options: SupervisorOptions): Promise<void> {
  findNatsServer();
  const { directory, release } = await Directory.lock(options.dir, { create: true });
  try {
    bearer(directory.token());
    await endOrphans(directory);
    new Roster(directory).fill(await beginRun(directory), options.shards);
    await superviseWhereverItMoves(directory, options);
  } finally {
    await release();
  }
}

/** The nodes know the directory by its path, so after a move they are started again, at the same addresses. */
async function superviseWhereverItMoves(first: Directory, options: SupervisorOptions): Promise<void> {
  const api = options.listen ?? (await freeAddress());
  const addresses = { nats: await freeAddress(), catalog: await freeAddress(), api };
  const handle = new DirectoryHandle(first.path);
  let directory = first;
  try {
    for (let onStarted = (): void => options.onStarted(first); ; onStarted = () => {}) {
      await new Supervisor(directory, options, addresses, handle).run(onStarted);
      const path = handle.isAt(directory.path) ? directory.path : handle.find();
      if (path === undefined) {
        const message = `${directory.path} has been moved or deleted, so the cluster has stopped. Start it where it is now.`;
        throw new ShoalError('STORE_GONE', 'halted', message);
      }
      directory = await Directory.open(path);
      if (options.signal.aborted) return;
      rmSync(natsFolder(directory), { recursive: true, force: true });
    }
  } finally {
    if (handle.isAt(directory.path)) await endOrphans(directory);
    handle.close();
  }
}

/** Ends what a supervisor that was killed has left, and says whether there was one. The caller holds the lock. */
export async function endOrphans(directory: Directory): Promise<boolean> {
  const processes = readProcesses(directory);
  await Promise.all(Object.values(processes?.nodes ?? {}).map((orphan) => endProcess(orphan, GRACE_MS)));
  directory.removeEndpoint();
  removeProcesses(directory);
  // The directory has all that the bucket had, and `shoal crawl` may add to it. So each run fills a new bucket.
  rmSync(natsFolder(directory), { recursive: true, force: true });
  return processes !== undefined;
}

const natsFolder = (directory: Directory): string => join(directory.clusterFolder(), 'nats');

/** A `crawl` that was cut off while it read its seeds must not leave the cluster waiting for the rest. */
async function beginRun(directory: Directory): Promise<CatalogState | undefined> {
  const saved = await directory.catalogStore().load();
  if (!saved) return undefined;
  if (isProgramMark(saved.state.plan.given.plugin)) throw hooksAreMissing();
  const state = {
    ...newRun(saved.state, Date.now()),
    seeds: { ...saved.state.seeds, loading: undefined },
  };
  await directory.catalogStore().save(state, saved.revision);
  return state;
}

class Supervisor {
  readonly #children = new Map<string, Child>();
  readonly #self = identify(process.pid);
  readonly #inode: string | undefined;
  readonly #roster: Roster;
  readonly #log: Log;

  constructor(
    private readonly directory: Directory,
    private readonly options: SupervisorOptions,
    private readonly addresses: Addresses,
    private readonly handle: DirectoryHandle,
  ) {
    this.#inode = inodeOf(directory.path);
    this.#roster = new Roster(directory);
    const path = logPath(directory, 'supervisor');
    closeSync(openLog(path));
    this.#log = jsonLog('supervisor', (line) => evenOnFullDisk(() => appendFileSync(path, line)));
  }

  /** Resolves once every process has ended: for the signal, or because the directory is no longer at its path. */
  async run(onStarted: () => void): Promise<void> {
    const { directory, options, addresses } = this;
    // Those that are not shards, in the order in which they start. They stop in the opposite order, after the shards.
    const services = [
      natsProgram(natsFolder(directory), addresses.nats, directory.token()),
      this.#node('catalog', ['catalog', '--listen', addresses.catalog, ...options.flags.catalog]),
      this.#node('prober', ['prober']),
      this.#shoal('serve', ['serve', '--listen', addresses.api, ...options.flags.serve]),
    ];
    const shardIds = (): string[] =>
      [...this.#children.keys()].filter((id) => !services.some(({ name }) => name === id));
    try {
      for (const program of services) this.#start(program);
      directory.keepEndpoint({ catalog: addresses.catalog, pid: process.pid, kind: 'cluster' });
      await this.#followRoster([]);
      onStarted();
      while (!options.signal.aborted) {
        await sleep(LOOK_EVERY_MS);
        if (!this.handle.isAt(directory.path)) break;
        evenOnFullDisk(() => this.#restoreFiles(shardIds()));
        await this.#followRoster(shardIds()).catch((error: unknown) => this.#log('error', messageOf(error)));
        for (const name of ['supervisor', ...this.#children.keys()])
          evenOnFullDisk(() => trimLog(logPath(directory, name)));
      }
    } finally {
      await Promise.all(shardIds().map((id) => this.#stop(id)));
      for (const { name } of services.reverse()) await this.#stop(name);
    }
  }

  /** Without them its shards would be stopped, and `cluster down` would not find it. */
  #restoreFiles(running: readonly string[]): void {
    if (!existsSync(join(this.directory.path, MANIFEST))) return;
    this.#roster.restore(running);
    if (!readProcesses(this.directory)) this.#record();
  }

  async #followRoster(running: readonly string[]): Promise<void> {
    const wanted = this.#roster.ids();
    for (const id of wanted) if (!this.#children.has(id)) this.#start(this.#shard(id));
    await Promise.all(running.filter((id) => !wanted.includes(id)).map((id) => this.#stop(id)));
  }

  #shard(id: string): Program {
    const isDone = async (): Promise<boolean> => {
      const isDrained = (await this.directory.catalogStore().load())?.state.members[id]?.state === 'drained';
      if (isDrained) this.#roster.remove(id);
      return isDrained;
    };
    return { ...this.#node(id, ['shard', '--id', id, ...this.options.flags.shard]), isDone };
  }

  #node(name: string, words: readonly string[]): Program {
    return this.#shoal(name, [...words, '--nats', `nats://${this.addresses.nats}`]);
  }

  #shoal(name: string, words: readonly string[]): Program {
    const args = [SHOAL, ...words, '--dir', this.directory.path];
    // Variables that place a node of a larger cluster are not meant for these.
    const inherited = Object.entries(process.env).filter(
      ([key]) => !/^SHOAL_(ID|LISTEN|ADVERTISE|METRICS|TLS_\w+)$/.test(key),
    );
    const env = { ...Object.fromEntries(inherited), SHOAL_SUPERVISED: '1' };
    return { name, command: process.execPath, args, env, isShoal: true };
  }

  #start(program: Program): void {
    const child = new Child(program, logPath(this.directory, program.name), this.#log, () => this.#record());
    this.#children.set(program.name, child);
  }

  async #stop(name: string): Promise<void> {
    await this.#children.get(name)?.stop();
    this.#children.delete(name);
  }

  #record(): void {
    const running = [...this.#children].flatMap(([name, child]) => (child.process ? [[name, child.process]] : []));
    const processes = {
      supervisor: this.#self,
      inode: this.#inode,
      nats: `nats://${this.addresses.nats}`,
      nodes: Object.fromEntries(running),
      http: Object.fromEntries([...this.#children].flatMap(([name, { http }]) => (http ? [[name, http]] : []))),
    };
    if (this.handle.isAt(this.directory.path)) evenOnFullDisk(() => writeProcesses(this.directory, processes));
  }
}

/** The nodes are worth more than a note about them. */
const evenOnFullDisk = orUndefined<void>;
