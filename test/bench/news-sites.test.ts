import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import test from 'ava';
import { writeNews } from '../../bench/sites/news.js';
import { savedPages } from '../../bench/sites/saved-pages.js';
import { scratchDir } from '../support/scratch.js';

test('pages are read however they were saved', (t) => {
  const dir = scratchDir(t);
  for (const folder of ['a b_files', 'site.html']) mkdirSync(join(dir, folder));
  const files = {
    'a b.HTM': '<!-- saved from url=(0016)https://a.test/x -->',
    'a b_files/frame.html': 'a frame',
    '._a b.HTM': 'metadata',
    'b.html.gz': gzipSync('<link href="https://b.test/" rel="canonical">'),
    'c.html.gz': 'c',
    'd.html': gzipSync('d'),
    'e.html': Buffer.from('\ufeffé', 'utf16le'),
    'empty.html': '',
    'site.html/f.html': 'f',
  };
  for (const [name, body] of Object.entries(files)) writeFileSync(join(dir, name), body);
  const [a, b, ...rest] = savedPages(dir);
  t.deepEqual([a?.url, b?.url], ['https://a.test/x', 'https://b.test/']);
  t.deepEqual(
    rest.map(({ body }) => `${body}`),
    ['c', 'd', 'é', 'f'],
  );
});

test('a folder that cannot be used is named, with the remedy', (t) => {
  const dir = scratchDir(t);
  t.throws(() => savedPages(join(dir, 'none')), { message: /none is not a folder\. Set ARTICLES/ });
  t.throws(() => savedPages(dir), { message: /has no pages\. Save some/ });
  writeFileSync(join(dir, 'cut.html.gz'), gzipSync('text').subarray(0, 12));
  t.throws(() => savedPages(dir), { message: /cut\.html\.gz cannot be read .* remove it/ });
});

test("a page's own links stay on the new site, and its assets and other links leave it", (t) => {
  const out = scratchDir(t);
  const html = '<base href=/x><a href="https://a.test/y"><a href="https://b.test/"><img src="i.png">';
  writeNews(out, 1, [{ url: 'https://a.test/', body: Buffer.from(html) }]);
  t.is(
    `${gunzipSync(readFileSync(join(out, '127.0.2.1/p0.html.gz')))}`,
    '<a href="/p0.html"><a href="https://b.test/"><img src="https://a.test/i.png"><a href="/p0.html">After 2-0</a>',
  );
});
