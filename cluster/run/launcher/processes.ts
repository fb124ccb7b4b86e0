// `cluster/processes.json`: what the supervisor has started. No process is signalled unless its pid, its start time
// and its directory all match.
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Directory } from '../../directory/directory.js';
import { isAlive, isProcess, type Process, wasWrittenIn } from '../../directory/identity.js';
import { parseObject, readText } from '../../directory/safe-files.js';

export type Processes = Readonly<{
  supervisor: Process;
  /** Of the directory that they run in. */
  inode?: string;
  nats: string;
  nodes: Readonly<Record<string, Process>>;
  /** HOST:PORT of each node's /metrics and /healthz. That of `serve` has the API too. */
  http?: Readonly<Record<string, string>>;
}>;

const POLL_MS = 25;

const pathIn = (directory: Directory): string => join(directory.clusterFolder(), 'processes.json');
/** For Prometheus's `file_sd_configs`. */
const targetsIn = (directory: Directory): string => join(directory.clusterFolder(), 'prometheus.json');

/** `undefined` where the file is damaged, or came with a copy of another directory. */
export function readProcesses(directory: Directory): Processes | undefined {
  const stored = parseObject<Processes>(readText(pathIn(directory)) ?? '');
  if (!isProcess(stored?.supervisor) || !stored.nodes || !Object.values(stored.nodes).every(isProcess))
    return undefined;
  return wasWrittenIn(directory.path, stored.inode, stored.supervisor.pid) ? (stored as Processes) : undefined;
}

export function writeProcesses(directory: Directory, processes: Processes): void {
  const targets = Object.entries(processes.http ?? {}).map(([node, address]) => ({
    targets: [address],
    labels: { node },
  }));
  replaceJson(targetsIn(directory), targets);
  replaceJson(pathIn(directory), processes);
}

function replaceJson(path: string, value: object): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`);
  renameSync(`${path}.new`, path);
}

export function removeProcesses(directory: Directory): void {
  for (const path of [targetsIn(directory), pathIn(directory)]) rmSync(path, { force: true });
}

export function runningSupervisor(directory: Directory): Process | undefined {
  const supervisor = readProcesses(directory)?.supervisor;
  return supervisor && isAlive(supervisor) ? supervisor : undefined;
}

/** Asks the process to stop, and kills it after `graceMs`. Resolves once it has gone. */
export async function endProcess(target: Process, graceMs: number): Promise<void> {
  const deadlineMs = performance.now() + graceMs;
  send(target, 'SIGTERM');
  // One that is frozen could not act on it.
  send(target, 'SIGCONT');
  while (isAlive(target)) {
    if (performance.now() > deadlineMs) send(target, 'SIGKILL');
    await sleep(POLL_MS);
  }
}

function send(target: Process, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch (error) {
    if (isAlive(target)) throw error;
  }
}
