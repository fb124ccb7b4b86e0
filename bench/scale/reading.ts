// The reading commands, on the store that a crawl has left.
import { setTimeout as sleep } from 'node:timers/promises';
import { hostName } from './pages.js';
import { interruption, Program } from './program.js';
import { type Cell, figure, printTable } from './table.js';

const PROGRESS_SECONDS = 30;

export const READERS: Readonly<Record<string, readonly string[]>> = {
  pages: ['pages'],
  // The host that has the most links.
  backlinks: ['backlinks', hostName(0)],
  rank: ['rank'],
  report: ['report'],
  export: ['export'],
};

export async function measureReading(dir: string, names: readonly string[], capSeconds: number): Promise<void> {
  const rows: Cell[][] = [];
  for (const name of names) {
    if (interruption.signal.aborted) break;
    const reader = Program.shoal(...(READERS[name] ?? []), '--dir', dir);
    let usage = reader.usage();
    const show = () =>
      console.error(`${name}: ${figure(reader.seconds)} s, ${figure(reader.lines)} lines, ${figure(usage.peakMb)} MB`);
    const progress = setInterval(show, PROGRESS_SECONDS * 1000);
    while (reader.isRunning && reader.seconds < capSeconds && !interruption.signal.aborted) {
      const now = reader.usage();
      if (now.peakMb > 0) usage = now;
      await sleep(50);
    }
    clearInterval(progress);
    show();
    const isCut = reader.isRunning || interruption.signal.aborted;
    reader.check();
    rows.push([name, isCut ? 'no' : 'yes', reader.seconds, usage.cpuMs / 1000, usage.peakMb, reader.lines]);
    await reader.stop('SIGKILL');
  }
  const heads = ['Command', 'Finished', 'Seconds', 'CPU seconds', 'Peak MB', 'Lines printed'];
  printTable(`reading: each command is stopped after ${figure(capSeconds)} s`, heads, rows);
}
