import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { scratchDir } from '../../support/scratch.js';
import { outcomes, shoal, shoalJson, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

/** The plugin's `note()` counts in a file, which outlives its thread. */
async function setUp(t: ExecutionContext, source: string, paths = ['/before', '/bad', '/after']) {
  const site = await startSite(t, { '/': linksTo(...paths), '*': '<h1>Hi</h1>' });
  const folder = scratchDir(t);
  const [dir, plugin, notes] = ['crawl', 'plugin.js', 'notes'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const note = `import fs from 'node:fs'; const note = () => fs.appendFileSync(${JSON.stringify(notes)}, '.');`;
  writeFileSync(plugin, `${note}\n${source}`);
  const noted = () => (existsSync(notes) ? readFileSync(notes).length : 0);
  return { site, dir, noted, crawl: ['crawl', site.url(), '--plugin', plugin, '--dir', dir] };
}

const VALUES = { admit: 'true', priority: '0', extract: "input.select('h1')" };
const hookThat = (hook: keyof typeof VALUES, misdeed: string) => `export function ${hook}(input) {
  if ((input.href ?? input.url).endsWith('/bad')) { note(); ${misdeed} }
  return ${VALUES[hook]};
}`;
const ALL_FETCHED = { '/': 'FETCHED', '/before': 'FETCHED', '/bad': 'FETCHED', '/after': 'FETCHED' };

for (const [hook, misdeed, cause] of [
  ['admit', 'for (;;);', 'It was still running after 3s'],
  ['priority', '(async () => { for (;;) await 0; })();', 'It was still running after 3s'],
  ['extract', '/(a+)+b/.test("a".repeat(99));', 'It was still running after 10s'],
  ['admit', 'Promise.reject(new Error("oops"));', 'oops'],
  ['extract', '(async () => { await 0; throw new Error("oops"); })();', 'oops'],
  ['extract', 'process.exit(0);', 'It called process.exit'],
] as const) {
  test(`${hook} with ${misdeed} costs one URL, once`, async (t) => {
    const { site, dir, noted, crawl } = await setUp(t, hookThat(hook, misdeed));
    t.is((await shoal(...crawl)).code, 0);
    t.deepEqual(await outcomes(dir, site.origin), { ...ALL_FETCHED, '/bad': 'CRASHED' });
    const reason = `The plugin's ${hook} hook failed on it: ${cause}.`;
    t.like(await shoalJson('show', site.url('/bad'), '--dir', dir), [{ reason }]);
    t.is(site.paths().includes('/bad'), hook === 'extract');
    t.is((await shoal(...crawl)).code, 0);
    t.is(noted(), 1);
  });
}

test('a timer that throws is told of, and costs no URL', async (t) => {
  const source = hookThat('extract', 'setTimeout(() => { note(); throw new Error("oops"); });');
  const site = await startSite(t, {
    '/': linksTo('/bad', '/last'),
    '/bad': '<p>',
    '/last': () => until(() => noted() === 2).then(() => '<p>'),
  });
  const { dir, noted, crawl } = await setUp(t, source);
  const { code, stderr } = await shoal(...crawl.with(1, site.url()));
  t.is(code, 0);
  t.regex(stderr, /The plugin failed in work .*: oops\./);
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'FETCHED', '/bad': 'FETCHED', '/last': 'FETCHED' });
});

test('a timer that never ends is not held against the next URL', async (t) => {
  const source = hookThat('admit', 'setTimeout(() => { note(); for (;;); });');
  const site = await startSite(t, {
    '/': linksTo('/bad'),
    '/bad': () => until(() => noted() === 2).then(() => linksTo('/last')),
    '/last': '<p>',
  });
  const { dir, noted, crawl } = await setUp(t, source);
  t.is((await shoal(...crawl.with(1, site.url()))).code, 0);
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'FETCHED', '/bad': 'FETCHED', '/last': 'FETCHED' });
});

test('URLs that are met while a hook is stuck are still refused and ordered by the plugin', async (t) => {
  const source = `export function admit({ pathname }) { while (pathname === '/bad'); return pathname !== '/no'; }
    export const priority = ({ pathname }) => ({ '/low': -1, '/high': 1 })[pathname];`;
  const { site, dir, crawl } = await setUp(t, source, ['/middle', '/bad', '/no', '/low', '/high']);
  await shoal(...crawl);
  t.deepEqual(site.paths(), ['/', '/high', '/middle', '/low']);
  t.like(await outcomes(dir, site.origin), { '/bad': 'CRASHED', '/no': 'OUT_OF_SCOPE' });
});

// Waiting out every deadline would take far longer than the test runner allows.
const MANY = Array.from({ length: 200 }, (_, at) => `/${at}`);

for (const hook of ['admit', 'extract']) {
  const source = `export function ${hook}() { note(); for (;;); }`;

  test(`SIGINT stops a crawl whose ${hook} never ends, and status answers meanwhile`, async (t) => {
    const { dir, noted, crawl } = await setUp(t, source, MANY);
    const { child, done } = startShoal(crawl);
    t.teardown(() => child.kill('SIGKILL'));
    await until(noted);
    t.like(await shoalJson('status', '--dir', dir), [{ state: 'running' }]);
    child.kill('SIGINT');
    t.is((await done).code, 130);
    t.true(Object.values(await outcomes(dir)).includes('QUEUED'));
  });

  test(`--max-time stops a crawl whose ${hook} never ends`, async (t) => {
    const { crawl } = await setUp(t, source, MANY);
    const { stdout } = await shoal(...crawl, '--max-time', '2s', '--json');
    t.like(JSON.parse(stdout), { stopReason: 'max-time' });
  });
}

test('a plugin whose load never ends is refused', async (t) => {
  const { dir, crawl } = await setUp(t, 'export const admit = () => true; for (;;);');
  const { code, stderr } = await shoal(...crawl);
  t.is(code, 2);
  t.regex(stderr, /cannot be loaded: It was still running after 10s/);
  t.false(existsSync(dir));
});

test('a plugin keeps its variables between hooks, is heard, and is told of the end', async (t) => {
  const source = `const admitted = new Set();
    export const admit = (url) => (admitted.add(url.pathname), true);
    export const extract = (page) => console.log('saw', admitted.has(new URL(page.url).pathname));
    process.on('exit', note);`;
  const { noted, crawl } = await setUp(t, source, ['/a', '/b']);
  t.deepEqual((await shoal(...crawl)).stdout.match(/saw \w+/g), ['saw false', 'saw true', 'saw true']);
  t.is(noted(), 1);
});
