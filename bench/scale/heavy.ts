// Crawls pages and sitemaps with very many links, and asks for the status all the while.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HEAVY_CASES, type HeavyCase, startHeavyWeb } from './heavy-web.js';
import { ask, interruption, Program } from './program.js';
import { type Cell, printTable } from './table.js';

const SAMPLE_MS = 100;
const STATUS_GAP_MS = 1000;
const HEADS = [
  'Case',
  'URLs',
  'Requests',
  'Repeated',
  'Seconds',
  'CPU s',
  'Peak MB',
  'Longest without a commit, s',
  'Slowest status, s',
  'Idle, s',
];

export async function measureHeavy(names: readonly string[], folder: string): Promise<void> {
  const rows: Cell[][] = [];
  for (const name of names) {
    if (interruption.signal.aborted) break;
    rows.push([name, ...(await measure(HEAVY_CASES[name] as HeavyCase, join(folder, `heavy-${name}`)))]);
    console.error(
      rows
        .at(-1)
        ?.map((cell) => (typeof cell === 'number' ? +cell.toFixed(1) : cell))
        .join(' '),
    );
  }
  printTable('Heavy pages. The last column is what `status` takes once the crawl has ended.', HEADS, rows);
}

async function measure(shape: HeavyCase, dir: string): Promise<Cell[]> {
  const web = await startHeavyWeb(shape);
  const crawl = (...args: string[]) => Program.shoal('crawl', '--dir', dir, ...args);
  try {
    let crawler = crawl(...web.seeds, '--allow-net', '127.0.0.0/8', ...shape.flags);
    if (shape.resumedWith) {
      await crawler.ended;
      crawler.check();
      crawler = crawl(...shape.resumedWith);
    }
    const [usage, ...waits] = await Promise.all([
      lastUsage(crawler),
      longestWithoutCommit(crawler, dir, web.asked),
      slowestStatus(crawler, dir, web.asked),
    ]);
    const idle = await timedStatus(dir);
    const urls = Object.values<number>(idle.status.byOutcome).reduce((sum, count) => sum + count, 0);
    const repeated = web.asked.length - new Set(web.asked).size;
    return [urls, web.asked.length, repeated, usage.seconds, usage.cpuMs / 1000, usage.peakMb, ...waits, idle.seconds];
  } finally {
    web.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

async function lastUsage(crawler: Program) {
  let last = crawler.usage();
  for (; crawler.isRunning; await sleep(SAMPLE_MS)) {
    const usage = crawler.usage();
    if (usage.memoryMb > 0) last = usage;
    if (interruption.signal.aborted) await crawler.stop();
  }
  crawler.check();
  return { ...last, seconds: crawler.seconds };
}

/** Each commit is a write to RocksDB's log. */
async function longestWithoutCommit(crawler: Program, dir: string, asked: readonly string[]): Promise<number> {
  let longestMs = 0;
  for (; crawler.isRunning; await sleep(SAMPLE_MS)) {
    if (asked.length === 0) continue;
    const shards = join(dir, 'shards');
    const writtenMs = readdirSync(shards, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.log'))
      .flatMap((name) => statSync(join(shards, name), { throwIfNoEntry: false })?.mtimeMs ?? []);
    if (writtenMs.length > 0) longestMs = Math.max(longestMs, Date.now() - Math.max(...writtenMs));
  }
  return longestMs / 1000;
}

async function slowestStatus(crawler: Program, dir: string, asked: readonly string[]): Promise<number> {
  let slowest = 0;
  for (; crawler.isRunning; await sleep(STATUS_GAP_MS)) {
    // Before the first request there may be no crawl to ask.
    if (asked.length > 0) slowest = Math.max(slowest, (await timedStatus(dir)).seconds);
  }
  return slowest;
}

async function timedStatus(dir: string) {
  const startedMs = performance.now();
  const status = JSON.parse(await ask('status', '--dir', dir, '--json'));
  return { status, seconds: (performance.now() - startedMs) / 1000 };
}
