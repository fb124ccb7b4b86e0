// A machine's prober, and how that machine's shards ask it.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Msg, NatsConnection } from 'nats';
import type { ProbeQuestion, Prober } from '../../../src/ports/prober.js';
import { joinNats } from '../nats/connection.js';
import { Probe, REPLY_WAIT_MS } from '../prober/probe.js';
import type { NodeOptions } from './node-context.js';

// How long a health check waits for NATS.
const NATS_WAIT_MS = 2000;

const subject = (): string => `shoal.v1.probe.${hostname().replace(/[^\w-]/g, '_')}`;

/** NATS may lie beyond the very cut that is in question, so `fallback` is asked where no prober answers. */
export function natsProber(nats: NatsConnection, fallback: Prober): Prober {
  return {
    isUp: (question) =>
      nats
        .request(subject(), JSON.stringify(question), { timeout: REPLY_WAIT_MS })
        .then((reply) => reply.json<{ isUp?: boolean }>().isUp)
        .catch(() => (nats.isClosed() ? undefined : fallback.isUp(question))),
  };
}

/** `shoal prober`. Resolves once it has been asked to stop. */
export async function runProber({ nats: options, log, signal, reportHealth }: NodeOptions): Promise<void> {
  const joined = await joinNats(options, log, signal);
  if (!joined) return;
  const { nats, stopping } = joined;
  const probe = new Probe();
  let wasUp = true;
  const probes = { up: 0, down: 0, unknown: 0 };
  reportHealth(async () => {
    const trouble = 'NATS does not answer.';
    const flushed = nats.flush().then(() => undefined);
    const silence = sleep(NATS_WAIT_MS, trouble, { ref: false });
    return { probes, trouble: await Promise.race([flushed, silence]).catch(() => trouble) };
  });
  async function answer(message: Msg): Promise<void> {
    const isUp = await probe.isUp(message.json<ProbeQuestion>());
    if (isUp === !wasUp) log(isUp ? 'info' : 'warn', isUp ? 'The network is back' : 'The network is down');
    wasUp = isUp ?? wasUp;
    probes[isUp === undefined ? 'unknown' : isUp ? 'up' : 'down']++;
    message.respond(JSON.stringify({ isUp }));
  }
  nats.subscribe(subject(), { queue: 'probers', callback: (_error, message) => void answer(message).catch(() => {}) });
  log('info', 'Answering', { subject: subject() });
  await stopping.finally(() => nats.close());
}
