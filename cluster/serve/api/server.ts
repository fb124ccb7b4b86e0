// The HTTP server: joins the parts, and times and logs each request.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Histogram } from 'prom-client';
import { traceOf } from '../../../src/base/trace.js';
import type { CrawlLocation } from '../../client/open.js';
import type { Log } from '../../run/log.js';
import { type Listening, listenOn } from '../../run/nodes/listen.js';
import { processRegistry } from '../../run/nodes/metrics.js';
import { Crawls } from './crawls.js';
import { dispatch, type Guarded } from './dispatch.js';
import { problemOf } from './problem.js';
import { send, sendProblem } from './reply.js';
import { Tickets } from './tickets.js';

type ServerOptions = Readonly<{
  target: CrawlLocation;
  listen: string;
  token: string;
  hostNames: readonly string[];
  allowNet: readonly string[];
  /** Whether it runs the directory's own crawl. `maxRunning` is for the others. */
  runsOwn: boolean;
  maxRunning: number;
  log: Log;
}>;
type Server = ServerOptions & Guarded & Readonly<{ durations: Histogram }>;

const REQUEST_TIMEOUT_MS = 30_000;
// Closing on unread bytes resets the connection, which can cost the sender the refusal. So they are dropped for a while.
const LINGER_MS = 2000;
const BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

export async function serveApi(options: ServerOptions): Promise<Listening> {
  const registry = processRegistry();
  const durations = new Histogram({
    name: 'shoal_http_request_duration_seconds',
    help: 'How long the API took to answer.',
    labelNames: ['route', 'status'],
    buckets: BUCKETS_SECONDS,
    registers: [registry],
  });
  const crawls = new Crawls(options);
  const server = { ...options, crawls, registry, durations, tickets: new Tickets() };
  const onRequest = (request: IncomingMessage, response: ServerResponse): void =>
    void answer(server, request, response);
  const http = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, onRequest).on('checkContinue', onRequest);
  const listening = await listenOn(http, options.listen, '--listen').catch(async (error: unknown) => {
    await crawls.close();
    throw error;
  });
  await crawls.start();
  return {
    address: listening.address,
    async close() {
      await listening.close();
      await crawls.close();
    },
  };
}

async function answer(server: Server, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const startedMs = performance.now();
  let route = 'other';
  try {
    await send(response, await dispatch(server, request, response, (name) => (route = name)));
  } catch (error) {
    const problem = problemOf(error);
    if (problem.status === 500 && !request.socket.destroyed) server.log('error', traceOf(error), { route });
    else if (problem.status === 503) server.log('warn', problem.detail, { route, code: problem.code });
    sendProblem(response, problem);
  }
  request.resume();
  if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
  const elapsedMs = performance.now() - startedMs;
  const status = response.statusCode;
  server.durations.observe({ route, status }, elapsedMs / 1000);
  // Reads are only counted: a dashboard makes several a second.
  if (route !== 'other' && !route.startsWith('GET ')) {
    server.log('info', 'Answered', { route, status, elapsedMs: Math.round(elapsedMs) });
  }
}
