// The same crawl on a cluster of one shard and of four. Every process counts: shards, catalog, NATS and the rest.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { POLITE } from './crawls.js';
import { ask, interruption, Program } from './program.js';
import { figure, printTable } from './table.js';
import { between, reaching, type Sample, watch } from './watch.js';
import { startWeb } from './web.js';

export async function measureShards(hosts: number, pages: number, folder: string): Promise<void> {
  const rows: number[][] = [];
  let aloneMs: number | undefined;
  for (const shards of [1, 4]) {
    if (interruption.signal.aborted) break;
    const web = await startWeb({ hosts }, folder);
    const dir = join(folder, `shards-${shards}`);
    rmSync(dir, { recursive: true, force: true });
    const cluster = Program.shoal('cluster', 'up', '--shards', `${shards}`, '--dir', dir);
    while (!(await isSettled(dir, shards))) {
      cluster.check();
      await sleep(1000);
    }
    await ask('add', '--dir', dir, ...web.flags, ...POLITE);
    const samples = await watch(`${shards} of the shards`, cluster, web, (last) => last.pages >= pages);
    await cluster.stop();
    web.close();
    const last = samples.at(-1) as Sample;
    const { pageRate, cpuMsPerPage, cpuMsPerRequest } = between(reaching(samples, 'pages', last.pages / 2), last);
    aloneMs ??= cpuMsPerPage;
    rows.push([shards, pageRate, cpuMsPerPage, cpuMsPerPage / aloneMs, cpuMsPerRequest, last.peakMb]);
  }
  const heads = ['Shards', 'Pages a second', 'CPU ms a page', 'Against one', 'CPU ms a request', 'Peak MB, summed'];
  printTable(`shards: ${figure(hosts)} hosts, the second half of ${figure(pages)} pages`, heads, rows);
}

async function isSettled(dir: string, shards: number): Promise<boolean> {
  const status: Partial<Status> = JSON.parse(await ask('status', '--json', '--dir', dir).catch(() => '{}'));
  return status.movingRanges === 0 && status.shards?.filter(({ state }) => state === 'up').length === shards;
}
