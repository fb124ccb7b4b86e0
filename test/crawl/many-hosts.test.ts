import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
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
