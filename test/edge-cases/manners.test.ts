// Only least durations are asserted, since a loaded machine can make a crawl slower but not faster.
import test from 'ava';
import { crawler } from '../support/crawled.js';
import { startDnsServer } from '../support/dns-server.js';
import { scratchDir } from '../support/scratch.js';
import { startShoal, until } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';

const FETCHED = (count: number) => Array(count).fill('FETCHED');

test('hosts on one address share its rate, and leave places for a host on another', async (t) => {
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const crowded = await startSite(t, { '/': 'page' });
  const lone = await startSite(t, { '/': 'page' }, '127.0.0.2');
  const seeds = Array.from({ length: 12 }, (_, at) => `http://h${at}.test:${crowded.port}/`);
  const flags = ['--dns', dns.address, '--delay', '0', '--concurrency', '3', '--retries', '0'];
  const startedAtMs = Date.now();
  const { outcomes } = await crawler(t, '')(...seeds, lone.url(), ...flags, '--address-rate', '5');
  t.deepEqual(Object.values(outcomes), FETCHED(13));
  t.is(crowded.paths().filter((path) => path === '/').length, 12);
  t.true(crowded.asked.at(-1)!.startedAtMs - startedAtMs >= 23 * 200 - 20);
  t.true(lone.asked.at(-1)!.startedAtMs < crowded.asked.at(-1)!.startedAtMs);
});

test('a host that its address had no turn for does not rest as if it had been asked', async (t) => {
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const site = await startSite(t, { '/': 'page' });
  const hosts = Array.from({ length: 6 }, (_, at) => `h${at}.test:${site.port}`);
  const flags = ['--dns', dns.address, '--delay', '1h', '--address-rate', '5', '--dir', scratchDir(t)];
  const { child } = startShoal(['crawl', ...hosts.map((host) => `http://${host}/`), ...flags]);
  t.teardown(() => void child.kill('SIGKILL'));
  await until(() => site.asked.length === hosts.length);
  t.deepEqual(site.asked.map(({ headers }) => headers.host).sort(), hosts);
});

for (const { flags, leastMs } of [
  { flags: ['--max-rate', '2'], leastMs: 5 * 500 },
  { flags: ['--max-bandwidth', '200kB'], leastMs: 4000 },
]) {
  test(`${flags.join(' ')} slows a crawl, and loses nothing`, async (t) => {
    const site = await startSite(t, {
      '/': linksTo('/1', '/2', '/3', '/4'),
      '/robots.txt': '',
      '*': 'x'.repeat(300_000),
    });
    const startedAtMs = Date.now();
    const { pages, outcomes } = await crawler(t, site.origin)(site.url(), '--host-concurrency', '4', ...flags);
    t.true(Date.now() - startedAtMs >= leastMs);
    t.deepEqual(
      ['/', '/1', '/2', '/3', '/4'].map((path) => outcomes[path]),
      FETCHED(5),
    );
    t.like(pages['/4'], { bytes: 300_000, truncated: false });
  });
}
