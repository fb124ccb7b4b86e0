import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';
import { clusterTest, LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const LOOPBACK = ['--allow-net', '127.0.0.0/8'];
const paths = (stem: string, length: number) => Array.from({ length }, (_, at) => `/${stem}${at + 10}`);
const UNTITLED = paths('untitled', 13);
const FORBIDDEN = paths('private', 45);
const OTHERS = ['/cr%C3%A8me', '/moved', '/chain1', '/loop1', 'https://outside.test/'];

function storedIn(dir: string, name: string): string | undefined {
  const path = join(dir, 'shards/shard-1/tables', name);
  return existsSync(path) ? path : undefined;
}

async function startSites(t: ExecutionContext) {
  const routes: Routes = {
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
    '/': `<title>Home</title><img src=/fish.png alt=fish>${linksTo(...UNTITLED, ...FORBIDDEN, ...OTHERS)}`,
    ...Object.fromEntries(UNTITLED.map((path) => [path, `${path} <a href=/dead>=1+1</a>`])),
    '/cr%C3%A8me': '<title>Cream</title>',
    '/moved': redirect('/nowhere'),
    '/chain1': redirect('/chain2'),
    '/chain2': redirect('/chain3'),
    '/chain3': redirect('/cr%C3%A8me'),
    '/loop1': redirect('/loop2'),
    '/loop2': redirect('/loop1'),
  };
  const one = await startSite(t, routes);
  const other = await startSite(t, { '/': `<title>Other</title>${linksTo('/lost', one.url('/dead'))}` }, '127.0.0.2');
  return { one, other, routes };
}

browserTest('every count opens its rows, which are filtered, sorted, paged and downloaded', async (t) => {
  const { one, other } = await startSites(t);
  const dir = join(scratchDir(t), 'crawl');
  const first = await serveIn(t, dir, ...LOOPBACK);
  const { page, faults, sees, press, open, enter } = await startBrowser(t, 'http://127.0.0.1:');
  const follow = (name: string | RegExp) => page.locator('main').getByRole('link', { name }).first().press('Enter');
  const hasRows = (rows: number) => page.locator(`tbody tr:nth-child(${rows}):last-child`).waitFor();
  async function csv(): Promise<string[]> {
    const [download] = await Promise.all([page.waitForEvent('download'), press('Download as CSV')]);
    return readFileSync(await download.path(), 'utf8')
      .trimEnd()
      .split('\r\n')
      .slice(1);
  }

  await page.goto(first.link);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  for (const [view, words] of [
    ['pages', 'No URLs yet'],
    ['broken', 'No broken links'],
    ['report', 'Nothing to report yet'],
  ]) {
    await page.goto(`${first.url}/#/${view}`);
    await sees(words);
    if (process.env.SCREENSHOTS) await inspect(t, page, `${view}-empty`);
  }
  await first.call('post', '/crawl', { urls: [one.url(), other.url()] });
  await first.finished();

  await open('Pages');
  await hasRows(50);
  t.notRegex(await page.innerText('main'), /--[a-z]|%C3/);
  await follow('Next');
  await sees('Page 2', '.pager');
  const second = await page.innerText('tbody');
  t.notRegex(second, /--[a-z]|%C3/);
  const lastLink = page.locator('tbody a').last();
  await lastLink.focus();
  const top = await page.evaluate('scrollY');
  t.not(top, 0);
  await page.keyboard.press('Enter');
  await sees('Record', 'h2');
  await page.goBack();
  await sees('Page 2', '.pager');
  t.is(await page.innerText('tbody'), second);
  await lastLink.and(page.locator(':focus')).waitFor();
  t.is(await page.evaluate('scrollY'), top, 'Back leads to the link that was followed');
  await follow('Size');
  await sees('Size', '[aria-sort=ascending]');
  await follow('Size');
  await sees('Home', 'tbody tr:first-child');
  await enter('Contains', 'CRÈME');
  await sees('/crème', 'tbody tr:only-child');
  await enter('Status', 'odd');
  await sees('odd', '[role=alert]');
  t.false(await page.getByRole('button', { name: 'Try again' }).isVisible());
  await inspect(t, page, 'pages-failing');

  await page.goto(`${first.url}/#/page?url=${one.url('/private10')}`);
  await sees('no request was timed');
  await sees('no fetched page to audit');
  t.notRegex(await page.innerText('main'), /0 ms/);
  await page.goto(`${first.url}/#/page?url=${encodeURIComponent(one.url('/cr%C3%A8me'))}`);
  await sees(/Through a redirect from .*chain1/, 'td');
  await sees('Short titles', 'td');
  await inspect(t, page, 'page-full');
  await follow('Words of the link');
  await sees('Words of the link', '[aria-sort=ascending] :focus');
  t.not(await page.evaluate('scrollY'), 0, 'Sorting leaves the user at the list');

  await open('Broken links');
  await hasRows(4);
  await sees(/\/moved.*Redirects to .*\/nowhere.*404/, 'td');
  await sees(/pictures and links to other sites were not checked/, '.notice');
  await inspect(t, page, 'broken-full');
  await follow('Unverified (45)');
  await hasRows(45);
  await page.goBack();
  await follow('All 14 pages');
  await hasRows(14);
  await page.goto(`${page.url()}&site=127.0.0.1`);
  await hasRows(13);
  t.deepEqual(
    await csv(),
    UNTITLED.map((path) => `${one.url(path)},'=1+1`),
  );

  await open('Report');
  await sees(/^Redirect chains.*1$/, 'tr');
  await sees(/^Redirect loops.*1$/, 'tr');
  await inspect(t, page, 'report-full');
  await follow('outside.test');
  await sees('https://outside.test/', 'tbody tr:only-child');
  await page.goBack();
  await follow('Robots disallowed');
  await hasRows(45);
  await page.goBack();
  await follow('Missing titles');
  await hasRows(13);
  await inspect(t, page, 'issues-full');

  const file = storedIn(dir, 'issues.parquet');
  const { ino } = statSync(file);
  await first.stop();
  const again = await serveIn(t, dir, ...LOOPBACK);
  const place = new URL(page.url()).hash;
  await page.goto(again.link);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await page.goto(`${again.url}/${place}`);
  await hasRows(13);
  t.is((await csv()).length, 13);
  t.is(statSync(file).ino, ino, 'The stored audit is used');
  t.deepEqual(faults, []);

  await again.stop();
  writeFileSync(file, 'damaged');
  t.is((await (await serveIn(t, dir)).all('/issues?kind=missing-title&limit=5')).length, 13);
});

clusterTest('the lists join the shards of a cluster, refuse bad input, and follow a recrawl', async (t) => {
  const { one, other, routes } = await startSites(t);
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 2, LONG_LEASE);
  const { call, get, all, finished } = await serveIn(t, dir, ...LOOPBACK);
  await call('post', '/crawl', { urls: [one.url(), other.url()] });
  await finished();

  const dead = one.url('/dead');
  t.deepEqual(
    (await all(`/backlinks?url=${dead}&sort=-from&limit=4`)).map(({ from }) => from),
    [other.url(), ...UNTITLED.map(one.url).toReversed()],
  );
  t.like(await all('/check?site=127.0.0.2&sort=url'), { length: 2, 0: { url: dead, fromCount: 1 } });
  t.like(await get(`/report?site=${other.origin}`), { htmlPages: 1, urls: 2 });
  t.like(await all('/domains/links?domain=127.0.0.1'), { length: 1, 0: { from: other.url(), to: dead } });
  const byUrl = (pages: { url: string }[]) => pages.toSorted((a, b) => (a.url < b.url ? -1 : 1));
  for (const filter of [
    'limit=20',
    'status=3xx,404',
    'outcome=fetched&include=/unt*&exclude=*10&limit=5',
    'host=127.0.0.2',
  ])
    t.deepEqual(await all(`/pages?${filter}&sort=url`), byUrl(await all(`/pages?${filter}`)), filter);

  t.deepEqual(await all("/issues?contains=' OR ''='"), []);
  for (const path of [
    '/pages?sort=constructor',
    '/pages?format=csv&sort=url;',
    '/pages?contains=%00',
    '/issues?kind=odd',
    '/issues?site=%00',
    '/check?sources=0',
    '/backlinks?url=odd',
    '/domains?cursor=odd',
  ])
    t.is((await get(path)).status, 400, path);

  routes['/untitled10'] = '<title>Mended</title>';
  await cluster.run('recrawl', '--all');
  await until(async () => (await all('/issues?kind=missing-title')).length === 12);
  await finished();
  t.is((await all(`/check/sources?url=${dead}`)).length, 13);
});

test('the lists of a large crawl are stored when it ends, before anybody asks', async (t) => {
  const site = await startSite(t, { '/': linksTo(...paths('page', 1000)), '*': ({ url }) => `${url}` });
  const { dir, call } = await serveIn(t, scratchDir(t), ...LOOPBACK);
  await call('post', '/crawl', { urls: [site.url()] });
  await until(() => storedIn(dir, 'domain_links.json'));
  t.truthy(storedIn(dir, 'findings.parquet'));
});
