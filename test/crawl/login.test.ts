// Crawls of a site that only members can read.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { findBrowser } from '../../src/net/render/find-browser.js';
import { scratchDir } from '../support/scratch.js';
import { outcomes, shoal, shoalHere, shoalJson, startShoal, until } from '../support/shoal.js';
import { type Handler, linksTo, type Routes, redirect, startSite } from '../support/site.js';

const PASSWORD = `hérons & $\{7}+`;
const PAGES = Array.from({ length: 12 }, (_, n) => `/p${n}`);
const FORM = `<title>Log in</title><form action=/search><input name=q></form>
  <form method=POST action=/session><input type=hidden name=csrf value=TOKEN><input name=user>
  <input type=password name=pass><input type=checkbox name=stay><button name=go value=in>Go</button>
  <button name=go value=away>Cancel</button></form>`;

/** `lapses` says how a page answers without a session. All sessions end when that page is first asked for. */
async function startClub(t: ExecutionContext, lapses: Routes = {}, links: string[] = []) {
  const club = {
    sessions: new Set<string>(),
    issued: [] as string[],
    posts: 0,
    password: PASSWORD,
    ends: new Set(Object.keys(lapses)),
  };
  const member =
    (body: string): Handler =>
    ({ url = '', headers }) => {
      if (club.ends.delete(url)) club.sessions.clear();
      const sid = /sid=([\w-]+)/.exec(headers.cookie ?? '')?.[1] ?? '';
      if (!club.sessions.has(sid)) return lapses[url] ?? redirect(`/login?next=${url}`);
      return {
        headers: { 'set-cookie': `sid=${sid}; Path=/` },
        body: `<title>Member ${url}</title><a id=me href=/logout>Out</a>${body}`,
      };
    };
  const routes: Routes = {
    '/robots.txt': { body: 'User-agent: *\nDisallow: /session', headers: { 'content-type': 'text/plain' } },
    '/': member(linksTo(...links, ...PAGES)),
    ...Object.fromEntries(PAGES.map((path) => [path, member(path)])),
    '/session': async (request) => {
      club.posts++;
      const sent = [...new URLSearchParams(await text(request))].join(';');
      const isRight =
        sent === `csrf,TOKEN;user,ada;pass,${club.password};go,in` && /csrf=TOKEN/.test(`${request.headers.cookie}`);
      if (!isRight) return `${FORM}<p>Wrong: ${sent}`;
      const sid = randomUUID();
      club.sessions.add(sid);
      club.issued.push(sid);
      return { status: 303, headers: { location: '/', 'set-cookie': `sid=${sid}; Path=/` } };
    },
    '*': ({ url }) =>
      url?.startsWith('/login')
        ? { headers: { 'set-cookie': 'csrf=TOKEN' }, body: FORM }
        : { status: 404, body: 'None' },
  };
  const site = await startSite(t, routes);
  const folder = scratchDir(t);
  const [dir, file] = [join(folder, 'crawl'), join(folder, 'login.yaml')];
  writeFileSync(file, `url: ${site.url('/login')}\nfields:\n  user: ada\n  pass: \${PASS}\nlogged-in: '#me'\n`);
  const start = (...flags: string[]) =>
    startShoal(['crawl', site.url(), '--login', file, '--dir', dir, ...flags], { PASS: PASSWORD });
  const members = async () =>
    (await shoalJson('pages', '--dir', dir)).filter(({ url, title }) => title === `Member ${new URL(url).pathname}`)
      .length;
  return Object.assign(club, { site, routes, member, dir, file, start, members });
}

function archived(dir: string): string {
  const names = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.warc.gz'));
  return names.map((name) => gunzipSync(readFileSync(join(dir, name)))).join('');
}

const LAPSES: Routes = {
  '/p1': redirect('/login'),
  '/p3': { status: 401 },
  '/p5': { status: 403 },
  '/p7': FORM,
  '/p9': 'A teaser',
  '/p11': { status: 404 },
};

test('each kind of lapse costs one login and no page, in a recrawl too, and no secret is kept', async (t) => {
  const club = await startClub(t, LAPSES, [
    '/public',
    '/missing',
    '/staff',
    '/bye',
    '/a?action=delete',
    '/login',
    '/a.css',
  ]);
  const { site, dir, routes } = club;
  routes['/public'] = 'For all';
  routes['/staff'] = { status: 403 };
  routes['/a.css'] = { headers: { 'content-type': 'text/css' }, body: 'a {}' };
  routes['/bye'] = () => {
    club.sessions.clear();
    return 'Bye';
  };
  const ran = await club.start().done;
  t.is(ran.code, 0, ran.stderr);
  t.is(await club.members(), 13);
  t.is(club.posts, 1 + 6 + 3, 'one at the start, one for each lapse, and three for /bye');
  t.like(await outcomes(dir, site.origin), { '/public': 'FETCHED', '/missing': 'HTTP_ERROR', '/staff': 'HTTP_ERROR' });
  const reasons = new Map((await shoalJson('pages', '--dir', dir)).map(({ url, reason }) => [url, reason]));
  for (const path of ['/logout', '/a?action=delete', '/login']) t.regex(reasons.get(site.url(path)), /--follow-logout/);
  t.regex(reasons.get(site.url('/bye')), /seems to log out/);
  t.false(site.paths().some((path) => /logout|delete/.test(path)));

  club.ends = new Set(Object.keys(LAPSES));
  const [recrawled] = await shoalJson('recrawl', '--all', '--exclude', '/bye', '--dir', dir);
  t.like(recrawled.recrawl, { changed: 0, gone: 0 });
  t.is(club.ends.size, 0);
  const kept = archived(dir) + ran.stdout + ran.stderr + (await shoalHere('config', '--dir', dir)).stdout;
  t.regex(kept, /sid=withheld/);
  for (const secret of ['rons', '<title>Log in', 'A teaser', ...club.issued]) t.false(kept.includes(secret), secret);

  await shoalJson('crawl', '--follow-logout', '--dir', dir);
  t.true(site.paths().includes('/logout'));
});

test('a login that fails stops the crawl, which resumes, also after kill -9', async (t) => {
  const club = await startClub(t);
  const { dir, routes } = club;
  routes['/p4'] = () => {
    club.sessions.clear();
    club.password = 'another';
    return redirect('/login');
  };
  const stopped = await club.start('--host-concurrency', '4').done;
  t.is(stopped.code, 3);
  t.regex((stopped.stdout + stopped.stderr).replace(/\s+/g, ' '), /login failed 3 times.*asks for the password again/);
  t.is(club.posts, 4);
  const [status] = await shoalJson('status', '--dir', dir);
  t.like(status, { state: 'stopped', stopReason: 'login', failed: 0 });
  t.notRegex(archived(dir) + JSON.stringify(status), /rons/);

  club.password = PASSWORD;
  const running = startShoal(['crawl', '--dir', dir]);
  routes['/p4'] = () => void running.child.kill('SIGKILL');
  await running.done;
  routes['/p4'] = club.member('');
  t.like(await shoal('crawl', '--dir', dir), { code: 0 });
  t.is(await club.members(), 13);
});

test('the password goes to no other site, by a form or by a redirect', async (t) => {
  const club = await startClub(t);
  const other = await startSite(t, {}, '127.0.0.2');
  const ways: Routes[] = [
    { '/session': redirect(other.url('/in'), 307) },
    { '/login': FORM.replace('/session', other.url('/in')) },
  ];
  for (const way of ways) {
    Object.assign(club.routes, way);
    const { code, stdout } = await club.start('--allow-net', '127.0.0.0/8', '--json').done;
    t.is(code, 3);
    t.regex(JSON.parse(stdout).stopDetail, /password goes only to/);
  }
  t.deepEqual(other.asked, []);
});

test('a check whose login fails does not pass', async (t) => {
  const { site, file, routes } = await startClub(t);
  routes['/login'] = 'Closed today';
  const { code, stderr } = await startShoal(['check', site.url(), '--login', file], { PASS: PASSWORD }).done;
  t.is(code, 3, stderr);
  t.regex(stderr, /not whole. The login failed/);
});

test('with only cookies, a lost login stops the crawl, and fresh cookies mend it', async (t) => {
  const club = await startClub(t, { '/p5': redirect('/login?next=/p5') }, ['/staff']);
  const { site, dir, file } = club;
  club.routes['/staff'] = redirect('/login');
  const crawlAs = (sid: string) => {
    club.sessions.add(sid);
    writeFileSync(file, `127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${sid}\n`);
    return shoal('crawl', site.url(), '--cookies', file, '--dir', dir);
  };
  const { code, stdout, stderr } = await crawlAs('first');
  t.is(code, 3);
  t.regex((stdout + stderr).replace(/\s+/g, ' '), /Give fresh --cookies/);
  t.is(await club.members(), 6);
  club.routes['/staff'] = club.member('');
  t.like(await crawlAs('second'), { code: 0 });
  t.is(await club.members(), 14);
  t.false(site.paths().includes('/logout'));
});

test('cookies are also known to be lost by a 403 or by a form in place of the page', async (t) => {
  const club = await startClub(t, {}, ['/staff']);
  const { site, dir, file, routes } = club;
  let shut: Routes[string] = { status: 403 };
  routes['/staff'] = shut;
  for (const path of PAGES) {
    const open = club.member('');
    routes[path] = (request, ...rest) => {
      if (club.ends.delete(path)) club.sessions.clear();
      return club.sessions.size > 0 ? open(request, ...rest) : (shut as ReturnType<Handler>);
    };
  }
  const crawlAs = (sid: string) => {
    club.sessions.add(sid);
    writeFileSync(file, `127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${sid}\n`);
    return shoal('crawl', site.url(), '--cookies', file, '--dir', dir, '--json');
  };
  club.ends = new Set(['/p3', '/p8']);
  t.regex((await crawlAs('first')).stdout, /now answers 403/);
  shut = FORM;
  t.regex((await crawlAs('second')).stdout, /now asks for a password/);
  await crawlAs('third');
  t.is(await club.members(), 13);
  t.false(archived(dir).includes('<title>Log in'));
});

const inBrowser = findBrowser() === undefined ? test.skip : test;

inBrowser('under --render, a form that a script makes is sent, and a lapse in a script costs no page', async (t) => {
  const club = await startClub(t);
  const { routes, dir } = club;
  process.env.CHROMIUM_NO_SANDBOX = '1';
  const app = (script: string) => `<!doctype html><meta charset=utf-8><body><script>${script}</script>`;
  const form = app(`document.cookie = 'js=1'; document.body.innerHTML = ${JSON.stringify(FORM)}`);
  routes['/login'] = { headers: { 'set-cookie': 'csrf=TOKEN' }, body: form };
  const shell = app(
    `fetch('/data' + location.pathname).then((r) => r.text()).then((t) => (document.body.innerHTML = t))`,
  );
  const said = ' is a page that only the members of the club can read.';
  Object.assign(routes, { '/': shell, '/a': shell });
  routes['/data/'] = club.member(`Home${said}${linksTo('/a')}`);
  routes['/data/a'] = club.member(`This${said}`);
  club.ends.add('/data/a');
  const ran = await club.start('--render', 'auto').done;
  t.is(ran.code, 0, ran.stdout + ran.stderr);
  t.is(club.posts, 2);
  t.regex(
    (await shoal('cat', club.site.url('/a'), '--format', 'text', '--dir', dir)).stdout,
    /This is a page that only/,
  );
  for (const secret of ['rons', ...club.issued]) t.false(archived(dir).includes(secret), secret);
});

test('a cluster stops for a failed login, resumes, and logs in again when the site moves', async (t) => {
  const club = await startClub(t);
  const { dir, routes } = club;
  t.teardown(async () => void (await shoal('cluster', 'down', '--dir', dir)));
  await shoalJson('cluster', 'up', '--detach', '--shards', '2', '--lease', '5s', '--dir', dir);
  routes['/login'] = 'Closed today';
  const status = async () => (await shoalJson('status', '--dir', dir))[0];
  const add = ['add', club.site.url(), '--login', club.file, '--max-pages', '5', '--dir', dir];
  t.like(await startShoal(add, { PASS: PASSWORD }).done, { code: 0 });
  await until(async () => (await status()).stopReason === 'login');
  t.regex((await shoalHere('status', '--dir', dir)).stdout.replace(/\s+/g, ' '), /has no form that posts/);
  delete routes['/login'];
  await shoalJson('resume', '--dir', dir);
  await until(async () => (await status()).stopReason === 'max-pages');
  const holder = (await status()).shards.find(({ fetched }: { fetched: number }) => fetched > 0).id;
  await shoalJson('cluster', 'drain', holder, '--dir', dir);
  club.sessions.clear();
  await shoalJson('add', '--max-pages', 'none', '--dir', dir);
  await until(async () => (await status()).state === 'finished');
  t.is(await club.members(), 13);
  t.is(club.posts, 2);
});
