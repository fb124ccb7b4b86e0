import test, { type ExecutionContext } from 'ava';
import {
  DnsCache,
  MAX_TTL_MS,
  MIN_TTL_MS,
  NO_SUCH_HOST_TTL_MS,
  UNANSWERED_TTL_MS,
} from '../../../../src/net/fetch/dns-cache.js';
import { parseSystemNames } from '../../../../src/net/fetch/system-names.js';
import { type DnsAnswer, startDnsServer } from '../../../support/dns-server.js';

const HOSTS = '# 127.0.0.9 commented.test\n127.0.0.5\tBox box.test # a note\r\n::1 box\nnonsense here\n';
const RESOLV_CONF = 'domain ignored.test\nsearch one.test two.test\n';

async function startCache(t: ExecutionContext, answer: DnsAnswer, ttlSeconds?: number) {
  const { address, queries } = await startDnsServer(t, answer, ttlSeconds);
  const clock = { nowMs: 0 };
  const names = parseSystemNames(HOSTS, RESOLV_CONF);
  const cache = new DnsCache({ servers: [address], names, monotonicMs: () => clock.nowMs });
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

for (const { host, conf = RESOLV_CONF, env, ownName, asked } of [
  { host: 'wiki', asked: ['wiki.one.test', 'wiki.two.test', 'wiki'] },
  { host: 'wiki.eu', asked: ['wiki.eu', 'wiki.eu.one.test', 'wiki.eu.two.test'] },
  { host: 'wiki.eu.', asked: ['wiki.eu'] },
  { host: 'wiki.eu', conf: 'search one.test\noptions rotate ndots:2', asked: ['wiki.eu.one.test', 'wiki.eu'] },
  { host: 'wiki.eu', env: { LOCALDOMAIN: 'env.test', RES_OPTIONS: 'ndots:5' }, asked: ['wiki.eu.env.test', 'wiki.eu'] },
  { host: 'wiki', conf: '', ownName: 'box.own.test', asked: ['wiki.own.test', 'wiki'] },
]) {
  test(`${host} is looked for as ${asked.join(', ')}`, async (t) => {
    const { address, queries } = await startDnsServer(t, (name) => (name === asked.at(-1) ? found() : undefined));
    const cache = new DnsCache({ servers: [address], names: parseSystemNames('', conf, env, ownName) });
    t.teardown(() => cache.close());
    t.deepEqual(await cache.lookup(host), { addresses: ['127.0.0.1'] });
    t.deepEqual([...new Set(queries)], asked);
  });
}

test('a failing search domain does not make a missing name worth a retry', async (t) => {
  const { cache } = await startCache(t, (name) => (name === 'gone.test' ? undefined : failing()));
  t.like(await cache.lookup('gone.test'), { failure: { mayPass: false } });
});

for (const [title, rcode] of Object.entries({ SERVFAIL: 2, NOTIMP: 4, REFUSED: 5 })) {
  test(`servers that answer ${title} are asked past, and one that knows no such name is not`, async (t) => {
    const declining = () => Promise.reject({ rcode });
    const knowing = (name: string) => (name === 'site.test' ? found() : undefined);
    const started = await Promise.all([declining, declining, knowing, found].map((each) => startDnsServer(t, each)));
    const cache = new DnsCache({ servers: started.map(({ address }) => address), names: parseSystemNames('', '') });
    t.teardown(() => cache.close());
    t.deepEqual(await cache.lookup('site.test'), { addresses: ['127.0.0.1'] });
    t.like(await cache.lookup('gone.test'), { failure: { mayPass: false } });
  });
}
