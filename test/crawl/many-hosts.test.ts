import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { RESTS_PER_SLICE } from '../../shards/hosts/time-slices.js';
import { scratchDir } from '../support/scratch.js';
import { shoalJson } from '../support/shoal.js';
import { startSite } from '../support/site.js';

test("a host's first page does not wait for the robots.txt of every other host", async (t) => {
  const asked: string[] = [];
  const answer = (name: string) => () => {
    asked.push(name);
    return sleep(40, name);
  };
  const routes = { '/robots.txt': answer('robots'), '/': answer('page') };
  const sites = await Promise.all(Array.from({ length: 8 }, (_, at) => startSite(t, routes, `127.0.0.${at + 1}`)));
  const flags = ['--concurrency', '1', '--delay', '30ms', '--no-sitemaps', '--dir', scratchDir(t)];
  await shoalJson('crawl', ...sites.map((site) => site.url()), ...flags);
  t.is(asked.length, 16);
  t.true(asked.indexOf('page') < asked.lastIndexOf('robots'), asked.join());
});

test('with more hosts than places, those that have started go on before the others start', async (t) => {
  const asked: number[] = [];
  const paths = Array.from({ length: RESTS_PER_SLICE + 5 }, (_, at) => `/p${at}`);
  const home = paths.map((path) => `<a href="${path}">page</a>`).join('');
  const start = (host: number) => {
    const answer = () => {
      asked.push(host);
      return sleep(8, home);
    };
    return startSite(t, Object.fromEntries(['/', ...paths].map((path) => [path, answer])), `127.0.0.${host + 1}`);
  };
  const sites = await Promise.all(Array.from({ length: 5 }, (_, host) => start(host)));
  const flags = ['--concurrency', '1', '--delay', '5ms', '--no-sitemaps', '--dir', scratchDir(t)];
  await shoalJson('crawl', ...sites.map((site) => site.url()), ...flags);
  t.is(asked.length, 5 * (paths.length + 1));
  const lastToStart = Math.max(...sites.map((_, host) => asked.indexOf(host)));
  t.true(lastToStart > RESTS_PER_SLICE / 2, asked.join(''));
});

test('of the hosts that wait for a place, one that still has a connection goes first', async (t) => {
  const DELAY_MS = 1000;
  const asked: string[] = [];
  const start = (name: string, host: number, connection: string, robotsMs = 0) => {
    const answer = (what: string, ms: number) => () => {
      asked.push(`${name} ${what}`);
      return sleep(ms, { headers: { connection }, body: '' });
    };
    return startSite(t, { '/robots.txt': answer('robots', robotsMs), '/': answer('page', 0) }, `127.0.0.${host}`);
  };
  // The third keeps the only place until the first two have rested.
  const sites = await Promise.all([
    start('closing', 1, 'close'),
    start('open', 2, 'keep-alive'),
    start('slow', 3, 'close', DELAY_MS * 1.5),
    start('last', 4, 'close'),
  ]);
  const flags = ['--concurrency', '1', '--delay', `${DELAY_MS}ms`, '--no-sitemaps', '--dir', scratchDir(t)];
  await shoalJson('crawl', ...sites.map((site) => site.url()), ...flags);
  // On a stalled machine, the first two may have rested before the third was asked.
  const waited = asked.slice(asked.indexOf('slow robots')).filter((request) => /^(closing|open) page/.test(request));
  t.notDeepEqual(waited, ['closing page', 'open page'], asked.join());
});
