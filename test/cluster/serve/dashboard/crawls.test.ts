import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Directory } from '../../../../cluster/directory/directory.js';
import { readProcesses } from '../../../../cluster/run/launcher/processes.js';
import { makeAuthority, makeCertificate } from '../../../support/certificates.js';
import { startDnsServer } from '../../../support/dns-server.js';
import { scratchDir } from '../../../support/scratch.js';
import { startShoal, until } from '../../../support/shoal.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';
import { LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn, startServe } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const LOOPBACK = ['--allow-net', '127.0.0.0/8'];

async function startUser(t, url: string) {
  const user = await startBrowser(t, url);
  const { page } = user;
  const click = (name: string) => page.getByRole('link', { name, exact: true }).first().click();
  async function start(address: string, fields: Record<string, string> = {}): Promise<void> {
    await click('shoal');
    await user.sees('Crawls', 'h1');
    await page.getByLabel('Addresses, one').fill(address);
    for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
    await user.press('Start crawling');
    await user.sees('Overview', 'h1');
  }
  return { ...user, click, start, isIn: (state: string) => user.sees(state, '.controls') };
}

browserTest('crawls are started, told apart, helped on, renamed and deleted', async (t) => {
  const routes: Routes = { '/': { status: 500 }, '/a': 'A', '/b': 'B' };
  const site = await startSite(t, routes);
  const hanging = await startSite(t, { '/': linksTo('/hang'), '/hang': () => {} }, '127.0.0.2');
  const flags = [...LOOPBACK, '--max-crawls', '1'];
  const first = await startServe(t, ...flags);
  const { url, dir } = first;
  const { page, faults, sees, press, open, enter, click, start, isIn } = await startUser(t, url);
  await page.goto(first.link);
  await sees('Start a crawl', 'h2');
  await inspect(t, page, 'home-empty');
  await page.evaluate(`window.states = new Set();
    new MutationObserver(() => states.add(document.querySelector('.controls [role=status]').textContent))
      .observe(document.body, { childList: true, subtree: true })`);

  await start(hanging.url(), { 'Name (optional)': 'Slow <img src=x>' });
  await sees(/Waiting for 127\.0\.0\.2\..*Waiting for \d+ s/, '.advice');
  t.deepEqual(
    ((await page.evaluate('[...states]')) as string[]).filter((state) => !/^(|Starting|Running)$/.test(state)),
    [],
  );
  await inspect(t, page, 'overview-waiting');
  const slow = page.url();

  const { id } = await first.call('post', '/crawls', { urls: [site.url()], 'max-pages': 2, retries: 0 });
  await page.goto(`${url}/#/crawls/${id}/`);
  await sees('one crawl at a time. This one is next', '.advice');
  await page.goto(slow);
  await page.getByRole('button', { name: 'Pause' }).click();
  await isIn('Paused');
  // The second half of a double click, on a button that has already turned into Resume.
  await page.locator('header').getByRole('button', { name: 'Resume' }).dispatchEvent('click', { detail: 2 });
  await click('All crawls');
  await sees(/Nothing fetched.*Nothing could be fetched.*500/, '.crawls li');
  await sees(/Slow <img src=x>Paused/, '.crawls li');
  await inspect(t, page, 'home-failing');

  first.child.kill('SIGSTOP');
  await sees('The figures below are old', '[role=alert]').finally(() => first.child.kill('SIGCONT'));
  await page.goto(slow);
  await isIn('Paused');
  await first.stop();
  await isIn('No answer');
  await sees(/^Requests a second–/, '.card');
  await inspect(t, page, 'overview-old');
  const asked = hanging.asked.length;
  await serveIn(t, dir, ...flags, '--listen', new URL(url).host);
  await isIn('Paused');
  await open('Settings');
  await enter('Most links deep', '5');
  await sees('The crawl stays paused');

  routes['/'] = linksTo('/a', '/b', '/gone');
  await page.goto(`${url}/#/crawls/${id}/`);
  await isIn('Nothing fetched');
  await inspect(t, page, 'overview-nothing');
  await press('Crawl again');
  await sees('Stopped at its limit: “Most pages” is 2.');
  t.false(await page.getByRole('button', { name: 'Resume', exact: true }).isVisible());
  await enter('New “Most pages”', '2');
  await sees('Give more than 2', '[role=alert]');
  await inspect(t, page, 'overview-limit');
  await enter('New “Most pages”', 'No limit');
  await isIn('Finished');
  await sees(/^Fetched3$/, '.tiles div');
  await page.locator('.card', { hasText: 'Errors so far' }).getByRole('link').click();
  await sees('/gone', 'tbody tr:only-child');
  await open('Pages');
  await sees('/b', 'tbody');
  await Promise.all([page.waitForRequest(/\/pages\?/), open('Pages')]);
  t.is(hanging.asked.length, asked);

  await click('All crawls');
  await page.getByRole('button', { name: 'Rename 127' }).press('Enter');
  await page.keyboard.type('Letters');
  await page.keyboard.press('Enter');
  await sees(/^LettersFinished/, '.crawls li');
  await inspect(t, page, 'home');
  await page.getByRole('button', { name: 'Delete Letters' }).press('Enter');
  await inspect(t, page, 'home-delete');
  await page.keyboard.press('Enter');
  await page.locator('dialog').waitFor({ state: 'detached' });
  t.true(existsSync(join(dir, 'crawls', id)));
  await press('Delete Letters');
  await press('Delete for good');
  await sees('Slow', '.crawls li:only-child');
  await page.locator('dialog').waitFor({ state: 'detached' });
  t.false(existsSync(join(dir, 'crawls', id)));
  await page.goto(`${url}/#/crawls/${id}/`);
  await sees('There is no such crawl', '[role=alert]');
  await sees('No such crawl', 'h1');

  await page.goto(slow);
  await page.locator('.advice').getByRole('button', { name: 'Resume' }).press('Enter');
  await press('Block 127.0.0.2');
  await sees('left out as blocked', '.advice');
  t.deepEqual(faults, []);
});

browserTest('the list says why each crawl is not moving', async (t) => {
  const cutting = await startSite(t, { '*': ({ socket }) => void socket.destroy() });
  const hanging = await startSite(t, { '/': () => {} }, '127.0.0.2');
  const robots = { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nCrawl-delay: 20' };
  const slow = await startSite(t, { '/robots.txt': robots, '*': linksTo('/a', '/b', '/c', '/d', '/e') }, '127.0.0.3');
  const { url, link, call, get } = await startServe(t, ...LOOPBACK);
  const create = async (name: string, order: object) => (await call('post', '/crawls', { name, ...order })).id;
  await create('Dead', { urls: [cutting.url()], retries: 0 });
  await create('Hanging', { urls: [hanging.url()], retries: 0, timeout: '1s' });
  const id = await create('Slow', { urls: [slow.url()] });
  const { page, faults, sees, press } = await startUser(t, url);
  await page.goto(link);
  await sees(/^SlowRunning.*Waiting for 127\.0\.0\.3.*Crawl-delay.*Next request in \d+ s/, '.crawls li');
  for (const name of ['Dead', 'Hanging'])
    await sees(new RegExp(`^${name}Nothing fetched.*1 failed.*Nothing could be fetched.*Crawl again`), '.crawls li');
  await inspect(t, page, 'home-stuck');
  process.kill((await get(`/crawls/${id}/status`)).shards[0].pid, 'SIGKILL');
  await sees(/^SlowStopped.*ended by SIGKILL/, '.crawls li');
  await press('Resume');
  await sees(/^SlowRunning/, '.crawls li');
  t.deepEqual(faults, []);
});

browserTest('a token is taken as people paste it, and all tabs sign out together', async (t) => {
  const site = await startSite(t, { '/': 'Private' });
  const { url, link, token } = await startServe(t);
  const { page, faults, sees, press, enter, start } = await startUser(t, url);
  await page.goto(`${url}/#token=wrong`);
  await sees('does not accept the token', '[role=alert]');
  await enter('Token', 'wr→ng');
  await sees('That is not the token', '[role=alert]');
  for (const pasted of [`“${token}”`, link]) {
    await enter('Token', pasted);
    await sees('Crawls', 'h1');
    await press('Sign out');
  }
  await enter('Token', token);
  await start(site.url());
  await sees(/Nothing could be fetched.*Whoever runs this server can allow it/, '.advice');
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByRole('button', { name: 'Sign out' }).click();
  await sees('Sign in', 'h1');
  t.false((await page.innerText('body')).includes('127.0.0.1'));
  t.deepEqual([faults, site.asked], [[], []]);
});

browserTest('beside a cluster, an HTTPS site is crawled by its name, and the Overview narrows to a site', async (t) => {
  const authority = makeAuthority('Test authority');
  const secure = createServer(makeCertificate(['shop.test'], { issuer: authority }), ({ url }, response) => {
    response.writeHead(url === '/' ? 200 : 404, { 'content-type': 'text/html' }).end('<title>The shop</title>');
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => void secure.close().closeAllConnections());
  const shop = `https://shop.test:${(secure.address() as AddressInfo).port}/`;
  const dns = await startDnsServer(t, (name) => (name === 'shop.test' ? ['127.0.0.1'] : undefined));
  const ca = join(scratchDir(t), 'ca.pem');
  writeFileSync(ca, authority.cert);
  const one = await startSite(t, { '/': linksTo('/a', '/gone'), '/a': 'A' }, '127.0.0.2');
  const two = await startSite(t, { '/': 'Two' }, '127.0.0.3');
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 1, LONG_LEASE, ...LOOPBACK);
  await cluster.run('add', one.url(), two.url(), '--dns', dns.address, '--ca', ca);
  const directory = await Directory.open(dir);
  const address = () => readProcesses(directory)?.http?.serve;
  await until(address);
  const [url, token] = [`http://${address()}`, directory.token()];
  const { page, faults, sees, open, click, start, isIn } = await startUser(t, url);

  await page.goto(`${url}/#token=${token}`);
  await sees(/^Fetched3$/, '.tiles div');
  await page.goto(`${url}/#/?site=127.0.0.2`);
  await sees(/^Fetched2$/, '.tiles div');
  await sees(/^Errors1$/, '.tiles div');
  await inspect(t, page, 'overview-site');
  await page.locator('.tiles a').first().click();
  await sees(one.url('/a'), 'tbody');
  t.is(await page.locator('tbody tr').count(), 2);

  await start(shop);
  await isIn('Finished');
  await open('Pages');
  await sees(`${shop}The shop`, 'tbody');
  t.true(dns.queries.includes('shop.test'));
  await click('All crawls');
  await sees(/3 fetched.*own crawl/, '.crawls li:nth-child(2)');

  const { catalog } = directory.readEndpoint() ?? {};
  const remote = startShoal(['serve', '--catalog', catalog, '--listen', '127.0.0.1:0', '--json'], {
    SHOAL_TOKEN: token,
  });
  t.teardown(() => remote.child.kill() && remote.done);
  const elsewhere = JSON.parse((await once(remote.child.stdout, 'data'))[0]);
  t.deepEqual(faults, []);
  await page.goto(elsewhere.link);
  await click('All crawls');
  await sees('keeps no other crawls');
  const refused = await fetch(`${elsewhere.url}/crawls`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  });
  t.like(await refused.json(), { status: 409, code: 'ONE_CRAWL_ONLY' });
});
