import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { csvLine } from '../../../cluster/answers/export/csv.js';
import { markdownPath } from '../../../cluster/answers/export/file-name.js';
import { crawler } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { startSite } from '../../support/site.js';

test('a crawl is exported as rows and as Markdown', async (t) => {
  const site = await startSite(t, {
    '/': '<title>=1+1</title><nav><a href="/a">A</a></nav><h1>Shop</h1><p class="price">9 EUR</p>',
    '/a': '<link rel="canonical" href="/"><p>Copy</p>',
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const out = scratchDir(t);
  const [rows, csv, markdown, text] = await Promise.all([
    shoalJson('export', '--dir', dir, '--field', 'price=.price'),
    shoal('export', '--dir', dir, '--format', 'csv'),
    shoal('export', '--dir', dir, '--format', 'markdown', '--out', out, '--select', 'h1'),
    shoal('cat', site.url(), '--dir', dir, '--format', 'text', '--remove', 'h1'),
  ]);
  const rowOf = (path: string) => rows.find(({ url }) => url === site.url(path));
  t.like(rowOf('/'), { h1: 'Shop', price: '9 EUR', text: 'Shop\n9 EUR', words: 3, indexable: true, outlinks: 1 });
  t.like(rowOf('/a'), { canonical: site.url(), indexable: false, price: null });
  t.true(csv.stdout.includes(",'=1+1,"));
  t.regex(
    readFileSync(join(out, markdownPath(site.url())), 'utf8'),
    /\ntitle: "=1\+1"\n.*\nchecksum: .*\n---\n\n# Shop\n$/,
  );
  t.regex(markdown.stderr, /Left out 1 page,/);
  t.is(text.stdout, '9 EUR\n');
});

test('no CSV cell is a formula', (t) => {
  t.is(csvLine(['@a', ' +b', 'a;=b', '-1.5', 'a "b"', undefined]), `'@a,' +b,"a;'=b",-1.5,"a ""b""",\r\n`);
});

test('Markdown files have safe names, and no two are the same', (t) => {
  const paths = ['', 'a', 'A', 'a/', 'a/_index', 'a?b', 'a.md/b', '..%2f..%2fx', 'con', 'x'.repeat(999)];
  const names = paths.map((path) => markdownPath(`https://a.test/${path}`));
  t.deepEqual(names.slice(0, 2), ['a.test/_index.md', 'a.test/a.md']);
  t.is(new Set(names).size, paths.length);
  for (const name of names) t.regex(name, /^a\.test(?:\/[a-z_][a-z\d_.~-]{0,70})+$/);
});
