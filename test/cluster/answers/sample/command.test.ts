import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { generateSite } from '../../../../bench/sample-site.js';
import { takeSample } from '../../../../cluster/answers/sample/sample.js';
import { Directory } from '../../../../cluster/directory/directory.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const hreflang = (href: string) => `<link rel="alternate" hreflang="de" href="${href}">`;

test('a sample resumes, stops by itself, has what it must, shrinks, and leaves an ordinary crawl', async (t) => {
  const interrupt = new AbortController();
  const routes: Routes = {};
  for (const [page, targets] of generateSite(900, 1).entries()) {
    routes[`/p${page}`] = linksTo(...targets.map((to) => `/p${to}`));
  }
  // A canonical link carries no cash, so the order by importance would leave its target for last.
  routes['/p0'] += '<a href="/from-list">x</a>';
  routes['/from-list'] = '<link rel="canonical" href="/moved">';
  routes['/moved'] = redirect('/original');
  routes['/original'] = `${hreflang('/de')}${linksTo(...Array.from({ length: 99 }, (_, at) => `/p${at + 500}`))}`;
  routes['/de'] = `${hreflang('http://elsewhere.invalid/')}German`;
  routes['/orphan'] = 'Nothing links here';
  const site = await startSite(t, routes);
  const dir = scratchDir(t);
  const seeds = [{ urls: [site.url('/p0')], allowPrivate: true }];
  const stopped = await takeSample({
    dir,
    given: { 'min-free': 1e6 },
    seeds,
    signal: interrupt.signal,
    onRound: () => interrupt.abort(),
  });
  t.is(stopped.stopReason, 'interrupted');

  const must = join(scratchDir(t), 'must.csv');
  writeFileSync(must, `\ufeffname;url\r\nOrphan;${site.url('/orphan')}\r\n`, 'utf16le');
  const lines = await shoalJson('sample', '--must', must, '--dir', dir);
  const result = lines.pop();
  t.like(result, { type: 'result', stopReason: 'stable', owed: 0, spare: 0 });
  t.deepEqual(
    lines.map(({ round }) => round),
    lines.map((_, at) => at + 1),
  );
  t.true(lines.length > 1 && result.pages < 450 && result.edge > 0);
  const asked = site.paths();
  t.is(new Set(asked).size, asked.length);

  const later = await shoalJson('sample', '--dir', dir);
  const kept = later.filter((line) => line.kept).at(-1);
  t.true(kept.scored < result.scored);
  t.like(later.at(-1), { scored: kept.scored, spare: result.scored - kept.scored });
  t.deepEqual(site.paths(), asked);

  const pages = await shoalJson('sample', '--list', '--dir', dir);
  const paths = (role: string) => pages.filter((page) => page.role === role).map(({ url }) => new URL(url).pathname);
  t.is(paths('scored').length, kept.scored);
  for (const path of ['/orphan', '/original', '/de']) t.true(paths('scored').includes(path), path);
  t.is(paths('edge').length, result.edge);
  t.false(paths('edge').some((path) => asked.includes(path)));

  await shoal('crawl', '--dir', dir, '--max-pages', String(result.pages + 5));
  t.is(site.paths().length, asked.length + 5);
});

test('a small site is read whole, even as it grows, and --fresh forgets the sample before', async (t) => {
  const site = await startSite(t, { '/': linksTo('/a', '/b'), '/new': linksTo('/c', '/d'), '*': linksTo('/') });
  const dir = scratchDir(t);
  const seeds = [{ urls: [site.url()], allowPrivate: true }];
  const cut = await takeSample({ dir, given: { 'min-free': 1e6, 'max-pages': 2 }, seeds });
  t.like(cut, { stopReason: 'max-pages', model: { edge: [site.url('/b')] } });
  const { stdout } = await shoal('sample', site.url(), '--dir', dir, '--fresh', '--min-free', '1MB');
  t.regex(stdout, /^Round 1: 3 pages, 3 scored, 0 on the edge\n\nNothing is left to read, so the scores are exact/);
  const more = await takeSample({ dir, given: {}, seeds: [{ urls: [site.url('/new')], allowPrivate: true }] });
  t.like(more, { stopReason: 'whole-site', status: { pages: 6 } });
  writeFileSync(join(dir, 'sample.json'), '{"format":2}');
  await t.throwsAsync(async () => takeSample({ dir, given: {}, seeds }), { message: /newer shoal/ });
});

test("a sample keeps to the crawl's own --max-pages, and leaves none on a site that it has read whole", async (t) => {
  const site = await startSite(t, { '/': linksTo('/a', '/b', '/c'), '/a': 'A', '/b': 'B', '/c': 'C' });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--max-pages', '2', '--dir', dir);
  t.like((await shoalJson('sample', '--dir', dir)).at(-1), { stopReason: 'max-pages', pages: 2 });
  t.like((await shoalJson('sample', '--max-pages', 'none', '--dir', dir)).at(-1), { stopReason: 'whole-site' });
  const stored = await (await Directory.open(dir)).catalogStore().load();
  t.falsy(stored.state.plan.given['max-pages']);
});
