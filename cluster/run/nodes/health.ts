// A node's /healthz and /metrics. They give counts and no URL, so they need no token.
import { createServer, type ServerResponse } from 'node:http';
import type { Registry } from 'prom-client';
import { messageOf } from '../../../src/base/errors.js';
import { type Listening, listenOn } from './listen.js';
import type { Readings } from './metrics.js';

/** `trouble` says why the node cannot do its job at the moment. */
export type Health = Readings & Readonly<{ trouble?: string }>;
export type HealthCheck = () => Health | Promise<Health>;

export function serveHealth(listen: string, ask: HealthCheck): Promise<Listening> {
  let registry: Registry | undefined;

  async function answer(path: string | undefined, response: ServerResponse): Promise<void> {
    if (path !== '/healthz' && path !== '/metrics')
      return sendProblem(response, 404, 'NO_ROUTE', 'Ask for /healthz or /metrics.');
    const health = await ask();
    if (path === '/healthz') {
      if (health.trouble !== undefined) return sendProblem(response, 503, 'UNHEALTHY', health.trouble);
      return void response.writeHead(200, { 'content-type': 'application/json' }).end('{"status":"ok"}');
    }
    // A node that nobody scrapes never loads prom-client.
    const { METRICS_TYPE, metricsText, processRegistry } = await import('./metrics.js');
    registry ??= processRegistry();
    const text = await metricsText(registry, health);
    response.writeHead(200, { 'content-type': METRICS_TYPE }).end(text);
  }

  const server = createServer(({ url = '' }, response) => {
    answer(url.split('?')[0], response).catch((error: unknown) =>
      sendProblem(response, 503, 'UNHEALTHY', messageOf(error)),
    );
  });
  return listenOn(server, listen, '--metrics');
}

function sendProblem(response: ServerResponse, status: number, code: string, detail: string): void {
  response.writeHead(status, { 'content-type': 'application/problem+json' });
  response.end(JSON.stringify({ type: 'about:blank', title: response.statusMessage, status, code, detail }));
}
