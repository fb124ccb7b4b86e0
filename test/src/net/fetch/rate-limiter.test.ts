import test from 'ava';
import { ratesOf } from '../../../../shards/policy/rates.js';
import { RateLimiter, type Rates } from '../../../../src/net/fetch/rate-limiter.js';
import type { Pacer } from '../../../../src/ports/fetcher.js';
import { NO_LIMIT } from '../../../../src/settings/table.js';
import { okResponse, startRawServer } from '../../../support/raw-server.js';
import { startFetcher } from './harness.js';

/** A rate limiter on a fake clock. `log` says when each request went, or when it was told to come back. */
function rig(rates: Rates) {
  const state = { nowMs: 1000, isOpen: true };
  const alarms = new Set<{ atMs: number; action(): void }>();
  const after = (waitMs: number, action: () => void) => {
    const alarm = { atMs: state.nowMs + waitMs, action };
    alarms.add(alarm);
    return () => void alarms.delete(alarm);
  };
  const limiter = new RateLimiter({ nowMs: () => 0, monotonicMs: () => state.nowMs, after }, () => state.isOpen);
  limiter.configure(rates);
  const log: string[] = [];
  function ask(...addresses: string[]) {
    return addresses.map((address) => {
      const note = (what: string, inMs = 0) => void log.push(`${address} ${what} ${state.nowMs + inMs - 1000}`);
      return limiter.pacer((forMs) => note('back', forMs)).awaitTurn(address, () => note('at')) ?? note('at');
    });
  }
  function run() {
    for (const alarm of alarms) {
      alarms.delete(alarm);
      state.nowMs = alarm.atMs;
      alarm.action();
    }
    return log;
  }
  return { state, ask, run, pacer: limiter.pacer(() => {}) };
}

test('one request waits for a crowded address, the rest come back in turn, and other addresses pass', (t) => {
  const { ask, run } = rig({ address: 10 });
  ask('a', 'a', 'a', 'a', 'b', '127.0.0.1', '127.0.0.1');
  t.deepEqual(run(), ['a at 0', 'a back 100', 'a back 200', 'b at 0', '127.0.0.1 at 0', '127.0.0.1 at 0', 'a at 100']);
});

test('both rates hold at once, and a request that leaves uses no turn', (t) => {
  const { ask, run } = rig({ address: 1, requests: 5 });
  ask('a', 'a', 'b', 'c', 'd')[3]?.();
  t.deepEqual(run(), ['a at 0', 'b at 200', 'd at 400', 'a at 1000']);
});

test('bytes are paid for by a pause, which holds new requests too', (t) => {
  const { ask, run, pacer } = rig({ bytes: 1000 });
  t.deepEqual([pacer.received(10), pacer.received(2000), pacer.received(500)], [0, 2000, 2500]);
  ask('a');
  t.deepEqual(run(), ['a at 2500']);
});

test('when the crawl is paused, the requests that wait are not sent', (t) => {
  const { ask, run, state } = rig({ requests: 1 });
  ask('a', 'b', 'c');
  state.isOpen = false;
  t.deepEqual(run(), ['a at 0', 'b back 1000', 'c back 1000']);
});

test('the default address rate gives way to a short --delay, and a typed one holds on loopback too', (t) => {
  const given = [{}, { delay: 100 }, { delay: 0 }, { delay: 0, 'address-rate': 3 }, { 'address-rate': NO_LIMIT }];
  t.deepEqual(
    given.map(ratesOf).map(({ address, loopbackAddress }) => `${address} ${loopbackAddress}`),
    ['10 undefined', '10 undefined', 'undefined undefined', '3 3', 'undefined undefined'],
  );
});

test('waiting for a turn or for bandwidth counts towards neither the deadline nor the timings', async (t) => {
  const timeoutMs = 3000;
  const body = Buffer.alloc(500_000);
  const server = await startRawServer(t, (socket) => socket.write(okResponse(body)));
  const { fetcher } = await startFetcher(t);
  const pauses = [timeoutMs + 100];
  const pacer: Pacer = {
    awaitTurn: (_address, go) => {
      const timer = setTimeout(go, timeoutMs + 100);
      return () => clearTimeout(timer);
    },
    received: () => pauses.pop() ?? 0,
  };
  const request = { url: server.url, headers: [], secretHeaders: [], timeoutMs, maxBytes: 1e6, allowPrivate: true };
  const startedAtMs = performance.now();
  const exchange = await fetcher.start(request, { head() {}, write: () => true }, pacer).done;
  t.like(exchange, { failure: undefined, response: { decodedBytes: body.length } });
  const timedMs = Object.values(exchange!.timings).reduce((sum, ms) => sum + ms);
  t.true(performance.now() - startedAtMs - timedMs > 2 * timeoutMs);
});
