import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { scratchDir } from '../../../support/scratch.js';
import { outcomes, shoal, shoalJson, startShoal, until } from '../../../support/shoal.js';
import { type Routes, redirect, startSite } from '../../../support/site.js';

function clusterDir(t: ExecutionContext) {
  const dir = scratchDir(t);
  t.teardown(async () => void (await shoal('cluster', 'down', '--dir', dir)));
  return { dir, run: async (...words: string[]) => (await shoalJson(...words, '--dir', dir))[0] };
}

(existsSync('/dev/full') ? test : test.skip)('a drain onto a full disk says why it waits, and goes on', async (t) => {
  const { dir, run } = clusterDir(t);
  const site = await startSite(t, { '/': 'leaf' });
  await run('crawl', site.url());
  await run('cluster', 'up', '--detach', '--shards', '2');
  const [name] = readdirSync(join(dir, 'shards/shard-1/warc'));
  const full = join(dir, 'shards/shard-2/warc', name!);
  mkdirSync(join(full, '..'), { recursive: true });
  symlinkSync('/dev/full', full);

  const drain = startShoal(['cluster', 'drain', 'shard-1', '--dir', dir]);
  let said = '';
  drain.child.stderr?.on('data', (text) => {
    said += text;
  });
  const why = /shard-1 waits for shard-2 \(DISK_FULL\).*free some space/;
  await until(() => why.test(said));
  t.regex((await shoal('status', '--dir', dir)).stderr, why);
  t.like((await run('status')).shards[0], { state: 'draining', stall: { on: 'shard-2', code: 'DISK_FULL' } });
  t.regex(readFileSync(join(dir, 'cluster/logs/shard-1.log'), 'utf8'), /"A move waits".*DISK_FULL/);

  await run('cluster', 'down');
  drain.child.kill();
  const halted = await shoal('crawl', '--dir', dir);
  t.is(halted.code, 3);
  t.regex(halted.stderr, /shard-1 waits for shard-2.*is full/);
  rmSync(full);
  t.like(await run('crawl'), { fetched: 1 });
  t.like(await shoal('cat', site.url(), '--dir', dir), { code: 0, stdout: 'leaf' });
});

test('a site that was down is asked again when it is added again', async (t) => {
  const { dir, run } = clusterDir(t);
  const hangUp: Routes[string] = (request) => void request.socket.destroy();
  const routes: Record<'target' | 'silent' | 'busy', Routes> = {
    target: { '*': hangUp },
    silent: { '*': hangUp },
    busy: { '/robots.txt': '', '/sitemap.xml': { status: 404 }, '*': { status: 503 } },
  };
  const target = await startSite(t, routes.target);
  const signpost = await startSite(t, { '/': redirect(target.url()) });
  const silent = await startSite(t, routes.silent, '127.0.0.2');
  const busy = await startSite(t, routes.busy, '127.0.0.3');
  await run('cluster', 'up', '--detach', '--shards', '1');
  async function add(...words: string[]) {
    await run('add', ...words);
    return run('wait');
  }

  t.like(await add(signpost.url(), '--retries', '0'), { fetched: 0 });
  routes.target['*'] = 'leaf';
  t.like(await add(signpost.url()), { fetched: 1 });

  t.like(await add(silent.url()), { byOutcome: { FETCHED: 1, ROBOTS_UNREACHABLE: 1 } });
  routes.silent['*'] = 'leaf';
  await add(silent.url('/new'));
  t.like(await outcomes(dir, silent.origin), { '/': 'FETCHED', '/new': 'FETCHED' });

  const urls = Array.from({ length: 9 }, (_, index) => busy.url(`/${index}`));
  await add(...urls);
  t.false(busy.paths().includes('/8'), 'the host was given up');
  routes.busy['*'] = 'leaf';
  await add(busy.url('/new'));
  t.like(await outcomes(dir, busy.origin), { '/8': 'FETCHED', '/new': 'FETCHED' });
});
