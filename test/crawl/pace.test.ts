// Only lower bounds on time are asserted, and a busy machine cannot break those.
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { scratchDir } from '../support/scratch.js';
import { shoalJson, startShoal, until } from '../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

const leaves = (count: number) => linksTo(...Array.from({ length: count }, (_, index) => `/${index}`));
const gapsOf = (times: readonly number[]) => times.slice(1).map((atMs, index) => atMs - times[index]!);

/** Holds its requests until `width` are open at once, and then a little longer, so that one too many would show. */
function narrows(width: number) {
  const seen = { open: 0, most: 0 };
  const handler = async () => {
    seen.most = Math.max(seen.most, ++seen.open);
    await until(() => seen.most >= width);
    await sleep(15);
    seen.open--;
    return 'leaf';
  };
  return { seen, handler };
}

for (const { flags, hosts, most } of [
  { flags: [], hosts: 1, most: 1 },
  { flags: [], hosts: 5, most: 5 },
  { flags: ['--concurrency', '2'], hosts: 5, most: 2 },
  { flags: ['--host-concurrency', '4'], hosts: 1, most: 4 },
  { flags: ['--host-concurrency', '4', '--concurrency', '5'], hosts: 3, most: 5 },
]) {
  test.serial(`${hosts} host(s) with [${flags.join(' ')}] have ${most} request(s) open, and no more`, async (t) => {
    const { seen, handler } = narrows(most);
    const routes = { '/': leaves(12), '/robots.txt': { status: 404 }, '/sitemap.xml': { status: 404 }, '*': handler };
    const sites = await Promise.all(Array.from({ length: hosts }, (_, i) => startSite(t, routes, `127.0.0.${i + 1}`)));
    const [status] = await shoalJson('crawl', ...sites.map((site) => site.url()), '--dir', scratchDir(t), ...flags);
    t.is(status.fetched, hosts * 13);
    t.is(seen.most, most);
  });
}

test.serial('a host rests after every kind of request, on all its ports, and longer if it asks to', async (t) => {
  let failures = 0;
  const routes: Routes = {
    '/': `${linksTo('/moved', '/dead', '/flaky')}<script src=/a.js></script>`,
    '/moved': redirect('/here'),
    '/here': 'here',
    '/flaky': () => (failures++ === 0 ? { status: 500 } : 'well again'),
  };
  const ports = [await startSite(t, routes), await startSite(t, routes)];
  const robots = { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nCrawl-delay: 0.3' };
  const slow = await startSite(t, { '/': leaves(3), '/robots.txt': robots }, '127.0.0.2');
  await shoalJson('crawl', ...[...ports, slow].map((site) => site.url()), '--dir', scratchDir(t), '--delay', '100ms');

  const times = ports.flatMap((site) => site.asked.map(({ startedAtMs }) => startedAtMs)).sort((a, b) => a - b);
  t.true(times.length >= 15);
  t.true(Math.min(...gapsOf(times)) >= 100, `${gapsOf(times)}`);
  const slowGaps = gapsOf(slow.asked.map(({ startedAtMs }) => startedAtMs));
  t.true(slowGaps.length >= 4 && Math.min(...slowGaps) >= 300, `${slowGaps}`);
});

for (const signal of ['SIGKILL', 'SIGINT'] as const) {
  test(`a rest outlasts ${signal} and a restart, be the last request answered or open`, async (t) => {
    const routes: Routes = { '/': leaves(1), '/0': () => undefined };
    const site = await startSite(t, routes);
    const args = ['crawl', site.url(), '--dir', scratchDir(t), '--delay', '1500ms'];
    for (const path of ['/', '/0']) {
      const { child, done } = startShoal(args);
      await until(() => site.paths().includes(path));
      child.kill(signal);
      await done;
    }
    routes['/0'] = 'leaf';
    t.is((await shoalJson(...args))[0].fetched, 2);
    const gaps = gapsOf(site.asked.map(({ startedAtMs }) => startedAtMs));
    t.true(Math.min(...gaps) >= 1500, `${gaps}`);
  });
}

for (const flags of [
  ['--concurrency', '1'],
  ['--concurrency', '4', '--host-concurrency', '4'],
]) {
  test.serial(`with ${flags.join(' ')}, large hosts do not keep small ones waiting to their end`, async (t) => {
    const order: number[] = [];
    const sizes = [400, 3, 400, 3];
    const sites = await Promise.all(
      sizes.map((size, host) =>
        startSite(t, { '/': leaves(size), '*': () => ({ body: `${order.push(host)}` }) }, `127.0.0.${host + 1}`),
      ),
    );
    await shoalJson('crawl', ...sites.map((site) => site.url()), '--dir', scratchDir(t), ...flags);
    const [large, small, otherLarge, otherSmall] = sizes.map((_, host) => order.lastIndexOf(host));
    t.true(Math.max(small!, otherSmall!) < Math.min(large!, otherLarge!));
    t.true(Math.max(order.indexOf(0), order.indexOf(2)) < 200, 'each large host has an early turn');
  });
}
