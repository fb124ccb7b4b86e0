import test from 'ava';
import { dashboardFile } from '../../../../cluster/serve/dashboard/files.js';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';
import { linksTo, type Routes, startSite } from '../../../support/site.js';
import { LONG_LEASE, startCluster } from '../../chaos/rig.js';
import { serveIn } from '../api/rig.js';
import { inspect } from './inspect.js';
import { browserTest, startBrowser } from './rig.js';

const ODD = '=SUM(A1) <img src=x onerror=alert(1)> \x1b[31mred';
const ODD_HTML = ODD.replace('<', '&lt;');
const ODD_SHOWN = /=SUM\(A1\) <img src=x onerror=alert\(1\)> \\u001b\[31mred/;
const ODD_PATH = '/odd?q=%3Cscript%3E%1B[31m&amp;f==1+1';
const article = (title: string, text: string) => `<title>${title}</title><main><p>${text}</p></main>`;

test('only the files of the dashboard are served', (t) => {
  t.regex(dashboardFile('/')?.type ?? '', /^text\/html/);
  t.regex(dashboardFile('/assets/main.js')?.type ?? '', /^text\/javascript/);
  for (const path of ['/assets/', '/assets/../files.js', '/assets/tsconfig.json', '/main.js']) {
    t.is(dashboardFile(path), undefined);
  }
});

browserTest('a crawl is started, watched, questioned and grown from the dashboard', async (t) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const routes: Routes = {
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
    '/': `<title>Fish</title>${linksTo('/slow', '/private')}`,
    '/slow': () => released.then(() => article('Herring', 'Herring swim north.') + linksTo(ODD_PATH)),
    '*': ({ url }) =>
      url?.startsWith('/odd')
        ? `${article(ODD_HTML, `Mackerel ${ODD_HTML}`)}<a href="/gone">${ODD_HTML}</a>`
        : { status: 404 },
  };
  const site = await startSite(t, routes);
  const dir = scratchDir(t);
  const cluster = await startCluster(t, dir, 1, LONG_LEASE);
  const { url, link } = await serveIn(t, dir, '--allow-net', '127.0.0.0/8');
  const { page, faults, sees, press, open, enter } = await startBrowser(t, url);

  await page.goto(url);
  await enter('Token', 'wrong');
  await sees('That is not the token');
  await inspect(t, page, 'sign-in');
  await page.goto(link);
  await page.getByLabel('Addresses, one').fill(site.url());
  t.false(page.url().includes('token'));
  await enter('Most pages', 'many');
  await sees('Most pages: "many"', '[role=alert]');
  await inspect(t, page, 'start');
  await enter('Most pages', '100');

  await sees(/^Fetched1$/, '.tiles div');
  await press('Pause');
  await sees('Paused', '.controls');
  await page.locator('.controls').getByRole('button', { name: 'Resume' }).click();
  await sees('Running', '.controls');
  release();
  await sees(/^Fetched3$/, '.tiles div');
  await sees('Finished', '.controls');
  await sees('HTTP error', '.bars');
  await inspect(t, page, 'overview');

  await open('Search');
  await enter('Words to find', 'mackerel');
  await sees(ODD_SHOWN, '.hits h2');
  await inspect(t, page, 'search');
  await page.locator('.hits a').click();
  await sees(ODD_SHOWN, '.facts');
  await sees(ODD_SHOWN, 'td');
  await press('Read');
  await sees(ODD_SHOWN, 'pre');
  await inspect(t, page, 'page');

  await open('Pages');
  await sees(/\/private.*robots\.txt/, 'tr');
  await inspect(t, page, 'pages');
  await enter('Status', '404');
  await sees('/gone', 'tbody tr:only-child');
  await enter('What became of this URL?', site.url('/never'));
  await sees('has not seen this URL');

  await open('Broken links');
  await sees(ODD_SHOWN, 'td');
  await inspect(t, page, 'broken');

  await open('Hosts');
  await enter('Host or pattern', 'ads.test');
  await sees(/ads\.testBlock/, 'tr');
  await inspect(t, page, 'hosts');

  await open('Report');
  await sees('Missing descriptions', 'td');
  await page.getByRole('cell', { name: 'JavaScript, inline' }).waitFor();
  await inspect(t, page, 'report');

  routes['/slow'] = article('Herring', `Herring swim south. ${ODD_HTML}`) + linksTo(ODD_PATH);
  await cluster.run('recrawl', '--all');
  const headers = { authorization: `Bearer ${new URLSearchParams(new URL(link).hash.slice(1)).get('token')}` };
  await until(async () => (await (await fetch(`${url}/changes`, { headers })).text()).includes('/slow'));
  await open('Changes');
  await page.getByText('What changed').click();
  await sees(ODD_SHOWN, 'ins');
  await inspect(t, page, 'changes');

  await open('Shards');
  await sees('1,024 (100%)', 'tr');
  await cluster.run('cluster', 'add');
  await sees(/shard-2Upfor \d+ (s|min)[1-9]/, 'tr');
  await page.locator('.ring .colour-1').waitFor();
  await inspect(t, page, 'shards');

  t.deepEqual(faults, []);
});
