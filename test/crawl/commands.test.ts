// The built command line against a real crawl, while it runs and after.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import test, { type ExecutionContext } from 'ava';
import { SHOAL, shoal, shoalJson, startShoal, until } from '../support/shoal.js';
import { linksTo, redirect, startSite } from '../support/site.js';

function folders(t: ExecutionContext) {
  const root = mkdtempSync(join(tmpdir(), 'shoal-commands-'));
  t.teardown(() => rmSync(root, { recursive: true, force: true }));
  return { root, dir: join(root, 'crawl') };
}

function start(t: ExecutionContext, ...args: string[]) {
  const running = startShoal(args);
  t.teardown(() => void running.child.kill('SIGKILL'));
  return running;
}

test('a crawl is read and steered while it runs, and read after it', async (t) => {
  const { root, dir } = folders(t);
  const home = `<title>Home</title>${linksTo('/old', '/held')}`;
  let release = (_body: string): void => {};
  const held = new Promise<string>((resolve) => {
    release = resolve;
  });
  const site = await startSite(t, { '/': home, '/old': redirect('/'), '/held': () => held, '/extra': 'extra' });
  const config = join(root, 'shoal.yaml');
  writeFileSync(config, `dir: ${dir}\nseeds: [${site.url()}]\nretries: 1\n`);
  const run = (...args: string[]) => shoal(...args, '--dir', dir);
  const crawl = start(t, 'crawl', '--config', config, '--json');
  await until(() => site.paths().includes('/held'));
  await until(async () => (await run('cat', site.url())).stdout === home);

  const busy = await run('crawl', site.url(), '--fresh');
  t.is(busy.code, 2);
  t.regex(busy.stderr, new RegExp(`pid ${crawl.child.pid}`));
  const { catalog } = JSON.parse(readFileSync(join(dir, 'endpoint.json'), 'utf8'));
  t.is((await shoal('pause', '--catalog', catalog, '--token-file', join(dir, 'token'))).code, 0);
  const { stdout: status } = await run('status');
  t.regex(status, /^state\tpaused\n.*\nshard-1 state\tup\n/s);
  for (const line of status.split('\n').filter(Boolean)) t.regex(line, /^[^\t]+\t[^\t]+$/);
  t.is((await run('wait', '--timeout', '0')).code, 3);
  t.like(await shoalJson('add', site.url('/extra'), '--retries', '2', '--dir', dir), [{ added: 1, live: true }]);
  t.is((await run('resume')).stdout, 'Resumed.\n');

  const watch = shoalJson('status', '--watch', '--dir', dir);
  release('at last');
  const { code, stdout, stderr } = await crawl.done;
  t.deepEqual([code, stderr], [0, '']);
  t.like(JSON.parse(stdout), { state: 'finished', stopReason: null, fetched: 3, queued: 0 });
  t.like((await watch).at(-1), { state: 'finished', fetched: 3 });

  t.like(await shoalJson('config', '--config', config), [{ retries: 2 }]);
  t.is((await run('pages', '--status', '3xx')).stdout, `REDIRECTED\t302\t0\t${site.url('/old')}\t${site.url()}\n`);
  t.like(await shoalJson('links', site.url(), '--dir', dir), [{ to: site.url('/old') }, { to: site.url('/held') }]);
  t.like(await shoalJson('show', site.url(), '--dir', dir), [{ title: 'Home', depth: 0 }]);
  t.like(await shoalJson('verify', '--dir', dir), [{ ok: true, captures: 4 }]);

  const asked = site.asked.length;
  t.regex((await run('crawl')).stdout, /^Already finished.*recrawl/s);
  const other = await run('crawl', (await startSite(t, {}, '127.0.0.2')).url());
  t.is(other.code, 2);
  t.regex(other.stderr, /--dir.*shoal add/);
  t.is(site.asked.length, asked);
  t.like(await shoalJson('crawl', site.url('/extra'), '--fresh', '--dir', dir), [{ fetched: 1 }]);
});

test('Ctrl-C leaves a server that never answers, and the crawl resumes', async (t) => {
  const { dir } = folders(t);
  let answer: string | undefined;
  const site = await startSite(t, { '/': () => answer });
  const crawl = start(t, 'crawl', site.url(), '--dir', dir, '--timeout', '1h');
  await until(() => site.paths().includes('/'));
  crawl.child.kill('SIGINT');
  t.is((await crawl.done).code, 130);
  t.is((await shoal('wait', '--dir', dir)).code, 130);

  answer = 'no links';
  const resumed = await shoal('crawl', '--dir', dir);
  t.is(resumed.code, 0);
  t.regex(resumed.stdout, /1 URL fetched.*ended after one page: it has no links/s);
});

test('a crawl that is killed while it reads a seed file reads the rest when it resumes', async (t) => {
  const { root, dir } = folders(t);
  const site = await startSite(t, { '*': 'page' });
  const urls = (from: number) => Array.from({ length: 1000 }, (_, i) => `${site.url(`/${from + i}`)}\n`).join('');
  const file = join(root, 'seeds.txt');
  writeFileSync(file, urls(0));
  // The pipe stays open, so the crawl never comes to the file.
  const crawl = start(t, 'crawl', '--seeds', '-', '--seeds', file, '--dir', dir, '--delay', '1h');
  crawl.child.stdin?.write(urls(1000) + urls(2000).slice(0, 5000));
  await until(async () => (await shoal('status', '--json', '--dir', dir)).stdout.includes('"seeds":1000'));
  crawl.child.kill('SIGKILL');
  await crawl.done;

  const { stdout, stderr } = await shoal('crawl', '--dir', dir, '--max-time', '1ms', '--json');
  t.is(JSON.parse(stdout).seeds, 2000);
  t.regex(stderr, /before it had read all its seeds from a pipe.*shoal add --seeds/);
  t.false(existsSync(join(dir, 'unread-seeds.json')));
});

test('a crawl whose seed is dead says why, and exits 1', async (t) => {
  const site = await startSite(t, {});
  const { code, stdout } = await shoal('crawl', site.url(), '--dir', folders(t).dir);
  t.is(code, 1);
  t.regex(stdout, /The seed \S+ could not be fetched.*404/);
});

const hasScript = spawnSync('script', ['--version']).stdout?.includes('util-linux');
(hasScript ? test : test.skip)('a terminal gets a live line, and tables (needs util-linux script)', async (t) => {
  const liveLine = /\[K.*\d fetched/;
  let screen = '';
  // A crawl that was answered at once could end before its line is first drawn.
  const site = await startSite(t, { '/': () => until(() => liveLine.test(screen)).then(() => 'page') });
  const { dir } = folders(t);
  const env = {
    ...process.env,
    TERM: 'xterm',
    NO_COLOR: '1',
    NODE: process.execPath,
    SHOAL,
    DIR: dir,
    URL: site.url(),
  };
  const crawl = '"$NODE" "$SHOAL" crawl "$URL" --dir "$DIR"';
  const line = `${crawl}; "$NODE" "$SHOAL" status --dir "$DIR"`;
  const terminal = promisify(execFile)('script', ['-qec', line, '/dev/null'], { env });
  terminal.child.stdout?.on('data', (text) => {
    screen += text;
  });
  await terminal;
  t.regex(screen, liveLine);
  t.regex(screen, /^state +finished.*^OUTCOME +URLS/ms);
  t.notRegex(screen, /\t|\bdown\b/);
});
