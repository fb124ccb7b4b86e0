import { createHash } from 'node:crypto';
import test from 'ava';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalJson, startShoal, until } from '../support/shoal.js';
import { type Handler, linksTo, type Routes, redirect, startSite } from '../support/site.js';

function tagged(body: string, headers: Record<string, string> = {}): Handler {
  const etag = `"${createHash('md5').update(body).digest('hex')}"`;
  return (request) =>
    request.headers['if-none-match'] === etag ? { status: 304 } : { body, headers: { etag, ...headers } };
}
const styled = (sheet: string, text: string) => tagged(`<link rel=stylesheet href=${sheet}><p>${text}</p>`);
const CACHED_CSS = { 'content-type': 'text/css', 'cache-control': 'max-age=3600' };
const sitemapOf = (url: string, lastmod: string) => ({
  headers: { 'content-type': 'application/xml' },
  body: `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>${url}</loc><lastmod>${lastmod}</lastmod></url></urlset>`,
});

test('a recrawl confirms, replaces, keeps and adds pages', async (t) => {
  const routes: Routes = {
    '/': tagged(`<title>Home</title>${linksTo('/same', '/plain', '/edited', '/down', '/gone', '/moved')}`),
    '/same': styled('/same.css', 'steady'),
    '/plain': 'no validators',
    '/edited': styled('/edited.css', 'walrus'),
    '/down': tagged(`good copy ${linksTo('/same')}`),
    '/gone': 'soon gone',
    '/moved': redirect('/same'),
    '/same.css': tagged('a{}', CACHED_CSS),
    '/edited.css': tagged('b{}', CACHED_CSS),
  };
  const site = await startSite(t, routes);
  routes['/sitemap.xml'] = sitemapOf(site.url('/plain'), '2020-01-01');
  const dir = ['--dir', scratchDir(t)];
  const show = async (path: string) => (await shoalJson('show', site.url(path), ...dir))[0];
  const recrawl = async (...args: string[]) => {
    site.asked.length = 0;
    return (await shoalJson('recrawl', ...args, ...dir))[0].recrawl;
  };
  await shoalJson('crawl', site.url(), '--retries', '0', '--min-free', '1MB', ...dir);
  t.is((await shoalJson('search', 'walrus', ...dir)).length, 1);
  const between = new Date().toISOString();

  const good = routes['/down'] as Handler;
  routes['/edited'] = styled('/edited.css', `narwhal ${linksTo('/new')}`);
  Object.assign(routes, { '/new': 'new', '/down': { status: 500, body: 'oops' }, '/gone': { status: 410 } });
  t.like(await recrawl('--all'), { changed: 1, added: 1, gone: 1, failed: 1 });
  const asked = ['/', '/down', '/edited', '/edited.css', '/gone', '/moved', '/new', '/plain', '/same'];
  t.deepEqual(site.paths().sort(), asked, 'once each, and only the stylesheet of the page that changed');

  const home = await show('/');
  t.like(home, { outcome: 'FETCHED', status: 200, title: 'Home' });
  t.is(home.history.length, 2);
  t.is(home.history[0].digest, home.history[1].digest);
  t.like(await show('/down'), { outcome: 'FETCHED', status: 200 });
  t.regex((await shoal('cat', site.url('/down'), ...dir)).stdout, /good copy/);
  t.regex((await shoal('cat', site.url('/edited'), '--at', between, ...dir)).stdout, /walrus/);
  t.like(await shoalJson('search', 'narwhal', ...dir), [{ url: site.url('/edited') }]);
  t.deepEqual(await shoalJson('search', 'walrus', ...dir), []);
  const linking = (await shoalJson('backlinks', site.url('/same'), ...dir)).map(({ from }) => from);
  t.true(linking.includes(site.url()) && linking.includes(site.url('/down')));
  t.true((await shoalJson('rank', ...dir)).some(({ url }) => url === site.url('/new')));

  routes['/down'] = good;
  await recrawl('--failed');
  t.deepEqual(site.paths().sort(), ['/down', '/gone']);

  routes['/sitemap.xml'] = sitemapOf(site.url('/plain'), '2999-01-01');
  await recrawl();
  t.deepEqual(site.paths(), ['/plain']);
  await recrawl();
  t.deepEqual(site.paths(), []);
  t.is((await show('/plain')).history.length, 2, 'of three equal captures, the first and the last stay');
  t.is((await shoal('verify', ...dir)).code, 0);
});

test('a killed pass resumes, and --watch goes on until it is stopped', async (t) => {
  const routes: Routes = { '/': tagged(linksTo('/a')), '/a': tagged(linksTo('/b')), '/b': 'b' };
  const site = await startSite(t, routes);
  const dir = ['--dir', scratchDir(t)];
  await shoalJson('crawl', site.url(), '--min-free', '1MB', ...dir);

  routes['/b'] = () => undefined;
  const killed = startShoal(['recrawl', '--all', ...dir]);
  t.teardown(() => void killed.child.kill('SIGKILL'));
  await until(async () => site.paths().length === 6 && (await shoalJson('show', site.url('/a'), ...dir))[0].history[1]);
  killed.child.kill('SIGKILL');
  await killed.done;
  routes['/b'] = 'b';
  site.asked.length = 0;
  await shoalJson('recrawl', '--all', ...dir);
  t.deepEqual(site.paths(), ['/b']);

  const watching = startShoal(['recrawl', '--watch', '--every', '100ms', ...dir]);
  t.teardown(() => void watching.child.kill('SIGKILL'));
  await until(() => site.paths().filter((path) => path === '/').length >= 3);
  Object.assign(routes, { '/b': linksTo('/c'), '/c': 'c' });
  await until(() => site.paths().filter((path) => path === '/c').length >= 2);
  t.like((await shoalJson('status', ...dir))[0], { state: 'running', fetched: 4 });
  watching.child.kill('SIGINT');
  t.is((await watching.done).code, 130);
  t.like((await shoalJson('crawl', ...dir))[0], { state: 'finished', queued: 0 });
});
