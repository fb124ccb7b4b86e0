// A web site on a loopback address, which remembers what it was asked.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ExecutionContext } from 'ava';

export type Reply = { status?: number; headers?: Record<string, string | string[]>; body?: string | Buffer };
/** Text is an HTML page. A handler that gives nothing has answered by itself, or means never to. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;
export type Routes = Record<string, string | Reply | Handler>;
type Asked = { path: string; headers: IncomingHttpHeaders; startedAtMs: number; endedAtMs?: number };
export type Site = { origin: string; port: number; asked: Asked[]; url(path?: string): string; paths(): string[] };

export const linksTo = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join('');
export const redirect = (location: string, status = 302): Reply => ({ status, headers: { location } });

/** Routes are by path and query, and may be changed later. `*` takes the rest, which otherwise get a 404. */
export async function startSite(t: ExecutionContext, routes: Routes, address = '127.0.0.1'): Promise<Site> {
  const asked: Asked[] = [];
  const server = createServer(async (request, response) => {
    const entry: Asked = { path: request.url ?? '', headers: request.headers, startedAtMs: Date.now() };
    asked.push(entry);
    response.on('close', () => {
      entry.endedAtMs = Date.now();
    });
    const route = routes[entry.path] ?? routes['*'] ?? { status: 404 };
    const reply = (typeof route === 'function' ? await route(request, response) : route) as string | Reply | undefined;
    if (reply === undefined || response.headersSent) return;
    const { status = 200, headers, body }: Reply = typeof reply === 'string' ? { body: reply } : reply;
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  });
  await once(server.listen(0, address), 'listening');
  t.teardown(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const origin = `http://${address}:${port}`;
  const paths = () => asked.map(({ path }) => path).filter((path) => path !== '/robots.txt' && path !== '/sitemap.xml');
  return { origin, port, asked, url: (path = '/') => origin + path, paths };
}
