import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parquetReadObjects } from 'hyparquet';
import { csvLine } from '../../../cluster/answers/export/csv.js';
import { markdownPath } from '../../../cluster/answers/export/file-name.js';
import { crawler } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { startSite } from '../../support/site.js';

test('a crawl is exported as rows and as Markdown', async (t) => {
  const site = await startSite(t, {
    '/': '<title>=1+1</title><nav><a href="/a">A</a></nav><h1>Shop</h1><p class="price">9 EUR</p>',
    '/a': '<link rel="canonical" href="/"><meta name=author content=A><meta name=date content=2026-05-01><p>Copy</p>',
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const out = scratchDir(t);
  const [rows, csv, markdown, text] = await Promise.all([
    shoalJson('export', '--dir', dir, '--field', 'price=.price', '--field', 'modifiedAt=p'),
    shoal('export', '--dir', dir, '--format', 'csv'),
    shoal('export', '--dir', dir, '--format', 'markdown', '--out', out, '--select', 'h1'),
    shoal('cat', site.url(), '--dir', dir, '--format', 'text', '--remove', 'h1'),
  ]);
  const rowOf = (path: string) => rows.find(({ url }) => url === site.url(path));
  t.like(rowOf('/'), { h1: 'Shop', price: '9 EUR', text: 'Shop\n9 EUR', words: 3, indexable: true, outlinks: 1 });
  t.like(rowOf('/a'), { canonical: site.url(), indexable: false, price: null });
  t.like(rowOf('/a'), { author: 'A', publishedAt: '2026-05-01T00:00:00.000Z', modifiedAt: 'Copy' });
  t.true(csv.stdout.includes(",'=1+1,"));
  t.regex(
    readFileSync(join(out, markdownPath(site.url())), 'utf8'),
    /\ntitle: "=1\+1"\n.*\nchecksum: .*\n---\n\n# Shop\n$/,
  );
  t.regex(markdown.stderr, /Left out 1 page,/);
  t.is(text.stdout, '9 EUR\n');
});

test('sections are rows in every table format, and Markdown can go without addresses', async (t) => {
  const site = await startSite(t, {
    '/': `<title>Quay</title><main><p>Welcome</p><h1 id="top">Ferry</h1><p>See <a href="/fares">the fares</a>.</p>
      <h2 id="by night">Night</h2><p>Two boats</p><p class="advert">Buy</p></main>`,
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const file = join(scratchDir(t), 'sections.parquet');
  const sections = ['export', '--dir', dir, '--table', 'sections'];
  const [rows, csv, , markdown, cat, refused] = await Promise.all([
    shoalJson(...sections, '--no-links', '--remove', '.advert'),
    shoal(...sections, '--format', 'csv'),
    shoal(...sections, '--out', file),
    shoal('export', '--dir', dir, '--format', 'markdown', '--no-links'),
    shoal('cat', site.url(), '--dir', dir, '--format', 'markdown', '--no-links'),
    shoal('export', '--dir', dir, '--no-links'),
  ]);
  t.deepEqual(rows, [
    { url: site.url(), title: 'Quay', headings: [], markdown: 'Welcome' },
    { url: site.url('/#top'), title: 'Quay', headings: ['Ferry'], markdown: '# Ferry\n\nSee the fares.' },
    { url: site.url('/#by%20night'), title: 'Quay', headings: ['Ferry', 'Night'], markdown: '## Night\n\nTwo boats' },
  ]);
  t.true(csv.stdout.includes(`Quay,"[""Ferry""]","# Ferry\n\nSee [the fares](${site.url('/fares')})."`));
  const stored = await parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer });
  t.like(stored[2], { url: site.url('/#by%20night'), headings: '["Ferry","Night"]' });
  for (const { stdout } of [markdown, cat]) t.regex(stdout, /\nSee the fares\.\n/);
  t.regex(refused.stderr, /--no-links goes only with/);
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
