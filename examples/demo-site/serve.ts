// Serves public/ on a free loopback port, with one redirect.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';

const REDIRECTS = new Map([['/fish/pilchard.html', '/fish/sardine.html']]);
const TYPES = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
]);

export type DemoSite = Readonly<{ url: string; close(): void }>;

export async function serveDemoSite(): Promise<DemoSite> {
  const server = createServer((request, response) => void answer(request.url ?? '/', response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

async function answer(target: string, response: ServerResponse): Promise<void> {
  // Parsing removes every `..`, so the path stays inside public/.
  const path = URL.parse(target, 'http://demo.test')?.pathname ?? '/';
  const location = REDIRECTS.get(path);
  if (location !== undefined) return void response.writeHead(301, { location }).end();
  const file = path.endsWith('/') ? `${path}index.html` : path;
  try {
    const body = await readFile(new URL(`./public${file}`, import.meta.url));
    response.writeHead(200, { 'content-type': TYPES.get(extname(file)) ?? 'text/plain' }).end(body);
  } catch {
    response.writeHead(404, { 'content-type': 'text/plain' }).end('No such page.\n');
  }
}
