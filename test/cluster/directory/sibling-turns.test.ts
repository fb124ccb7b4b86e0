import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test, { type ExecutionContext } from 'ava';
import Sqlite from 'libsql';
import { Directory } from '../../../cluster/directory/directory.js';
import { SiblingTurns } from '../../../cluster/directory/sibling-turns.js';
import { scratchDir } from '../../support/scratch.js';
import { shoalJson, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

async function family(t: ExecutionContext) {
  t.timeout(300_000);
  const dir = scratchDir(t);
  await (await Directory.lock(dir, { create: true })).release();
  const sibling = async (id: string) => {
    await (await Directory.lock(join(dir, 'crawls', id), { create: true })).release();
    return join(dir, 'crawls', id);
  };
  return { dir, sibling };
}

function crawl(t: ExecutionContext, dir: string, url: string, delayMs: number) {
  const flags = ['--delay', `${delayMs}ms`, '--no-sitemaps', '--header', `x-crawl: ${new URL(url).pathname[1]}`];
  const running = startShoal(['crawl', url, '--dir', dir, ...flags]);
  t.teardown(() => {
    running.child.kill('SIGKILL');
    return running.done;
  });
  return running;
}

function turnsIn(t: ExecutionContext, dir: string): SiblingTurns {
  const turns = new SiblingTurns(dir, 'shard-1');
  t.teardown(() => turns.close());
  return turns;
}

test.serial('a crawl that joins a running one takes turns with it, and the host gets the longer delay', async (t) => {
  const { dir, sibling } = await family(t);
  // The times are taken inside each request, so a slow machine can only widen the gaps.
  const log: { crawl: string; fromMs: number; toMs: number }[] = [];
  const site = await startSite(t, {
    async '*'({ url = '', headers }) {
      const entry = { crawl: String(headers['x-crawl']), fromMs: Date.now(), toMs: Infinity };
      log.push(entry);
      await sleep(30);
      entry.toMs = Date.now();
      const [, name, number] = /^\/(\w)(\d+)$/.exec(url) ?? [];
      if (!name) return { status: 404 };
      return url + (name === 'b' && number === '6' ? '' : linksTo(`/${name}${Number(number) + 1}`));
    },
  });
  crawl(t, dir, site.url('/a1'), 0);
  await until(() => log.length > 2);
  t.false(existsSync(join(dir, 'crawls')), 'A crawl without siblings writes nothing for them');
  t.is((await crawl(t, await sibling('b'), site.url('/b1'), 150).done).code, 0);
  const count = log.length;
  await until(() => log.length > count);

  const gaps = log.slice(1).map((next, at) => ({
    gapMs: next.fromMs - log[at].toMs,
    leastMs: next.crawl === 'b' || log[at].crawl === 'b' ? 150 : 0,
  }));
  t.deepEqual(
    gaps.filter(({ gapMs, leastMs }) => gapMs < leastMs),
    [],
  );
  const order = log.map((entry) => entry.crawl).join('');
  t.is(order.replaceAll('a', ''), 'b'.repeat(7));
  t.regex(order, /ba+b/);
});

for (const [title, delayMs] of [
  ['a short delay', 600],
  ['a long delay', 2500],
] as const) {
  test.serial(`a host that a killed crawl was asking rests before the next one gets it, with ${title}`, async (t) => {
    const { sibling } = await family(t);
    const site = await startSite(t, { '/a': () => undefined, '/b': 'page' });
    const first = crawl(t, await sibling('a'), site.url('/a'), delayMs);
    await until(() => site.paths().includes('/a'));
    const dir = await sibling('b');
    const second = crawl(t, dir, site.url('/b'), 0);
    await until(async () => (await shoalJson('hosts', '--dir', dir).catch(() => []))[0]?.condition === 'held');
    // Long enough for the first one to have been noticed, and a short rest to have passed.
    await until(async () => (await shoalJson('hosts', '--dir', dir))[0].waitedMs > 2000);
    const killedAtMs = Date.now();
    first.child.kill('SIGKILL');
    t.is((await second.done).code, 0);
    const later = site.asked.filter(({ headers }) => headers['x-crawl'] === 'b');
    t.deepEqual(
      later.map(({ path }) => path),
      ['/robots.txt', '/b'],
    );
    t.true(later[0].startedAtMs >= killedAtMs + delayMs);
  });
}

test.serial('a crawl that was killed while it ran alone leaves its hosts a rest', async (t) => {
  const { sibling } = await family(t);
  const site = await startSite(t, { '/a': () => undefined });
  const [first, dir] = [crawl(t, await sibling('a'), site.url('/a'), 1000), await sibling('b')];
  await until(() => site.paths().includes('/a'));
  const killedAtMs = Date.now();
  first.child.kill('SIGKILL');
  await first.done;
  const turns = turnsIn(t, dir);
  await until(() => turns.begin('127.0.0.1', 0) === 0);
  t.true(Date.now() >= killedAtMs + 1000);
});

test.serial('a crawl that runs alone lists no short turn, until another comes', async (t) => {
  const { dir, sibling } = await family(t);
  const first = turnsIn(t, await sibling('a'));
  t.is(first.begin('early.test', 0), 0);
  const table = new Sqlite(join(dir, 'crawls', '.host-turns'));
  t.teardown(() => table.close());
  const listed = () => table.prepare('SELECT host FROM turns ORDER BY host').pluck().all();
  await until(() => listed().length === 0);
  t.deepEqual([first.begin('short.test', 1001), first.begin('long.test', 20_001)], [0, 0]);
  first.end('long.test');
  t.deepEqual(listed(), ['long.test']);

  const second = turnsIn(t, await sibling('b'));
  t.not(second.begin('free.test', 0), 0);
  await until(() => second.begin('free.test', 0) === 0);
  for (const host of ['early.test', 'short.test', 'long.test']) t.not(second.begin(host, 0), 0, host);
  first.end('early.test');
  // The line is ordered by the millisecond.
  const askedAtMs = Date.now();
  while (Date.now() <= askedAtMs + 1);
  t.not(first.begin('early.test', 0), 0, 'The one that waits goes first');
  t.is(second.begin('early.test', 0), 0);
});
