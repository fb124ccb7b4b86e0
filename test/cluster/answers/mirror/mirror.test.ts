import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { chromium } from 'playwright-core';
import { folded } from '../../../../cluster/answers/mirror/file-name.js';
import { findBrowser } from '../../../../src/net/render/find-browser.js';
import { RELEASES, unpack } from '../../../promises/outside.js';
import { warcsIn } from '../../../support/crawled.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalHere, shoalJson } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const executablePath = findBrowser();
const browserTest = executablePath ? test.serial : test.serial.skip;

const typed = (type: string, body: string | Buffer) => ({ headers: { 'content-type': type }, body });
const PICTURE = typed('image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
const RIVALS = [
  '/a',
  '/a.html',
  '/a/b',
  '/A/b',
  '/a.html/c',
  '/a?x=1',
  '/a?x=%3F',
  '/a?x=*',
  '/caf%C3%A9',
  '/cafe%CC%81',
  '/100%25%23',
];
const HOME = `<!doctype html><meta http-equiv=Content-Security-Policy content="default-src https:"><base href=/deep/>
  <link rel=stylesheet href="../style?v=1" integrity="sha256-${'A'.repeat(43)}=" crossorigin>
  <h1>Café</h1><img src=logo><img srcset="/moved-logo 1x">${linksTo('/old#end', '/hop#lost', 'gone?a#b', '/index.html', ...RIVALS)}`;
const ROUTES: Routes = {
  '/': typed('text/html; charset=utf-8', HOME),
  '/index.html': typed('text/html; charset=utf-8', HOME),
  '/style?v=1': typed('text/css', '@import "/deep/more.css";'),
  '/deep/more.css': typed(
    'text/css; charset=latin1',
    Buffer.from('h1::after { content: "é"; background: url(logo) }', 'latin1'),
  ),
  '/deep/logo': PICTURE,
  '/moved-logo': redirect('/deep/logo'),
  '/old': redirect('/a/b'),
  '/hop': redirect('/old#own'),
  ...Object.fromEntries(RIVALS.map((path) => [path, `<title>${path}</title>`])),
};

const mirror = (dir: string, out: string, ...flags: string[]) =>
  shoalHere('export', '--format', 'mirror', '--dir', dir, '--out', out, ...flags);
const hrefsIn = (file: string) =>
  [...readFileSync(file, 'utf8').matchAll(/<a href="([^"]*)"/g)].map(([, href]) => href!);
const targetOf = (file: string, href: string) => new URL(href, pathToFileURL(file));

test.serial('a mirror follows its crawl, and harms no other file', async (t) => {
  const site = await startSite(t, ROUTES);
  const [dir, out, elsewhere] = [scratchDir(t), scratchDir(t), scratchDir(t)];
  const at = (path: string) => join(out, `127.0.0.1_${site.port}`, path);
  const home = at('index.html');
  await shoal('crawl', site.url(), '--dir', dir, '--min-free', '1MB');
  const first = await mirror(dir, out);
  t.true(first.stderr.includes(`Open ${home} in a browser`));
  t.regex(first.stderr, /3 links to pictures lead to the web.*--preset archive/);

  const [old, hop, gone, twin, ...rivals] = hrefsIn(home);
  t.deepEqual(
    [old, hop, gone, twin],
    [`${rivals[2]}#end`, `${rivals[2]}#own`, site.url('/deep/gone?a#b'), 'index.html'],
  );
  t.is(rivals[1], 'a.html');
  t.deepEqual(
    rivals.map((href) => readFileSync(targetOf(home, href), 'utf8')),
    RIVALS.map((path) => ROUTES[path]),
  );
  const names = readdirSync(out, { recursive: true, encoding: 'utf8' });
  t.is(new Set(names.map(folded)).size, names.length);

  const narrow = scratchDir(t);
  await mirror(dir, narrow, '--outcome', 'fetched', '--exclude', '/a.html');
  const narrowed = hrefsIn(home.replace(out, narrow));
  t.deepEqual([narrowed[0], narrowed[5]], [old, site.url('/a.html')]);

  writeFileSync(at('a.html'), 'Mine');
  rmSync(at('deep'), { recursive: true });
  symlinkSync(elsewhere, at('deep'));
  rmSync(at('a@x=1.html'));
  symlinkSync(join(elsewhere, 'file'), at('a@x=1.html'));
  await shoal('crawl', '--dir', dir, '--preset', 'archive');
  const second = await mirror(dir, out, '--json');
  t.like(JSON.parse(second.stdout), { kept: 1, leftOut: 3, open: home });
  t.regex(second.stderr, /Kept .*a\.html, which was edited/);
  t.notRegex(second.stderr, /--preset/);
  t.is(readFileSync(at('a.html'), 'utf8'), 'Mine');
  t.deepEqual(readdirSync(elsewhere), []);
  t.true(hrefsIn(home).includes(site.url('/a?x=1')));

  const { history } = (await shoalJson('show', site.url('/a/b'), '--dir', dir))[0];
  const warc = warcsIn(dir).find((file) => file.endsWith(history[0].file))!;
  writeFileSync(warc, readFileSync(warc).fill(0, history[0].offset + 20, history[0].offset + 60));
  const damaged = scratchDir(t);
  t.regex((await mirror(dir, damaged)).stderr, /Left out .* cannot be read/);
  t.is(hrefsIn(home.replace(out, damaged))[0], site.url('/old#end'));
});

browserTest('a browser shows a mirror from disk, also of a rendered app', async (t) => {
  const app = `<main></main><script>document.querySelector('main').innerHTML = location.protocol === 'file:' ? '' :
    location.hash ? '<h1>Second view</h1>' : '<a href="#/two">Next</a>'</script>`;
  const routes = { ...ROUTES, '/app': app };
  const site = await startSite(t, routes);
  const [dir, out] = [scratchDir(t), scratchDir(t)];
  await shoal(
    'crawl',
    site.url(),
    site.url('/app'),
    '--dir',
    dir,
    '--min-free',
    '1MB',
    '--preset',
    'archive',
    '--render',
    'auto',
  );
  const { open } = JSON.parse((await mirror(dir, out, '--json')).stdout);
  const asked = site.asked.length;
  const browser = await chromium.launch({ executablePath });
  t.teardown(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(pathToFileURL(open).href);
  t.is(await tab.textContent('h1'), 'Café');
  t.deepEqual(await tab.evaluate('[...document.images].map((image) => image.naturalWidth)'), [7, 7]);
  const after = 'getComputedStyle(document.querySelector("h1"), "::after")';
  t.is(await tab.evaluate(`${after}.content`), '"é"');
  t.is(await tab.evaluate(`${after}.backgroundImage`), `url("${targetOf(open, 'deep/logo.svg')}")`);
  await tab.goto(targetOf(open, 'app.html').href);
  await tab.click('a');
  t.is(await tab.textContent('h1'), 'Second view');
  t.is(site.asked.length, asked);
});

for (const release of RELEASES)
  test.serial(`a cluster's directory of ${release} gives a mirror whose links lead to files`, async (t) => {
    const out = scratchDir(t);
    t.like(JSON.parse((await mirror(unpack(t, release, 'cluster'), out, '--json')).stdout), { leftOut: 0 });
    const pages = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.html'));
    const targets = pages.flatMap((path) => hrefsIn(join(out, path)).map((href) => targetOf(join(out, path), href)));
    const files = targets.filter(({ protocol }) => protocol === 'file:');
    t.true(files.length > 5);
    t.deepEqual(files.filter((file) => !existsSync(file)).map(String), []);
  });

test.serial('a mirror needs a folder', async (t) => {
  const { code, stderr } = await mirror(scratchDir(t), '-');
  t.is(code, 2);
  t.regex(stderr, /Add --out FOLDER/);
});
