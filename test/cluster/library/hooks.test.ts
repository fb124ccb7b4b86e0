import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import test from 'ava';
import { check, crawl, open, type PluginPage, report, sql } from '../../../cluster/index.js';
import { ProgramHooks } from '../../../src/plugins/program-hooks.js';
import { all } from '../../support/all.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const pathOf = ({ url }: { url: string }) => new URL(url).pathname;
const item = (name: string, price = '') => `<li class=item data-id=${name}><a href=#${name}>${name}</a>${price}</li>`;

function writeFiles(dir: string, files: Record<string, string>): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

test('async closures admit, order, extract items and add URLs, which are judged as links', async (t) => {
  const outside = await startSite(t, {}, '127.0.0.2');
  const site = await startSite(t, {
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /secret' },
    '/': `${linksTo('/low', '/no', '/bad', '/many', '/high')}<ul data-next=/2>${item('a')}${item('b', '<b>2</b>')}</ul>`,
    '/2': item('c', '<b>3</b>'),
    '*': '<p>Hi',
  });
  const dir = scratchDir(t);
  const banned = new Set(['/no']);
  const later = <Value>(value: Value) => nextTurn(value);
  const hooks = {
    admit: (url: URL) => later(!banned.has(url.pathname)),
    priority: (url: URL) => later({ '/high': 1, '/low': -1 }[url.pathname]),
    async extract(page: PluginPage) {
      await nextTurn();
      if (pathOf(page) === '/bad') throw new Error('oops');
      if (pathOf(page) === '/many') page.follow(Array.from({ length: 10_001 }, (_, at) => `/n${at}`));
      page.follow([page.select('ul@data-next'), 'secret', new URL(outside.url())]);
      return page.each('.item').map((each) => ({ id: each.select('@data-id'), price: each.select('b') }));
    },
  };
  const pages = await all(crawl({ seeds: site.url(), dir, scope: 'web', ...hooks }));
  t.deepEqual(site.paths(), ['/', '/high', '/bad', '/many', '/2', '/low']);
  t.deepEqual(outside.asked, []);
  t.deepEqual(
    pages.flatMap(({ items }) => items),
    [{ id: 'a' }, { id: 'b', price: '2' }, { id: 'c', price: '3' }],
  );
  const others = await all(open(dir, { outcomes: ['CRASHED', 'ROBOTS_DISALLOWED', 'PRIVATE_ADDRESS'] }));
  t.deepEqual(others.map(pathOf).sort(), ['/', '/bad', '/many', '/secret']);
  t.regex(others.map(({ reason }) => reason).join(), /more than 10000 URLs/);
  const query = `SELECT item->>'id' AS id FROM (SELECT unnest(data::JSON[]) AS item FROM pages) ORDER BY id`;
  t.deepEqual(await sql(query, dir), [{ id: 'a' }, { id: 'b' }, { id: 'c' }]);

  await t.throwsAsync(all(crawl({ dir })), { message: /functions of a program.*plugin: null/ });
  t.like(await shoal('cluster', 'up', '--dir', dir), { code: 2 });
  t.deepEqual(await all(crawl({ dir, plugin: hooks })), []);
  banned.clear();
  t.deepEqual((await all(crawl({ dir, admit: (url) => !banned.has(url.pathname) }))).map(pathOf), ['/no']);
  t.deepEqual(await all(crawl({ dir, plugin: null })), []);
});

test('a promise that never settles ends at its deadline, or with the crawl', async (t) => {
  const never = () => new Promise<never>(() => {});
  const order = { kind: 'admit', url: 'http://a.test/' } as const;
  t.regex((await new ProgramHooks('', { admit: never }, 1).ask(order))?.fault ?? '', /still running/);
  const site = await startSite(t, { '/': '<p>Hi' });
  const stop = new AbortController();
  const extract = () => {
    stop.abort();
    return never();
  };
  await t.throwsAsync(all(crawl({ seeds: site.url(), extract, signal: stop.signal })), {
    name: 'AbortError',
    any: true,
  });
});

test('a page has its Markdown, headers and head, and check and report answer as the commands do', async (t) => {
  const body = `<base href=/b/><meta name=description content=Kettles><link rel=canonical href=k><h1>Shop</h1>
    <ul><li>One<ul><li>Two</ul></ul><a href=gone>Gone</a>`;
  const site = await startSite(t, { '/': { body, headers: { 'X-Shop': ['a', 'b'] } } });
  const dir = scratchDir(t);
  const [page] = await all(crawl({ seeds: site.url(), dir }));
  t.like(page, { description: 'Kettles', canonical: site.url('/b/k'), headers: { 'x-shop': 'a, b' }, items: [] });
  t.regex(page?.markdown ?? '', /^---\nurl: .*\n# Shop\n/s);
  t.is(page?.select('a@href'), site.url('/b/gone'));
  t.deepEqual(page?.selectAll('li'), ['One Two', 'Two']);
  const [outer, inner] = page?.each('li') ?? [];
  t.deepEqual([outer?.select('> ul'), inner?.select('ul li'), inner?.text], ['Two', undefined, 'Two']);
  t.is(page?.each('a')[0]?.select('a@href'), site.url('/b/gone'));
  t.throws(() => page?.select('a['), { code: 'BAD_SELECTOR' });
  t.is(structuredClone(page)?.description, 'Kettles');
  const [gone] = await all(open(dir, { outcomes: ['HTTP_ERROR'] }));
  t.like(gone, { markdown: '', headers: { 'content-type': 'text/html' } });

  const checked = await check({ dir, offline: true });
  t.like(checked, { ok: false, broken: 2, pages: 1 });
  const { stdout } = await shoal('check', '--offline', '--json', '--dir', dir);
  t.is(checked.findings.map((finding) => `${JSON.stringify(finding)}\n`).join(''), stdout);
  t.like(await check({ seeds: site.url(), ignore: '/b/k', accept: [404] }), { ok: true, ignored: 1, findings: [] });
  const folder = writeFiles(scratchDir(t), { 'index.html': linksTo('a.html') });
  t.like(await check({ folder }), { findings: [{ reasonCode: 'missing-file' }] });
  await t.throwsAsync(check({ folder, dir }), { code: 'BAD_TARGET' });
  const { issues, htmlPages } = await report(dir, { limit: 1 });
  t.is(htmlPages, 1);
  t.like(await shoalJson('report', '--limit', '1', '--dir', dir), [{ issues }]);
});

test('the command bundles TypeScript and its imports, and an async extract follows from a rendered DOM', async (t) => {
  const script = `document.body.innerHTML = '<i data-to=/2>a</i><i>b</i>'`;
  const site = await startSite(t, { '/': `<body><script>${script}</script>`, '/2': '<i>c</i>' });
  const folder = writeFiles(scratchDir(t), {
    'node_modules/loud/index.js': "module.exports = (text) => require('util').format('%s!', text);",
    'names.ts': "import loud from 'loud'; export const name = (text: string): string => loud(text);",
    'shop.ts': `\ufeffimport type { Plugin } from 'shoal';\r\nimport { name } from './names.js';\r
      export default { async extract(page) {
        await new Promise(setImmediate);
        page.follow(page.selectAll('i@data-to'));
        return page.selectAll('i').map(name);
      } } satisfies Plugin;`,
  });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir, '--plugin', join(folder, 'shop.ts'), '--render', 'always');
  t.deepEqual(
    (await all(open(dir))).map(({ data }) => data),
    [['a!', 'b!'], ['c!']],
  );
});
