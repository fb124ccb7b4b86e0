import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { linksTo, startSite } from '../../../support/site.js';
import { startServe } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const article = (text: string) => `<meta charset=utf-8><title>Fish</title><main><p>${text}</p></main>`;

browserTest('one of two sites is picked, searched and downloaded', async (t) => {
  const one = await startSite(t, { '/': article('Herring in crème. 東京の天気です。') + linksTo('/gone') });
  const other = await startSite(t, { '/': article('Herring elsewhere.') }, '127.0.0.2');
  const { url, link, token, call, get, all, finished } = await startServe(t, '--allow-net', '127.0.0.0/8');
  await call('post', '/crawl', { urls: [one.url(), other.url()] });
  await finished();
  t.deepEqual(await all('/sites?limit=1'), [
    { site: '127.0.0.1', byOutcome: { FETCHED: 1, HTTP_ERROR: 1 }, byStatus: { 200: 1, 404: 1 } },
    { site: '127.0.0.2', byOutcome: { FETCHED: 1 }, byStatus: { 200: 1 } },
  ]);
  t.like(await all('/pages?site=127.0.0.2'), { length: 1, 0: { url: `${other.origin}/` } });
  t.regex((await get('/export?format=xls')).detail, /Give one of jsonl/);
  t.regex((await get('/export?format=tables&site=127.0.0.1')).detail, /whole crawl/);
  for (const format of ['markdown', 'tables', 'wacz']) {
    const response = await fetch(`${url}/export?format=${format}`, { headers: { authorization: `Bearer ${token}` } });
    const names = Object.keys(unzipSync(new Uint8Array(await response.arrayBuffer())));
    t.true(
      names.some((name) => /\.md$|^(manifest|datapackage)\.json$/.test(name)),
      format,
    );
  }

  const { page, faults, sees, press, open, enter } = await startBrowser(t, url);
  await page.goto(link);
  await page.getByLabel('Site', { exact: true }).selectOption('127.0.0.1');
  await page.locator('nav a[href*="site="]').first().waitFor();
  await open('Search');
  for (const [typed, marked] of [
    ['creme', 'crème'],
    ['東京', '東京'],
    ['herr*', 'Herring'],
  ]) {
    await enter('Words to find', typed);
    await sees(marked, 'mark');
  }
  t.is(await page.locator('.hits li').count(), 1);

  await open('Downloads');
  await inspect(t, page, 'downloads');
  async function saved(name: string): Promise<Buffer> {
    const [download] = await Promise.all([page.waitForEvent('download'), press(name)]);
    return readFileSync(await download.path());
  }
  const csv = String(await saved('Every page'));
  t.true(csv.includes(`${one.origin}/gone`) && !csv.includes(other.origin));
  const mirror = Buffer.concat(Object.values(unzipSync(await saved('A copy to browse')))).toString();
  t.true(mirror.includes('Herring in') && !mirror.includes('elsewhere'));
  t.regex(String(await saved('The report')), /^<!doctype html>/);
  await page.goto(`${url}/#/downloads?site=a,b`);
  await sees('on a,b');
  await press('Every link');
  await sees('Give one site');
  t.deepEqual(faults, []);
});
