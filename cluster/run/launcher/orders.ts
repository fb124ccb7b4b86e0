// What `shoal cluster` asks of a supervisor that runs in another process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { codeOf, messageOf, ShoalError } from '../../../src/base/errors.js';
import type { Client } from '../../client/client.js';
import { openClient } from '../../client/open.js';
import { Directory } from '../../directory/directory.js';
import { GRACE_MS } from './child.js';
import { logPath } from './log-files.js';
import { endProcess, readProcesses, runningSupervisor } from './processes.js';
import { Roster } from './roster.js';
import { endOrphans, SHOAL } from './supervisor.js';

const LOOK_EVERY_MS = 100;
// A large store can take this long to open after a crash.
const JOIN_WAIT_MS = 120_000;
const API_WAIT_MS = 15_000;

/** Runs `shoal WORDS` in the background, and resolves when it says that it has started. Its refusal is thrown. */
export async function detach(words: readonly string[]): Promise<void> {
  const child = spawn(process.execPath, [SHOAL, ...words], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const said = child.stderr ? text(child.stderr).catch(() => '') : '';
  const hasStarted = await Promise.race([
    once(child, 'message').then(() => true),
    once(child, 'exit').then(() => false),
  ]);
  if (!hasStarted) {
    // It is printed again, with the command's name before it.
    const refusal = (await said).trim().replace(/^shoal: /, '');
    const message = refusal || 'The supervisor ended as it started. Run it without --detach to see why.';
    throw new ShoalError('NOT_STARTED', child.exitCode === 2 ? 'input' : 'halted', message);
  }
  child.disconnect();
  child.unref();
}

/** Waits until the shards are up. In a crawl without seeds, where that takes no time, also until they have their ranges. */
export async function awaitShards(directory: Directory, ids = new Roster(directory).ids()): Promise<Status> {
  const deadlineMs = performance.now() + JOIN_WAIT_MS;
  const client = await openClient({ dir: directory.path });
  try {
    for (;;) {
      const status = await statusIfAny(client);
      const absent = ids.find((id) => !status?.shards.some((shard) => shard.id === id && hasJoined(shard)));
      if (status && absent === undefined && (status.seeds > 0 || status.movingRanges === 0)) return status;
      if (performance.now() > deadlineMs || !runningSupervisor(directory)) {
        const name = (status && absent) ?? 'catalog';
        throw new ShoalError('NOT_STARTED', 'halted', `${name} has not come up. See ${logPath(directory, name)}`);
      }
      await sleep(LOOK_EVERY_MS);
    }
  } finally {
    await client.close();
  }
}

/** HOST:PORT of the HTTP API, or `undefined` where it does not come up. The crawl does not need it. */
export async function awaitApi(directory: Directory): Promise<string | undefined> {
  for (const deadlineMs = performance.now() + API_WAIT_MS; ; await sleep(LOOK_EVERY_MS)) {
    const address = readProcesses(directory)?.http?.serve;
    if (address || performance.now() > deadlineMs || !runningSupervisor(directory)) return address;
  }
}

const hasJoined = ({ pid, state }: Status['shards'][number]): boolean => pid !== undefined || state === 'drained';

/** Gives the new shard's id, once it has joined. */
export async function addShard(directory: Directory): Promise<string> {
  if (!runningSupervisor(directory)) {
    const message = `No cluster is running in ${directory.path}. Start one with \`shoal cluster up --shards N\`.`;
    throw new ShoalError('NO_CLUSTER', 'input', message);
  }
  const id = new Roster(directory).add((await directory.catalogStore().load())?.state);
  await awaitShards(directory, [id]);
  return id;
}

type Observer = Readonly<{ onStatus(status: Status): void; onOutage(why: string): void }>;

/** Waits through restarts of the catalog, until the shard has left the crawl. */
export async function awaitLeaving(client: Client, id: string, observer: Observer): Promise<string> {
  let told: string | undefined;
  const tell = (why: string): void => {
    if (why !== told) observer.onOutage(why);
    told = why;
  };
  for (let heardAtMs = performance.now(); performance.now() - heardAtMs < JOIN_WAIT_MS; await sleep(LOOK_EVERY_MS)) {
    const status = await statusIfAny(client, tell);
    if (!status) continue;
    heardAtMs = performance.now();
    const state = status.shards.find((shard) => shard.id === id)?.state;
    if (state === 'drained' || state === 'lost') return state;
    observer.onStatus(status);
  }
  throw new ShoalError('UNREACHABLE', 'halted', 'The catalog no longer answers. The drain goes on when it is back.');
}

/** Resolves once every process has ended. False where there was no cluster. */
export async function bringDown(directory: Directory): Promise<boolean> {
  const supervisor = runningSupervisor(directory);
  // It gives the shards, the catalog and nats-server their time, one after the other.
  if (supervisor) await endProcess(supervisor, 4 * GRACE_MS);
  if (!readProcesses(directory)) return supervisor !== undefined;
  const { release } = await Directory.lock(directory.path, { create: false });
  return endOrphans(directory).finally(release);
}

function statusIfAny(client: Client, onOutage?: (why: string) => void): Promise<Status | undefined> {
  return client.status().catch((error: unknown) => {
    if (codeOf(error) !== 'UNREACHABLE') throw error;
    onOutage?.(messageOf(error));
    return undefined;
  });
}
