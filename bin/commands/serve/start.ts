// The wiring of `shoal serve`.

import type { Listening } from '../../../cluster/run/nodes/listen.js';
import { CrawlAccess } from '../../../cluster/serve/api/crawl-access.js';
import { openApiDocument, ROUTES, type RouteName } from '../../../cluster/serve/api/openapi.js';
import { Runner } from '../../../cluster/serve/api/runner.js';
import { type Handlers, type ServerOptions, serveApi, Verbatim } from '../../../cluster/serve/api/server.js';
import type { Target } from '../../options/target.js';
import { readingHandlers } from './reading.js';
import { servedStatus } from './status.js';
import { steeringHandlers } from './steering.js';

type ServeOptions = Pick<ServerOptions, 'listen' | 'token' | 'hostNames' | 'log'> &
  Readonly<{ target: Target; allowNet: readonly string[]; runsCrawls: boolean }>;

const BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

export async function startServing(options: ServeOptions): Promise<Listening> {
  const { target, log, allowNet, runsCrawls } = options;
  const { Histogram } = await import('prom-client');
  const { METRICS_TYPE, metricsText, processRegistry } = await import('../../../cluster/run/nodes/metrics.js');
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
  const status = () => access.read((client) => client.catalog.getStatus({})).then(servedStatus);

  const handlers: Handlers<RouteName> = {
    ...readingHandlers(access),
    ...steeringHandlers(access, runner, allowNet),
    'GET /openapi.json': async () => openApiDocument(),
    'GET /healthz': () => status().then(() => ({ status: 'ok' })),
    // The server's own figures matter most when the crawl does not answer.
    'GET /metrics': async () =>
      new Verbatim(METRICS_TYPE, await metricsText(registry, { status: await status().catch(() => undefined) })),
  };
  const server = await serveApi({
    ...options,
    contracts: ROUTES,
    handlers,
    onAnswered: (route, code, elapsedMs) => durations.observe({ route, status: code }, elapsedMs / 1000),
  });
  return {
    address: server.address,
    async close() {
      await server.close();
      await Promise.all([runner?.close(), access.close()]);
    },
  };
}
