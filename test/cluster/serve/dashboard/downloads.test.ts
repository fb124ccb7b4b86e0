import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import type { Page } from 'playwright-core';
import { rangeOf } from '../../../../src/web/url/site.js';
import { scratchDir } from '../../../support/scratch.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';
import { LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn, startServe } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const OPEN = ['--allow-net', '127.0.0.0/8'];
const article = (text: string) => `<meta charset=utf-8><title>Fish</title><main><p>${text}</p></main>`;

async function saved(page: Page, name: string): Promise<Buffer> {
  const button = page.getByRole('button', { name });
  const [download] = await Promise.all([page.waitForEvent('download'), button.press('Enter')]);
  return readFileSync(await download.path());
}

browserTest('one of two sites is picked, searched and downloaded, also after a restart', async (t) => {
  const sprats = Array.from({ length: 60 }, (_, at) => `/sprat/${at}`);
  const routes: Routes = Object.fromEntries(sprats.map((path, at) => [path, article(`Sprat number ${at}.`)]));
  routes['/'] = `${article('Herring in crème. 東京の天気です。')}<nav>${linksTo('/gone', ...sprats)}</nav>`;
  const one = await startSite(t, routes);
  const other = await startSite(t, { '/': article('Herring and a sprat elsewhere.') }, '127.0.0.2');
  const { dir, url, token, call, finished, stop } = await startServe(t, ...OPEN);
  const { page, faults, sees, press, open, enter } = await startBrowser(t, url);
  await page.goto(`${url}/#token=${token}`);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  const crawl = `/crawls/${(await call('post', '/crawls', { name: 'Fish' })).id}`;
  await page.goto(`${url}/#${crawl}/downloads`);
  await sees('Nothing to download yet');
  await inspect(t, page, 'downloads-empty');
  await call('post', `${crawl}/crawl`, { urls: [one.url(), other.url()] });
  await finished(crawl);

  await open('Search');
  const picker = page.getByLabel('Site', { exact: true });
  await picker.focus();
  for (const [key, site] of [
    ['ArrowDown', '127.0.0.1'],
    ['ArrowDown', '127.0.0.2'],
    ['ArrowUp', '127.0.0.1'],
  ]) {
    await page.keyboard.press(key);
    await sees(`pages of ${site}`);
  }
  for (const [typed, marked] of [
    ['creme', 'crème'],
    ['東京', '東京'],
    ['herr*', 'Herring'],
  ]) {
    await enter('Words to find', typed);
    await sees(new RegExp(`^${marked}$`), 'mark');
  }
  t.is(await page.locator('.hits li').count(), 1);
  await enter('Words to find', 'elsewhere');
  await sees('No page matches');
  await enter('Words to find', 'fish (sprat');
  await sees('never closed', '[role=alert]');
  await inspect(t, page, 'search-failing');

  await enter('Words to find', 'sprat number');
  await sees('Page 1', '.pager');
  const listed = () => page.locator('.hits .note').allInnerTexts();
  const first = await listed();
  await page.getByRole('link', { name: 'Next' }).click();
  await sees('Page 2', '.pager');
  await stop();
  await serveIn(t, dir, ...OPEN, '--listen', new URL(url).host);
  await page.reload();
  await sees('Page 2', '.pager');
  const found = [...first, ...(await listed())];
  t.deepEqual(found.toSorted(), sprats.map((path) => one.url(path)).sort());
  const lines = String(await saved(page, 'Download as CSV'))
    .trim()
    .split('\r\n');
  t.deepEqual(
    lines.map((line) => line.split(',')[0]),
    ['url', ...found],
  );
  await inspect(t, page, 'search-full');

  await open('Downloads');
  const csv = String(await saved(page, 'Every page'));
  t.true(csv.includes(`${one.origin}/gone`) && !csv.includes(other.origin));
  await sees('Downloaded.');
  const mirror = Buffer.concat(Object.values(unzipSync(await saved(page, 'A copy to browse')))).toString();
  t.true(mirror.includes('Herring in') && !mirror.includes('elsewhere'));
  t.regex(String(await saved(page, 'The report')), /^<!doctype html>.*<h1>Crawl of 127\.0\.0\.1</s);
  await page.getByLabel('Table').selectOption('links');
  t.like(JSON.parse(String(await saved(page, 'This table')).split('\n')[0]), { from: one.url(), to: one.url('/gone') });
  await inspect(t, page, 'downloads');
  await page.goto(`${url}/#${crawl}/downloads?site=a,b`);
  await sees('on a,b');
  await press('Every link');
  await sees('Give one site', '[role=alert]');
  t.deepEqual(faults, []);
});

browserTest("a cluster's downloads hold every shard's pages, or fail", async (t) => {
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 2, LONG_LEASE);
  await cluster.settles(2);
  const { ranges } = await cluster.map();
  const addresses = Array.from({ length: 100 }, (_, at) => `127.0.0.${at + 1}`);
  const sites = [];
  for (const id of ['shard-1', 'shard-2']) {
    const address = addresses.find((each) => ranges[rangeOf(each)].holder === id) as string;
    sites.push({ address, ...(await startSite(t, { '/': article(`Herring of ${id}`) }, address)) });
  }
  const { url, link, call } = await serveIn(t, dir, ...OPEN);
  await call('post', '/crawl', { urls: sites.map((site) => site.url()) });
  await cluster.reaches(({ byOutcome }) => byOutcome.FETCHED === 2);
  const { page, faults, sees, press, open, enter } = await startBrowser(t, url);
  await page.goto(link);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await page.goto(`${url}/#/downloads`);
  const texts = Buffer.concat(Object.values(unzipSync(await saved(page, "Each page's text")))).toString();
  t.true(texts.includes('of shard-1') && texts.includes('of shard-2'));
  await page.getByLabel('Site', { exact: true }).selectOption(sites[1].address);
  await sees(`on ${sites[1].address}`);
  await open('Search');
  await enter('Words to find', 'herring');
  await sees('of shard-2', '.hits li:only-child');

  await cluster.down();
  renameSync(join(dir, 'shards/shard-2'), join(scratchDir(t), 'shard-2'));
  await page.goto(`${url}/#/downloads`);
  await press("Each page's text");
  await sees(/failed.*shard-2/, '[role=alert]');
  await inspect(t, page, 'downloads-failing');
  t.deepEqual(faults, []);
});
