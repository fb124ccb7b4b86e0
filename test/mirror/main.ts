// `make test-mirror`: mirrors Debian's PostgreSQL, SQLite and Python manuals, and these docs as mkdocs builds them.
// Each mirror is held against its site, by lychee and in Chromium. Arguments name other folders to serve in their place.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { extname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { chromium, type Page } from 'playwright-core';
import { MANUALS } from '../../bench/sites/manuals.js';
import { needBrowser } from '../../src/net/render/find-browser.js';
import { shoalJson } from '../support/shoal.js';

const PAGES_IN_BROWSER = Number(process.env.PAGES || 20);
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
};

const given = process.argv.slice(2).map((folder) => resolve(folder));
const lacks = (program: string) => spawnSync(program, ['--version']).status !== 0;
if (lacks('lychee') || (given.length === 0 && (lacks('mkdocs') || !MANUALS.every(existsSync)))) {
  console.error('This needs lychee on PATH, and: apt-get install mkdocs postgresql-doc-15 sqlite3-doc python3.11-doc');
  process.exit(2);
}
const root = mkdtempSync(join(tmpdir(), 'shoal-mirror-'));

function buildDocs(): string {
  cpSync(join(import.meta.dirname, '../../docs'), join(root, 'docs'), { recursive: true });
  cpSync(join(root, 'docs/tutorial.md'), join(root, 'docs/index.md'));
  writeFileSync(join(root, 'mkdocs.yml'), 'site_name: shoal\ntheme: { name: readthedocs, highlightjs: false }\n');
  execFileSync('mkdocs', ['build', '--quiet', '--site-dir', 'mkdocs'], { cwd: root });
  return join(root, 'mkdocs');
}

function fileAt(folder: string, url: string): string | undefined {
  const path = join(folder, decodeURIComponent(new URL(url, 'http://site').pathname).replace(/\/$/, '/index.html'));
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? path : undefined;
}

const pagesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.html'))
    .sort();

/** The targets that lychee finds broken, and those on the web, which it skips. */
function lychee(folder: string) {
  const flags = ['--offline', '--verbose', '--format', 'json', '--include-fragments', '--index-files', 'index.html'];
  const { stdout } = spawnSync('lychee', [...flags, '--root-dir', folder, '**/*.html', '**/*.css'], {
    cwd: folder,
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
  });
  const report = JSON.parse(stdout);
  const urls = (map: Record<string, { url: string }[]>) => [
    ...new Set(
      Object.values(map)
        .flat()
        .map(({ url }) => url.replace(pathToFileURL(folder).href, '').replace('/index.html', '/')),
    ),
  ];
  assert.equal(report.excludes > 0, urls(report.excluded_map).length > 0, 'lychee does not list what it skips');
  return { total: report.total as number, broken: urls(report.error_map), skipped: urls(report.excluded_map) };
}

/** Which pictures loaded, and how each element is styled. */
async function looksOf(tab: Page, url: string) {
  await tab.goto(url);
  return tab.evaluate<{ pictures: number[]; styles: string[] }>(`({
    pictures: [...document.querySelectorAll('img, object')].map((picture) => picture.naturalWidth ?? picture.clientWidth),
    styles: [...document.querySelectorAll('body, body *')].slice(0, 2000).map((element) => {
      const { font, color, backgroundColor, backgroundImage, display } = getComputedStyle(element);
      return [element.tagName, font, color, backgroundColor, backgroundImage !== 'none', display].join();
    }),
  })`);
}

async function tryOn(folder: string, tab: Page, scripted: Page): Promise<void> {
  let asked = 0;
  const server = createServer(({ url = '' }, response) => {
    if (!/favicon|py\.svg/.test(url)) asked++; // A browser asks for a tab's icon whenever it likes.
    const file = url === '/robots.txt' ? undefined : fileAt(folder, url);
    if (file === undefined) return void response.writeHead(404).end();
    response
      .writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
      .end(readFileSync(file));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.unref().address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;
  const work = mkdtempSync(join(root, 'site-'));
  const dir = ['--dir', join(work, 'crawl')];
  await shoalJson(
    'crawl',
    `${origin}/index.html`,
    '--preset',
    'archive',
    '--no-outside-assets',
    '--min-free',
    '1MB',
    ...dir,
  );
  const startedAtMs = Date.now();
  const [{ written }] = await shoalJson('export', '--format', 'mirror', '--out', work, ...dir);
  const seconds = ((Date.now() - startedAtMs) / 1000).toFixed(1);
  const mirror = join(work, `127.0.0.1_${port}`);

  const pages = pagesIn(mirror).filter((path) => fileAt(folder, path));
  const withPictures = pages.filter((path) =>
    /<object|<img(?! class="logo"| src="[^"]*py\.svg)/.test(readFileSync(join(mirror, path), 'latin1')),
  );
  const spread = (paths: string[]) =>
    paths.filter((_, at) => at % Math.ceil((2 * paths.length) / PAGES_IN_BROWSER) === 0);
  const tried = [...new Set(['index.html', ...spread(pages), ...spread(withPictures)])];
  let pictures = 0;
  // A script may ask where it runs, or add a picture that no markup names, so such pages are only listed.
  const otherWithScripts: string[] = [];
  for (const path of tried) {
    const [live, file] = [`${origin}/${path}`, pathToFileURL(join(mirror, path)).href];
    const looks = await looksOf(tab, live);
    const askedBefore = asked;
    assert.deepEqual({ [path]: await looksOf(tab, file) }, { [path]: looks });
    assert.equal(asked, askedBefore, `${path} loads something from its site`);
    pictures += looks.pictures.filter(Boolean).length;
    if (!isDeepStrictEqual(await looksOf(scripted, live), await looksOf(scripted, file))) otherWithScripts.push(path);
  }
  server.close().closeAllConnections();

  const [before, after] = [lychee(folder), lychee(mirror)];
  assert.deepEqual(
    after.broken.filter((url) => !before.broken.includes(url)),
    [],
  );
  // A mirror could also pass by making every link absolute.
  const rows = await shoalJson('pages', '--outcome', 'fetched', ...dir);
  const fetched = new Set(rows.map(({ url }) => url.replace('/index.html', '/')));
  const absolute = after.skipped.filter((url) => url.startsWith(origin));
  assert.deepEqual(
    absolute.filter((url) => fetched.has(url.replace(/#.*/, ''))),
    [],
  );
  console.log(relative('/usr/share/doc', folder).replace(/^\.\..*\//, ''), {
    files: written,
    seconds,
    links: after.total,
    brokenOnSite: before.broken.length,
    brokenInMirror: after.broken.length,
    absentOnSite: absolute.filter((url) => !fileAt(folder, url)).length,
    notFetched: absolute.filter((url) => fileAt(folder, url)).map((url) => url.slice(origin.length)),
    pagesInBrowser: tried.length,
    pictures,
    otherWithScripts,
  });
}

// Only loopback is reached, whatever the pages embed.
const browser = await chromium.launch({
  executablePath: needBrowser(),
  args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
try {
  const tabs = [await browser.newPage({ javaScriptEnabled: false }), await browser.newPage()] as const;
  for (const folder of given.length > 0 ? given : [buildDocs(), ...MANUALS]) await tryOn(folder, ...tabs);
} catch (error) {
  console.error(error instanceof assert.AssertionError ? error.message : error);
  process.exitCode = 1;
} finally {
  await browser.close();
  rmSync(root, { recursive: true, force: true });
}
