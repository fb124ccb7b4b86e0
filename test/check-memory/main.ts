// `make test-check-memory`: the peak memory of `shoal check` on more and more links, each of which becomes a finding.
// The links lead to a second server on loopback, which the address guard refuses. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { orUndefined } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';

const MAX_MB = 900;
const LINKS_A_PAGE = 500;
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20_000, 200_000, 500_000];

async function serve(address: string, listener: RequestListener): Promise<string> {
  const server = createServer(listener).unref();
  await once(server.listen(0, address), 'listening');
  return `http://${address}:${(server.address() as AddressInfo).port}`;
}

const anchors = (length: number, href: (at: number) => string): string =>
  Array.from({ length }, (_, at) => `<a href="${href(at)}">Link number ${at}</a>`).join('');

const outside = await serve('127.0.0.2', (_, response) => response.end());
for (const links of counts) {
  const site = await serve('127.0.0.1', ({ url = '' }, response) => {
    if (url !== '/' && !url.startsWith('/page')) return void response.writeHead(404).end();
    const body =
      url === '/'
        ? anchors(links / LINKS_A_PAGE, (at) => `/page${at}`)
        : anchors(LINKS_A_PAGE, (at) => `${outside}${url}/a-rather-long-slug-${at}#part${at}`);
    response.writeHead(200, { 'content-type': 'text/html' }).end(body);
  });
  const args = [packageFile('dist/bin/shoal.js'), 'check', site, '--json'];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  let [peakMb, findings] = [0, 0];
  createInterface(child.stdout).on('line', () => findings++);
  const watch = setInterval(() => {
    const status = orUndefined(() => readFileSync(`/proc/${child.pid}/status`, 'utf8')) ?? '';
    peakMb = Math.max(peakMb, Math.round(Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? 0) / 1000));
  }, 100);
  const [code] = await once(child, 'close');
  clearInterval(watch);
  console.log({ links, peakMb });
  assert.deepEqual({ code, findings }, { code: 0, findings: links });
  assert(peakMb > 0 && peakMb < MAX_MB, `${peakMb} MB`);
}
