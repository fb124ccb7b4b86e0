// A web of many hosts that link to each other, the same for the same seed, behind one server and one DNS server.
//
// Each host has a chain of pages. Every page also links to a leaf on another host that nothing else links to, so a
// crawl that loses one link between hosts ends with a URL fewer.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ExecutionContext } from 'ava';
import { startDnsServer } from './dns-server.js';
import { seededRandom } from './random.js';
import { linksTo, type Reply, type Routes, redirect } from './site.js';
import { WebLog } from './web-log.js';

type WebShape = Readonly<{
  seed: number;
  hosts: number;
  /** The length of each host's chain. With `Infinity` no crawl can finish before `seal` is called. */
  pages: number;
  /** An answer takes up to this long, so that a second request to its host would find it open. */
  latencyMs?: number;
}>;

export type GeneratedWeb = Awaited<ReturnType<typeof startGeneratedWeb>>;

const NOT_FOUND: Reply = { status: 404, body: 'Not found' };
const typed = (type: string, body: string): Reply => ({ headers: { 'content-type': type }, body });

export async function startGeneratedWeb(t: ExecutionContext, { seed, hosts: count, pages, latencyMs = 20 }: WebShape) {
  // Every tenth host shares a site, and so a shard, with the one before it.
  const hosts = Array.from({ length: count }, (_, at) =>
    at % 10 === 9 ? `docs.site${at - 1}.test` : `site${at}.test`,
  );
  const overrides = new Map<string, Routes>();
  const log = new WebLog(t);
  const latencies = seededRandom(seed);
  let chainLength = pages;
  let furthestPage = 0;

  const url = (host: string, path = '/') => `http://${host}:${port}${path}`;
  const urlAt = (at: number, path?: string) => url(hosts[at % count]!, path);

  function home(at: number): Reply {
    const neighbours = [urlAt(2 * at + 1), urlAt(2 * at + 2), url(`nowhere${at % 3}.test`)];
    const assets = `<link rel="stylesheet" href="/site.css"><script src="${urlAt(at + 1, '/app.js')}"></script>`;
    return { body: `<title>${hosts[at]}</title>${assets}${linksTo('/page/0', ...neighbours)}` };
  }

  function page(at: number, n: number): Reply {
    if (n >= chainLength) return NOT_FOUND;
    furthestPage = Math.max(furthestPage, n);
    const random = seededRandom(seed * 1_000_003 + n * count + at);
    const elsewhere = (path: string) => urlAt(at + 1 + random.below(count - 1), path);
    const leaf = random.pick(['leaf', 'leaf', 'leaf', 'moved', 'away', 'missing', 'private']);
    const links = [`/page/${n + 1}`, elsewhere(`/${leaf}/${at}-${n}`), elsewhere(`/page/${random.below(n + 1)}`), '/'];
    return { body: `<title>Page ${n} of ${hosts[at]}</title>${linksTo(...links)}` };
  }

  function generated(at: number, path: string): Reply {
    const [, folder = '', name = ''] = path.split('/');
    switch (folder) {
      case '':
        return home(at);
      case 'robots.txt':
        return at % 4 === 3 ? NOT_FOUND : typed('text/plain', 'User-agent: *\nDisallow: /private/\n');
      case 'site.css':
        return typed('text/css', `@import url("${urlAt(0, '/base.css')}");`);
      case 'base.css':
        return typed('text/css', 'body { margin: 0 }');
      case 'app.js':
        return typed('text/javascript', 'void 0;');
      case 'page':
        return page(at, Number(name));
      case 'leaf':
      case 'private':
        return { body: `<title>Leaf ${name}</title>${linksTo('/')}` };
      case 'moved':
        return redirect(`/leaf/${name}`, 301);
      case 'away':
        return redirect(urlAt(at + 1, `/leaf/${name}`));
      default:
        return NOT_FOUND;
    }
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [host = ''] = (request.headers.host ?? '').split(':');
    const path = request.url ?? '';
    const markAnswered = log.begin(host, path, response);
    await sleep(latencies.below(latencyMs + 1));
    const routes = overrides.get(host);
    const route =
      routes?.[path] ?? routes?.['*'] ?? (hosts.includes(host) ? generated(hosts.indexOf(host), path) : NOT_FOUND);
    const reply = (typeof route === 'function' ? await route(request, response) : route) as string | Reply | undefined;
    if (reply === undefined || response.headersSent) return;
    const { status = 200, headers, body }: Reply = typeof reply === 'string' ? { body: reply } : reply;
    markAnswered();
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  }

  // A connection that the server closes as a request sets out would make the crawler ask again.
  const server = createServer({ keepAliveTimeout: 0 }, answer);
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  t.teardown(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const dns = await startDnsServer(t, (name) =>
    hosts.includes(name) || overrides.has(name) ? ['127.0.0.1'] : undefined,
  );

  return {
    hosts,
    url,
    log,
    /** Every host can be reached from here. */
    seed: urlAt(0),
    /** The settings that let a crawl see all of this web, and nothing else. */
    flags: ['--scope', 'web', '--assets', 'code', '--dns', dns.address, '--allow-net', '127.0.0.1/32'],
    /** Puts routes before a host's generated ones, or adds a host that has only these. */
    override(host: string, routes: Routes): void {
      overrides.set(host, { ...overrides.get(host), ...routes });
    },
    /** Ends the chains after the furthest page served so far. Every answer given until now stays true. */
    seal(): void {
      chainLength = Math.min(chainLength, furthestPage + 1);
    },
  };
}
