// How soon each list of the dashboard has its first rows, straight after a start of the server and then again.
// Usage: npx tsx bench/lists.ts CRAWL_DIRECTORY (on Linux, for the CPU and memory figures)
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const [dir] = process.argv.slice(2);
if (!dir) throw new Error('Name the directory of a finished crawl.');
const SHOAL = join(import.meta.dirname, '../dist/bin/shoal.js');
const TICKS_A_SECOND = 100;

async function withServer(work: (measure: (path: string) => Promise<string>) => Promise<unknown>): Promise<void> {
  const args = [SHOAL, 'serve', '--dir', dir as string, '--listen', '127.0.0.1:0', '--json'];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const { url, link } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const headers = { authorization: `Bearer ${link.split('token=')[1]}` };
  const proc = (name: string) => readFileSync(`/proc/${server.pid}/${name}`, 'utf8');
  const cpu = () =>
    proc('stat')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_A_SECOND;
  async function measure(path: string): Promise<string> {
    const [startedMs, startedCpu] = [performance.now(), cpu()];
    const response = await fetch(url + path, { headers });
    let [bytes, text] = [0, ''];
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (!path.includes('format=csv')) text += Buffer.from(chunk);
    }
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    const seconds = ((performance.now() - startedMs) / 1000).toFixed(2);
    const peakMb = Math.round(Number(/VmHWM:\s*(\d+)/.exec(proc('status'))?.[1]) / 1000);
    console.log(`${seconds} s  ${(cpu() - startedCpu).toFixed(2)} CPU s  peak ${peakMb} MB  ${bytes} bytes  ${path}`);
    return text;
  }
  try {
    await work(measure);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

let [site, url, domain] = ['', '', ''];
console.log('Making what is not yet stored');
await withServer(async (measure) => {
  await measure('/check?limit=1');
  await measure('/report');
  site = JSON.parse(await measure('/domains?sort=-urls&limit=1')).items[0].domain;
  domain = JSON.parse(await measure('/domains?limit=1')).items[0].domain;
  url = encodeURIComponent(JSON.parse(await measure('/pages?depth=1&outcome=fetched&sort=url&limit=1')).items[0].url);
});

const lists = [
  '/pages?',
  '/pages?sort=-bytes',
  '/check?sources=3&sort=-fromCount',
  '/issues?sort=url',
  `/backlinks?url=${url}`,
  `/issues?page=${url}`,
  `/domains/links?domain=${domain}`,
  '/pages?contains=999',
];
for (const path of ['/report?', ...lists.map((list) => `${list}&limit=50`)]) {
  console.log('After a restart');
  await withServer(async (measure) => {
    await measure(path);
    await measure(`${path}&site=${site}`);
  });
}
console.log('Downloads');
await withServer(async (measure) => {
  for (const list of lists.slice(1)) await measure(`${list}&format=csv`);
});
