import { scratchDir } from '../../../support/scratch.js';
import { startSite } from '../../../support/site.js';
import { LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

browserTest('a shard that keeps restarting is shown and drained, and old figures are called old', async (t) => {
  const site = await startSite(t, { '/': () => undefined });
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 2, LONG_LEASE);
  const { url, link, call, stop } = await serveIn(t, dir, '--allow-net', '127.0.0.0/8');
  const { page, faults, sees, press, open } = await startBrowser(t, url);
  await cluster.settles(2);
  await page.goto(link);
  await page.waitForURL((address) => !address.hash.includes('token'));
  await page.goto(`${url}/#/shards`);
  await sees(/shard-2Upfor \d+ (s|min)\d/, 'tr');

  for (let kills = 1; kills <= 3; kills++) {
    await cluster.restartsAfter('shard-2');
    await cluster.settles(2);
    await sees(
      new RegExp(`shard-2${kills < 3 ? 'Up' : 'Keeps restartingUp '}for \\d+ (s|min), ${kills} restart`),
      'tr',
    );
  }
  await sees('shard-2 keeps restarting: 3 times', '.notice');
  await inspect(t, page, 'shards-restarting');
  await open('Overview');
  page.once('dialog', (dialog) => dialog.accept());
  await press('Move its work: shard-2');
  await open('Shards');
  await sees(/shard-1Up.*1,024 \(100%\)/, 'tr');
  await page.getByText('shard-2 keeps restarting').waitFor({ state: 'detached' });
  t.deepEqual(await call('post', '/shards/drain', { id: 'shard-2' }), { draining: 'shard-2' });
  for (const id of ['shard-1', 'shard-9', 7])
    t.like(await call('post', '/shards/drain', { id }), { status: 400, code: 'BAD_SHARD' });

  await call('post', '/crawl', { urls: [site.url()], settings: { sitemaps: false, timeout: '10m' } });
  await page.goto(`${url}/#/hosts`);
  await sees(/127\.0\.0\.1.*yet to answer/, 'tr');
  await page.goto(`${url}/#/shards`);
  await cluster.down();
  await sees(/shard-1Down/, 'tr');
  // To the page, this is what `cluster down` does to the cluster's own server.
  await stop();
  await sees(/shard-1UnknownThese figures are old/, 'tr');
  await inspect(t, page, 'shards-old');
  t.deepEqual(faults, []);
});
