// Tells a folder from its copies, and a process from those that have its pid later.
//
// Invariant: a file that names a process is believed only in the folder that it was written in, and only while that
// very process lives. So a copy, a snapshot or a restored backup is a stopped crawl, whatever its files say.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../../src/base/errors.js';
import { LOCK } from './layout.js';

export type Process = Readonly<{ pid: number; started?: string }>;

/** The same by any path and after a rename. The open lock file keeps the number from going to another folder. */
export function inodeOf(path: string): string | undefined {
  const stats = orUndefined(() => statSync(path, { bigint: true }));
  return stats && `${stats.dev}:${stats.ino}`;
}

/** Whether the process `pid` wrote this very folder's file, which names the folder as `inode`. */
export function wasWrittenIn(folder: string, inode: string | undefined, pid: number): boolean {
  return inode === undefined ? hasLockOpen(pid, folder) : inode === inodeOf(folder);
}

/** For the files of an older shoal, which name no folder. Only Linux can tell. */
function hasLockOpen(pid: number, folder: string): boolean {
  if (process.platform !== 'linux') return true;
  const lock = inodeOf(join(folder, LOCK, 'LOCK'));
  const fds = orUndefined(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return lock !== undefined && fds.some((fd) => inodeOf(`/proc/${pid}/fd/${fd}`) === lock);
}

export function isProcess(value: unknown): value is Process {
  const pid = (value as Partial<Process> | null | undefined)?.pid;
  return typeof pid === 'number' && Number.isInteger(pid) && pid > 0;
}

export const identify = (pid: number): Process => ({ pid, started: startOf(pid) });

export const isAlive = ({ pid, started }: Process): boolean => started !== undefined && startOf(pid) === started;

/** `undefined` for a process that has ended, even if nobody has collected it. */
function startOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    // The time is compared as text, between processes whose languages and zones may differ.
    const options = { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' } } as const;
    const { stdout } = spawnSync('ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], options);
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
