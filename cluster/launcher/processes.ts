// `cluster/processes.json`: what the supervisor has started. A pid is used again once its process has gone, so each
// is recorded with its start time, and no process is signalled unless both match.
import { spawnSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Directory } from '../directory/directory.js';
import { parseObject, readText } from '../directory/safe-files.js';

export type Process = Readonly<{ pid: number; started?: string }>;
export type Processes = Readonly<{
  supervisor: Process;
  nats: string;
  nodes: Readonly<Record<string, Process>>;
  /** HOST:PORT of each node's /metrics and /healthz. That of `serve` has the API too. */
  http?: Readonly<Record<string, string>>;
}>;

const POLL_MS = 25;

const pathIn = (directory: Directory): string => join(directory.clusterFolder(), 'processes.json');
/** For Prometheus's `file_sd_configs`. */
const targetsIn = (directory: Directory): string => join(directory.clusterFolder(), 'prometheus.json');

export function readProcesses(directory: Directory): Processes | undefined {
  const processes = parseObject<Processes>(readText(pathIn(directory)) ?? '');
  return processes?.supervisor && processes.nodes ? (processes as Processes) : undefined;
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

export const identify = (pid: number): Process => ({ pid, started: startOf(pid) });

export const isAlive = ({ pid, started }: Process): boolean => started !== undefined && startOf(pid) === started;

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

/** `undefined` for a process that has ended, even if nobody has collected it. */
function startOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8' });
    return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(stdout ?? '')?.[1];
  }
  try {
    // proc(5): the state is the first field after the name, the threads the 18th, and the start the 20th.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z' && fields[17] === '1') return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}
