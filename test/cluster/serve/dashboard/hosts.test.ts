import { readFileSync } from 'node:fs';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';
import { serveIn } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const robots = (body: string) => ({ headers: { 'content-type': 'text/plain' }, body });

browserTest('the Hosts view says why each host waits, and has the action that helps', async (t) => {
  t.timeout(600_000);
  const broken: Routes = { '*': { status: 500 } };
  const [fine, hanging, slow, failing] = ['127.0.0.1', '127.0.0.2', '127.0.0.3', '127.0.0.4'];
  const sites = await Promise.all([
    startSite(t, { '/': linksTo('/a', '/b'), '/a': 'a', '/b': 'b' }, fine),
    startSite(t, { '/': () => undefined }, hanging),
    startSite(
      t,
      { '/robots.txt': robots('User-agent: *\nCrawl-delay: 20'), '*': ({ url }) => linksTo(`${url}a`) },
      slow,
    ),
    startSite(t, broken, failing),
  ]);
  const dir = scratchDir(t);
  const flags = ['--allow-net', '127.0.0.0/8'];
  const first = await serveIn(t, dir, ...flags);
  const { page, faults, sees, press, open } = await startBrowser(t, first.url);
  const row = (host: string, text: RegExp) => page.locator('tr', { hasText: host }).filter({ hasText: text }).waitFor();
  const names = page.locator('td[data-title=Host] > a:first-child');
  const shows = (...hosts: string[]) => until(async () => `${await names.allTextContents()}` === `${hosts}`);

  await page.goto(first.link);
  await page.waitForURL((url) => !url.hash.includes('token'));
  await page.goto(`${first.url}/#/hosts`);
  await sees('No host has been asked yet');
  await inspect(t, page, 'hosts-empty');
  const settings = { sitemaps: false, retries: 0, timeout: '10m' };
  await first.call('post', '/crawl', { urls: sites.map((site) => site.url()), settings });
  await row(fine, /Done/);
  await row(slow, /asks for 20s between requests \(Crawl-delay\).*Waiting for \d+ s.*Next request in \d+ s.*Resting/);
  await row(hanging, /yet to answer.*Waiting for \d+ (s|min).*Slow to answer/);
  await row(failing, /No page could be fetched.*500.*Failed/);
  await inspect(t, page, 'hosts-waiting');

  await open('Overview');
  await sees(`Waiting for ${hanging}`, '.notice');

  const closed = await startSite(t, { '/robots.txt': robots('User-agent: *\nDisallow: /') }, '127.0.0.5');
  const { id } = await first.call('post', '/crawls', { urls: [sites[1].url(), closed.url()], settings });
  await page.goto(`${first.url}/#/crawls/${id}/hosts`);
  await row(hanging, /Another crawl has it.*Waiting for.*Taking turns/);
  await row('127.0.0.5', /left out.*No pages/);
  t.is(sites[1].asked.length, 2, 'The second crawl has not even asked for robots.txt');
  await first.call('post', `/crawls/${id}/pause`);

  await page.goto(`${first.url}/#/hosts`);
  await page.getByRole('button', { name: `Block ${hanging}` }).press('Enter');
  await row(hanging, /You have blocked it.*Blocked/);
  broken['*'] = 'mended';
  await press(`Try again: ${failing}`);
  await row(failing, /Done/);

  await page.getByRole('link', { name: 'Host', exact: true }).click();
  await shows(fine, hanging, slow, failing);
  await page.getByRole('link', { name: 'Host', exact: true }).click();
  await shows(failing, slow, hanging, fine);
  await page.getByLabel('Which hosts').selectOption('Done');
  await press('Show');
  await shows(failing, fine);
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download as CSV')]);
  const lines = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\r\n');
  t.deepEqual(
    lines.map((line) => line.split(',', 2).join()),
    ['host,condition', `${failing},done`, `${fine},done`],
  );

  const listed = async (query: string) => (await first.all(`/hosts?limit=1&${query}`)).map(({ host }) => host);
  t.deepEqual(await listed('sort=-host'), [failing, slow, hanging, fine]);
  t.deepEqual(await listed('sort=-pages&condition=done,blocked'), [fine, failing, hanging]);
  for (const host of [fine, hanging, slow, failing]) t.deepEqual(await listed(`site=${host}`), [host]);
  for (const query of ['sort=colour', 'condition=asleep', 'site=a%20b', 'cursor=YWZ0ZXIgeA'])
    t.like(await first.get(`/hosts?${query}`), { status: 400 }, query);

  await first.call('post', '/pause');
  await first.stop();
  await serveIn(t, dir, ...flags, '--listen', new URL(first.url).host);
  await page.goto(`${first.url}/#/pages?site=${slow}`);
  await open('Hosts');
  await shows(slow);
  await row(slow, /the crawl is not running.*Waiting/);
  await page.goto(`${first.url}/#/hosts`);
  await row(hanging, /Blocked/);
  await inspect(t, page, 'hosts-paused');
  await press(`Unblock ${hanging}`);
  await sees('is unblocked');
  await page.locator('tr', { hasText: 'Blocked' }).waitFor({ state: 'detached' });
  t.deepEqual(faults, []);
});
