// Crawls 400 healthy hosts alone, then beside 100 that are slow, dead, lying or traps, and compares.
// Any arguments go to shoal: with --max-time 50s it does not wait for the traps to end.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { startGeneratedWeb } from '../test/support/generated-web.js';
import { type Handler, linksTo } from '../test/support/site.js';

const SHOAL = fileURLToPath(new URL('../dist/bin/shoal.js', import.meta.url));
const HTML = { 'content-type': 'text/html' };
const BOMB = gzipSync(Buffer.alloc(200e6, ' '));
const TEN_PAGES = Array.from({ length: 10 }, (_, n) => `/${n}`);

/** A sound home page, and `rest` for the ten pages that it links to. */
const behindHome =
  (rest: Handler): Handler =>
  (request, response) =>
    request.url === '/' ? linksTo(...TEN_PAGES) : rest(request, response);

const SICKNESSES: Record<string, Handler> = {
  slow: behindHome(() => sleep(5000, 'At last')),
  silent: behindHome(() => undefined),
  dead: (request) => void request.socket.destroy(),
  failing: behindHome(() => ({ status: 503 })),
  short: behindHome((_, response) => {
    response.writeHead(200, { ...HTML, 'content-length': '9000' }).write('<p>', () => response.destroy());
  }),
  bomb: behindHome(() => ({ headers: { 'content-encoding': 'gzip' }, body: BOMB })),
  endless: behindHome((_, response) => {
    const timer = setInterval(() => response.write(' '.repeat(1000)), 100);
    response.writeHead(200, HTML).on('close', () => clearInterval(timer));
  }),
  paths: () => linksTo('again/'),
  calendar({ url = '' }) {
    const month = Date.parse(url.split('=')[1] ?? '2026-01');
    return linksTo(`/calendar?month=${new Date(month + 32 * 86_400_000).toISOString().slice(0, 7)}`);
  },
  sessions: () => linksTo(`/?PHPSESSID=${crypto.randomUUID().replaceAll('-', '')}`),
};

async function crawl(sickCount: number): Promise<void> {
  const teardowns: (() => unknown)[] = [];
  const scope = { teardown: (undo: () => unknown) => void teardowns.push(undo) };
  const web = await startGeneratedWeb(scope as never, { seed: 1, hosts: 400, pages: 12 });
  const sick = Array.from({ length: sickCount }, (_, at) => {
    const [name, handler] = Object.entries(SICKNESSES)[at % Object.keys(SICKNESSES).length] as [string, Handler];
    const host = `${name}${at}.test`;
    web.override(host, { '*': handler, '/robots.txt': { status: 404 }, '/sitemap.xml': { status: 404 } });
    return host;
  });
  const work = mkdtempSync(join(tmpdir(), 'shoal-bench-'));
  writeFileSync(join(work, 'seeds'), [...sick, ...web.hosts].map((host) => web.url(host)).join('\n'));

  const startedAtMs = performance.now();
  const flags = [
    ...web.flags,
    ...process.argv.slice(2),
    '--delay',
    '500ms',
    '--seeds',
    join(work, 'seeds'),
    '--dir',
    join(work, 'crawl'),
  ];
  const timed = ['-f', '%M', '-o', join(work, 'peak'), process.execPath, SHOAL, 'crawl', '--json', ...flags];
  const child = spawn('/usr/bin/time', timed, { stdio: ['ignore', 'pipe', 'ignore'] });
  const [output] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);

  const seconds = (atMs: number): string => ((atMs - startedAtMs) / 1000).toFixed(1);
  const lastHealthy = web.log.requests.findLast(({ host }) => !sick.includes(host));
  const peakMb = Math.round(Number(readFileSync(join(work, 'peak'), 'utf8')) / 1024);
  const { state, byOutcome } = JSON.parse(output.join(''));
  console.log(`${sickCount} sick hosts: the healthy ones took ${seconds(lastHealthy?.startedAtMs ?? 0)} s.`);
  console.log(`  ${state} after ${seconds(performance.now())} s, at most ${peakMb} MB: ${JSON.stringify(byOutcome)}`);
  for (const undo of teardowns) await undo();
  rmSync(work, { recursive: true });
}

await crawl(0);
await crawl(100);
