import test, { type ExecutionContext } from 'ava';
import { DnsCache, MAX_TTL_MS, MIN_TTL_MS, NO_SUCH_HOST_TTL_MS, UNANSWERED_TTL_MS } from '../../src/fetch/dns-cache.js';
import { parseSystemNames } from '../../src/fetch/system-names.js';
import { type DnsAnswer, startDnsServer } from '../support/dns-server.js';

const HOSTS = '# 127.0.0.9 commented.test\n127.0.0.5\tBox box.test # a note\r\n::1 box\nnonsense here\n';
const RESOLV_CONF = 'domain ignored.test\nsearch one.test two.test\n';

async function startCache(t: ExecutionContext, answer: DnsAnswer, ttlSeconds?: number) {
  const { address, queries } = await startDnsServer(t, answer, ttlSeconds);
  const clock = { nowMs: 0 };
  const names = parseSystemNames(HOSTS, RESOLV_CONF);
  const cache = new DnsCache({ server: address, names, monotonicMs: () => clock.nowMs });
  t.teardown(() => cache.close());
  return { cache, queries, clock };
}

const found = () => ['127.0.0.1'];
const failing = () => Promise.reject(new Error('server failure'));

for (const { title, answer, ttlSeconds, keptMs, expected } of [
  { title: 'an address for its TTL', answer: found, ttlSeconds: 120, keptMs: 120_000 },
  { title: 'an address with no TTL for a while', answer: found, ttlSeconds: 0, keptMs: MIN_TTL_MS },
  { title: 'an address with a long TTL for an hour', answer: found, ttlSeconds: 1e6, keptMs: MAX_TTL_MS },
  { title: 'a missing name', answer: () => undefined, keptMs: NO_SUCH_HOST_TTL_MS, expected: { mayPass: false } },
  { title: 'a name without addresses', answer: () => [], keptMs: NO_SUCH_HOST_TTL_MS, expected: { mayPass: false } },
  { title: 'a server failure briefly', answer: failing, keptMs: UNANSWERED_TTL_MS, expected: { mayPass: true } },
]) {
  test(`the cache keeps ${title}`, async (t) => {
    let moved = false;
    const { cache, clock } = await startCache(t, () => (moved ? ['127.0.0.2'] : answer()), ttlSeconds);
    const first = await cache.lookup('site.test');
    t.like(first, expected ? { failure: { code: 'DNS_FAILED', ...expected } } : { addresses: ['127.0.0.1'] });
    moved = true;
    clock.nowMs = keptMs - 1;
    t.is(await cache.lookup('site.test'), first);
    clock.nowMs = keptMs;
    t.deepEqual(await cache.lookup('site.test'), { addresses: ['127.0.0.2'] });
  });
}

test('concurrent lookups of a name share one answer', async (t) => {
  const { cache } = await startCache(t, found);
  const lookups = await Promise.all([1, 2, 3].map(() => cache.lookup('site.test')));
  t.is(new Set(lookups).size, 1);
});

test('a passing server failure is asked past', async (t) => {
  const { cache, queries } = await startCache(t, () => (queries.length > 1 ? found() : failing()));
  t.deepEqual(await cache.lookup('site.test'), { addresses: ['127.0.0.1'] });
});

test('one family is enough, whether the other is missing or never answered', async (t) => {
  const { cache } = await startCache(t, (name, family) => {
    if (name === 'six.test') return ['::1'];
    return family === 4 ? found() : new Promise(() => {});
  });
  t.deepEqual(await cache.lookup('six.test'), { addresses: ['::1'] });
  t.deepEqual(await cache.lookup('four.test'), { addresses: ['127.0.0.1'] });
});

test('the hosts file and localhost need no query', async (t) => {
  const { cache, queries } = await startCache(t, found);
  t.deepEqual(await cache.lookup('box'), { addresses: ['127.0.0.5', '::1'] });
  t.deepEqual(await cache.lookup('box.test.'), { addresses: ['127.0.0.5'] });
  t.deepEqual(await cache.lookup('app.localhost'), { addresses: ['127.0.0.1', '::1'] });
  t.deepEqual(await cache.lookup('commented.test'), { addresses: ['127.0.0.1'] });
  t.deepEqual([...new Set(queries)], ['commented.test']);
});

test('only a single-label name is tried under the search domains', async (t) => {
  const { cache, queries } = await startCache(t, (name) => (name === 'wiki.two.test' ? found() : undefined));
  t.deepEqual(await cache.lookup('wiki'), { addresses: ['127.0.0.1'] });
  await cache.lookup('gone.test');
  t.deepEqual([...new Set(queries)], ['wiki.one.test', 'wiki.two.test', 'gone.test']);
});
