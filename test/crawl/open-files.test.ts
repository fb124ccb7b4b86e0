import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import test from 'ava';
import { startDnsServer } from '../support/dns-server.js';
import { scratchDir } from '../support/scratch.js';
import { SHOAL } from '../support/shoal.js';
import { startSite } from '../support/site.js';

// Only Linux tells a process its limit.
const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a crawl of more hosts than it may open files fetches them all, with no retry', async (t) => {
  const site = await startSite(t, { '/robots.txt': '', '/': () => sleep(100, 'page') });
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const seeds = Array.from({ length: 400 }, (_, at) => `http://host${at}.test:${site.port}/`);
  const flags = ['--dir', scratchDir(t), '--dns', dns.address, '--delay', '20ms', '--retries', '0', '--no-sitemaps'];
  const command = [process.execPath, SHOAL, 'crawl', ...seeds, ...flags, '--json'];
  const { stdout } = await promisify(execFile)('sh', ['-c', 'ulimit -n 256 && exec "$@"', 'sh', ...command]);
  t.like(JSON.parse(stdout), { state: 'finished', fetched: 400, failed: 0 });
  t.is(site.asked.length, 800);
});
