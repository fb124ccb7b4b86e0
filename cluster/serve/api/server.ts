// The HTTP server: checks each request, finds its route, and writes the answer or the problem.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Histogram } from 'prom-client';
import { traceOf } from '../../../src/base/trace.js';
import type { CrawlLocation } from '../../client/open.js';
import type { Log } from '../../run/log.js';
import { type Listening, listenOn } from '../../run/nodes/listen.js';
import { processRegistry } from '../../run/nodes/metrics.js';
import { dashboardFile } from '../dashboard/files.js';
import { CrawlAccess } from './crawl-access.js';
import { checkHost, checkLength, checkOrigin, checkToken, readJson } from './guard.js';
import { problemOf, refusal } from './problem.js';
import { checkQuery, RawReply, type Served } from './route.js';
import { ROUTES } from './routes.js';
import { Runner } from './runner.js';

type ServerOptions = Readonly<{
  target: CrawlLocation;
  listen: string;
  token: string;
  /** Names that the server goes by, beside localhost and addresses. */
  hostNames: readonly string[];
  allowNet: readonly string[];
  runsCrawls: boolean;
  log: Log;
}>;
type Server = ServerOptions & Served & Readonly<{ durations: Histogram }>;

const HEADERS = {
  'content-security-policy':
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};
const REQUEST_TIMEOUT_MS = 30_000;
// Closing on unread bytes resets the connection, which can cost the sender the refusal. So they are dropped for a while.
const LINGER_MS = 2000;
const BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

export async function serveApi(options: ServerOptions): Promise<Listening> {
  const { target, log, runsCrawls } = options;
  const registry = processRegistry();
  const durations = new Histogram({
    name: 'shoal_http_request_duration_seconds',
    help: 'How long the API took to answer.',
    labelNames: ['route', 'status'],
    buckets: BUCKETS_SECONDS,
    registers: [registry],
  });
  const access = new CrawlAccess(target);
  const runner = runsCrawls && 'dir' in target ? new Runner(target.dir, log) : undefined;
  const server = { ...options, access, runner, registry, durations };
  const onRequest = (request: IncomingMessage, response: ServerResponse): void =>
    void answer(server, request, response);
  const http = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, onRequest).on('checkContinue', onRequest);
  const listening = await listenOn(http, options.listen, '--listen');
  return {
    address: listening.address,
    async close() {
      await listening.close();
      await Promise.all([runner?.close(), access.close()]);
    },
  };
}

async function answer(server: Server, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const startedMs = performance.now();
  const [path = '', ...search] = (request.url ?? '').split('?');
  const name = `${request.method === 'HEAD' ? 'GET' : request.method} ${path}`;
  const route = Object.hasOwn(ROUTES, name) ? name : 'other';
  let status = 200;
  let reply: RawReply;
  try {
    const result = await dispatch(server, name, new URLSearchParams(search.join('?')), request, response);
    reply = result instanceof RawReply ? result : new RawReply('application/json', JSON.stringify(result));
  } catch (error) {
    const problem = problemOf(error);
    status = problem.status;
    reply = new RawReply('application/problem+json', JSON.stringify(problem));
    if (status === 401) response.setHeader('www-authenticate', 'Bearer');
    if (status === 500 && !request.socket.destroyed) server.log('error', traceOf(error), { route });
    else if (status === 503) server.log('warn', problem.detail, { route, code: problem.code });
  }
  response.writeHead(status, {
    ...HEADERS,
    'content-type': reply.type,
    'content-length': Buffer.byteLength(reply.body),
  });
  response.end(reply.body);
  request.resume();
  if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
  const elapsedMs = performance.now() - startedMs;
  server.durations.observe({ route, status }, elapsedMs / 1000);
  // Reads are only counted: a dashboard makes several a second.
  if (route === name && !name.startsWith('GET ')) {
    server.log('info', 'Answered', { route, status, elapsedMs: Math.round(elapsedMs) });
  }
}

async function dispatch(
  server: Server,
  name: string,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<object> {
  checkHost(request, server.hostNames);
  checkOrigin(request);
  checkLength(request);
  const [method, path = ''] = name.split(' ');
  const file = method === 'GET' ? dashboardFile(path) : undefined;
  if (file) return new RawReply(file.type, file.body);

  const route = ROUTES[name];
  if (!route) {
    const allowed = Object.keys(ROUTES).flatMap((known) => (known.endsWith(` ${path}`) ? known.split(' ', 1) : []));
    if (allowed.length === 0) throw refusal('NO_ROUTE', 'There is no such route. /openapi.json lists them.');
    response.setHeader('allow', allowed.join(', '));
    throw refusal('BAD_METHOD', `${path} does not take ${method}. Use ${allowed.join(' or ')}.`);
  }
  if (!route.isOpen) {
    checkToken(request, server.token);
    checkQuery(route, path, query);
  }
  return route.answer(server, { query, body: route.body ? await readJson(request, response) : {} });
}
