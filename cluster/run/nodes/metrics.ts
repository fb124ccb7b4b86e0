// A node's Prometheus metrics. Every label has a small, closed set of values: none is a crawled host or URL.
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Figures } from '../../../src/rpc/membership.js';

/** What a node knows as it is scraped. A shard has `figures`; the leading catalog and `serve` have `status`. */
export type Readings = Readonly<{ figures?: Figures; status?: Status; probes?: Readonly<Record<string, number>> }>;

type Values = number | Readonly<Record<string, number>> | undefined;
type Row = readonly [name: string, help: string, read: (readings: Readings) => Values, label?: string];

const tally = (states: readonly string[], found: readonly string[]): Values =>
  Object.fromEntries(states.map((state) => [state, found.filter((each) => each === state).length]));
const CRAWL_STATES = ['running', 'paused', 'finished', 'stopped'];
const SHARD_STATES = ['up', 'silent', 'draining', 'drained', 'lost', 'down'];

// A shard's names differ from the crawl's, so that a sum over all nodes counts nothing twice.
// biome-ignore format: a table
const ROWS: readonly Row[] = [
  ['crawl_state', '1 for the state that the crawl is in.', ({ status }) => status && tally(CRAWL_STATES, [status.state]), 'state'],
  ['crawl_urls', 'URLs by outcome.', ({ status }) => status?.byOutcome, 'outcome'],
  ['crawl_queued_urls', 'URLs that wait to be asked for.', ({ status }) => status?.queued],
  ['crawl_request_rate', 'Requests a second, over the last few seconds.', ({ status }) => status?.rate],
  ['crawl_received_bytes_total', 'Body bytes as they arrived.', ({ status }) => status?.bytes],
  ['crawl_shards', 'Shards by state.', ({ status }) => status && tally(SHARD_STATES, status.shards.map(({ state }) => state)), 'state'],
  ['crawl_moving_ranges', 'Ranges on their way to another shard.', ({ status }) => status?.movingRanges],
  ['crawl_epoch', 'The version of the range map.', ({ status }) => status?.epoch],
  ['shard_urls', "This shard's URLs by outcome.", ({ figures }) => figures?.byOutcome, 'outcome'],
  ['shard_answers', "This shard's URLs by their latest HTTP status.", ({ figures }) => figures?.byStatus, 'status'],
  ['shard_pages_total', 'Pages that this shard has taken.', ({ figures }) => figures?.pages],
  ['shard_received_bytes_total', 'Body bytes as they arrived at this shard.', ({ figures }) => figures?.bytes],
  ['shard_open_requests', 'Open requests by phase.', ({ figures }) => figures?.openRequests, 'phase'],
  ['shard_outbox_links', 'Links that wait to be sent to other shards.', ({ figures }) => figures?.outbox],
  ['shard_disk_bytes', "The size of this shard's folder.", ({ figures }) => figures?.diskBytes],
  ['shard_free_bytes', "Room left on this shard's disk.", ({ figures }) => figures?.freeBytes],
  ['prober_answers_total', 'Answers on whether the network is up.', ({ probes }) => probes, 'network'],
];

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** The process's own metrics, which last as long as it does. */
export function processRegistry(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  // These are gauges with a counter's name, which promtool refuses. Their twins without the suffix stay.
  for (const kind of ['handles', 'requests', 'resources']) register.removeSingleMetric(`nodejs_active_${kind}_total`);
  return register;
}

export function metricsText(lasting: Registry, readings: Readings): Promise<string> {
  const registry = new Registry();
  for (const [name, help, read, label] of ROWS) {
    const values = read(readings);
    if (values === undefined) continue;
    const config = { name: `shoal_${name}`, help, labelNames: label ? [label] : [], registers: [registry] };
    const metric: Pick<Counter, 'inc'> = name.endsWith('_total') ? new Counter(config) : new Gauge(config);
    if (typeof values === 'number') metric.inc(values);
    else for (const [key, value] of Object.entries(values)) metric.inc({ [label as string]: key }, value);
  }
  return Registry.merge([registry, lasting]).metrics();
}
