import { readFileSync } from 'node:fs';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';
import { LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn, startServe } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const article = (text: string) => `<title>Fish</title><p>${text}</p>`;

browserTest('an owner sees and changes the settings, and they outlive the server', async (t) => {
  const other = await startSite(t, { '/': 'Fine' }, '127.0.0.2');
  const dead = await startSite(t, { '*': ({ socket }) => void socket.destroy() }, '127.0.0.3');
  const site = await startSite(t, {
    '/': `<img src="/lost.png">${linksTo('/1', '/2', '/cart/x', other.url('/dead'), dead.url())}`,
    '/lost.png': { status: 404 },
    '*': article('Herring.'),
  });
  const first = await startServe(t, '--allow-net', '127.0.0.0/8');
  const { page, faults, sees, press, open, enter } = await startBrowser(t, 'http://127.0.0.1:');
  const typedIn = (label: string) => page.getByRole('textbox', { name: label, exact: true }).inputValue();
  const save = async (label: string, text: string) => {
    await page.getByRole('textbox', { name: label, exact: true }).fill(text);
    await Promise.all([page.waitForResponse(/\/settings$/), press('Save')]);
    await page.locator('form[aria-busy]').waitFor({ state: 'detached' });
  };
  await first.call('post', '/crawl', {
    urls: [site.url()],
    'max-pages': 1,
    exclude: '/cart/*',
    types: 'all',
    retries: 0,
  });
  await until(async () => (await first.get('/status')).stopReason === 'max-pages');
  await page.goto(first.link);
  await page.goto(`${first.url}/#/settings`);
  t.deepEqual([await typedIn('Most pages'), await typedIn('Skip addresses that match')], ['1', '/cart/*']);
  await sees('127.0.0.0/8', 'tr');
  await enter('Most time', '5');
  await sees('Most time: "5" needs a unit', '[role=alert]');
  await inspect(t, page, 'settings');
  await page.getByLabel('Most time').clear();

  await page.getByLabel('Fetch pictures').check();
  await page.getByLabel('Check links to other sites').check();
  await page.getByLabel('Read PDFs').uncheck();
  await page.getByLabel('Rest per request').fill('1ms');
  await page.getByLabel('Addresses to add').fill(`${site.url('/a/')}, ${site.url('/b c')}`);
  await save('Most pages', 'No limit');
  await first.finished();
  t.deepEqual(site.paths().sort(), ['/', '/1', '/2', '/a/', '/b%20c', '/lost.png']);
  await open('Broken links');
  await sees('/lost.png', 'tr');
  await sees(other.url('/dead'), 'tr');
  await page.getByRole('link', { name: 'Unverified (1)' }).click();
  await sees(dead.url(), 'tr');
  await first.stop();

  const second = await serveIn(t, first.dir);
  await page.goto(second.link);
  await page.goto(`${second.url}/#/settings`);
  t.deepEqual([await typedIn('Most pages'), await typedIn('Rest per request')], ['', '1ms']);
  t.true(await page.getByLabel('Check links to other sites').isChecked());
  t.false(await page.getByLabel('Read PDFs').isChecked());
  await page.getByLabel('Rest per request').clear();
  await save('Skip addresses that match', '');
  await until(() => site.paths().includes('/cart/x'));
  t.is(await typedIn('Rest per request'), '');
  t.deepEqual(faults, []);
});

for (const where of ['alone', 'under a cluster']) {
  browserTest(`an owner crawls again ${where}, and learns what changed and what could not be checked`, async (t) => {
    const many = Array.from({ length: 52 }, (_, at) => `/new/${at}`);
    const routes: Routes = { '/': linksTo('/a', '/b'), '/a': article('Herring swim north.'), '/b': article('Cod.') };
    const site = await startSite(t, routes);
    const dir = scratchDir(t);
    if (where !== 'alone') await startCluster(t, dir, 2, LONG_LEASE);
    const { url, link, call, get, finished } = await serveIn(t, dir, '--allow-net', '127.0.0.0/8');
    const { page, faults, sees, press } = await startBrowser(t, url);
    const look = (name: string) => where === 'alone' && inspect(t, page, name);
    const { id } = await call('post', where === 'alone' ? '/crawls' : '/crawl', { urls: [site.url()], retries: 0 });
    const crawl = id ? `/crawls/${id}` : '';
    await finished(crawl);
    await page.goto(link);
    await page.goto(`${url}/#${crawl}/changes`);
    await sees('Nothing to compare yet');
    await look('changes-empty');

    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    routes['/a'] = article('Herring swim south.') + linksTo(...many);
    routes['/b'] = { status: 410 };
    for (const path of many) routes[path] = () => held.then(() => article(`News of ${path}.`));
    await press('Crawl again');
    await sees(/Crawling again: [1-3] address(es)? asked for, 5\d to go/);
    await look('changes-running');
    release();
    await sees('Finished. Checked 55 addresses.');
    await sees('Added (52)Changed (1)Moved (0)Gone (1)Could not be checked (0)');
    await page.getByRole('link', { name: 'Next' }).click();
    await sees('Page 2');
    const [file] = await Promise.all([page.waitForEvent('download'), press('Download as CSV')]);
    t.is(
      readFileSync(await file.path(), 'utf8')
        .trim()
        .split('\n').length,
      55,
    );
    await page.getByRole('link', { name: 'Changed (1)' }).click();
    await page.getByRole('link', { name: 'Next' }).waitFor({ state: 'detached' });
    await page.getByText('What changed').press('Enter');
    await sees('south', 'ins');
    await look('changes-full');

    for (const path of Object.keys(routes)) routes[path] = { status: 403 };
    await page.getByLabel('How often').selectOption('Every day');
    await page.getByLabel('First time').fill('2020-01-01T03:00');
    await press('Set schedule');
    await sees('Nothing could be checked: 55 addresses failed');
    await page.getByRole('link', { name: 'See why' }).click();
    await sees(/Its earlier answer is kept.*403/, 'tr');
    await sees('Could not be checked (55)');
    t.is(await page.getByLabel('How often').inputValue(), '1d');
    t.true(Date.parse((await get(`${crawl}/schedule`)).nextAt) > Date.now());
    await look('changes-failing');
    await page.goto(`${url}/#${crawl}/changes?site=example.com`);
    await sees('All (0)');
    t.deepEqual(faults, []);
  });
}
