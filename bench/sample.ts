// Usage: npx tsx bench/sample.ts URL…            samples each site, and holds it against a full crawl
//        npx tsx bench/sample.ts --generated SEED   the same for 50,000 generated pages, ranked from their graph
// FULL=DIR names a full crawl of the sites that is there already. Build first.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { agreementOf, TOP } from '../cluster/answers/sample/rule.js';
import { bestFirst } from '../cluster/answers/sample/scores.js';
import { exactScores, generateSite } from './sample-site.js';

const SHOAL = fileURLToPath(new URL('../dist/bin/shoal.js', import.meta.url));
const GENERATED_PAGES = 50_000;
const scratch = await mkdtemp(join(tmpdir(), 'shoal-sample-'));

type Line = { url: string; stopReason: string; pages: number; scored: number; top: { url: string }[] };

async function shoal(...args: string[]): Promise<Line[]> {
  const { stdout } = await promisify(execFile)(process.execPath, [SHOAL, ...args, '--json'], { maxBuffer: 2 ** 28 });
  return JSON.parse(`[${stdout.trim().replaceAll('\n', ',')}]`);
}

async function measure(url: string, ranking: string[]): Promise<void> {
  const dir = await mkdtemp(join(scratch, 'sample-'));
  for (const pass of ['first', 'later']) {
    const { stopReason, pages, scored, top } = (await shoal('sample', url, '--dir', dir)).at(-1) as Line;
    const found = top.map((page) => page.url);
    const shared = Math.round(TOP * agreementOf(found, ranking));
    const size = pass === 'first' ? pages : scored;
    const share = `${((100 * size) / ranking.length).toFixed(1)}%`;
    console.log(`${url} ${pass} pass: ${stopReason}, ${size} of ${ranking.length} pages (${share}), ${shared} shared`);
  }
}

async function measureGenerated(seed: number): Promise<void> {
  const links = generateSite(GENERATED_PAGES, seed);
  const server = createServer((request, response) => {
    const targets = links[Number(request.url?.slice('/p'.length))];
    response.writeHead(targets ? 200 : 404, { 'content-type': 'text/html' });
    response.end(`<title>${targets ? request.url : ''}</title>${targets?.map((to) => `<a href="/p${to}">${to}</a>`)}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const urlOf = (page: number): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}/p${page}`;
  const scores = await exactScores(links);
  await measure(urlOf(0), bestFirst(scores).map(urlOf)).finally(() => server.close());
}

async function measureSites(urls: string[]): Promise<void> {
  const full = process.env.FULL ?? join(scratch, 'full');
  if (!process.env.FULL) await shoal('crawl', ...urls, '--dir', full);
  const ranking = (await shoal('rank', '--dir', full)).map((page) => page.url);
  for (const url of urls) {
    const ofSite = ranking.filter((page) => new URL(page).origin === new URL(url).origin);
    await measure(url, ofSite);
  }
}

const args = process.argv.slice(2);
try {
  await (args[0] === '--generated' ? measureGenerated(Number(args[1] ?? 1)) : measureSites(args));
} finally {
  await rm(scratch, { recursive: true });
}
