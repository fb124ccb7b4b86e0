// The HTTP server: checks each request, finds its route, and writes the answer or the problem.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { traceOf } from '../../../src/base/trace.js';
import { didYouMean } from '../../../src/text/nearest.js';
import type { Log } from '../../run/log.js';
import { type Listening, listenOn } from '../../run/nodes/listen.js';
import { dashboardFile } from '../dashboard/files.js';
import { checkHost, checkLength, checkOrigin, checkToken, readJson } from './guard.js';
import { problemOf, refusal } from './problem.js';

export type Asked = Readonly<{ query: URLSearchParams; body: Record<string, unknown> }>;

/** Sent as it is. Any other answer is sent as JSON. */
export class Verbatim {
  constructor(
    readonly type: string,
    readonly body: string | Uint8Array,
  ) {}
}

/** Keyed by method and path, as in `GET /status`. */
export type Handlers<Name extends string = string> = Readonly<Record<Name, (asked: Asked) => Promise<unknown>>>;

export type Contract = Readonly<{ id: string; query?: readonly string[]; body?: object; isOpen?: boolean }>;

export type ServerOptions = Readonly<{
  listen: string;
  token: string;
  /** Names that the server goes by, beside localhost and addresses. */
  hostNames: readonly string[];
  contracts: Readonly<Record<string, Contract>>;
  handlers: Handlers;
  log: Log;
  onAnswered(route: string, status: number, elapsedMs: number): void;
}>;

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

export function serveApi(options: ServerOptions): Promise<Listening> {
  const onRequest = (request: IncomingMessage, response: ServerResponse): void =>
    void answer(options, request, response);
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, onRequest).on('checkContinue', onRequest);
  return listenOn(server, options.listen, '--listen');
}

async function answer(options: ServerOptions, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const startedMs = performance.now();
  const [path = '', ...search] = (request.url ?? '').split('?');
  const name = `${request.method === 'HEAD' ? 'GET' : request.method} ${path}`;
  const route = Object.hasOwn(options.contracts, name) ? name : 'other';
  let status = 200;
  let reply: Verbatim;
  try {
    const result = await dispatch(options, name, new URLSearchParams(search.join('?')), request, response);
    reply = result instanceof Verbatim ? result : new Verbatim('application/json', JSON.stringify(result));
  } catch (error) {
    const problem = problemOf(error);
    status = problem.status;
    reply = new Verbatim('application/problem+json', JSON.stringify(problem));
    if (status === 401) response.setHeader('www-authenticate', 'Bearer');
    if (status === 500 && !request.socket.destroyed) options.log('error', traceOf(error), { route });
    else if (status === 503) options.log('warn', problem.detail, { route, code: problem.code });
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
  options.onAnswered(route, status, elapsedMs);
  // Reads are only counted: a dashboard makes several a second.
  if (route === name && !name.startsWith('GET ')) {
    options.log('info', 'Answered', { route, status, elapsedMs: Math.round(elapsedMs) });
  }
}

async function dispatch(
  { contracts, handlers, hostNames, token }: ServerOptions,
  name: string,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<unknown> {
  checkHost(request, hostNames);
  checkOrigin(request);
  checkLength(request);
  const [method, path = ''] = name.split(' ');
  const file = method === 'GET' ? dashboardFile(path) : undefined;
  if (file) return new Verbatim(file.type, file.body);

  const [contract, handler] = [contracts[name], handlers[name]];
  if (!contract || !handler) {
    const allowed = Object.keys(contracts).flatMap((known) => (known.endsWith(` ${path}`) ? known.split(' ', 1) : []));
    if (allowed.length === 0) throw refusal('NO_ROUTE', 'There is no such route. /openapi.json lists them.');
    response.setHeader('allow', allowed.join(', '));
    throw refusal('BAD_METHOD', `${path} does not take ${method}. Use ${allowed.join(' or ')}.`);
  }
  if (!contract.isOpen) checkToken(request, token);
  const known = contract.query ?? [];
  const stray = contract.isOpen ? undefined : [...query.keys()].find((key) => !known.includes(key))?.slice(0, 100);
  if (stray !== undefined) {
    const hint = didYouMean(stray, known) || ` It takes ${known.join(', ') || 'none'}.`;
    throw refusal('BAD_PARAMETER', `"${stray}" is no parameter of ${path}.${hint}`);
  }
  return handler({ query, body: contract.body ? await readJson(request, response) : {} });
}
