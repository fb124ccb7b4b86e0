import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parquetReadObjects } from 'hyparquet';
import { crawler } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoalHere } from '../../support/shoal.js';
import { startShop } from '../../support/shop.js';
import { startSite } from '../../support/site.js';

const fieldsOf = (...fields: string[]) => fields.flatMap((field) => ['--field', field]);
const parquetIn = (file: string) => parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer });

async function rows(...args: string[]) {
  const { code, stdout, stderr } = await shoalHere(...args);
  if (code !== 0) throw new Error(stderr);
  return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}

test('rows come from an API and from a listing, by flags and from a file', async (t) => {
  const shop = await startShop(t);
  const api = ['', '?page=2', '?page=3'].map((query) => shop.url(`/api/products${query}`));
  const [config, file] = ['shop.yaml', 'rows.parquet'].map((name) => join(scratchDir(t), name)) as [string, string];
  writeFileSync(config, "exclude: /products\neach: .product\nfields:\n  id: '@data-id'\n  tags[]: .tag\n");
  const { dir } = await crawler(t, shop.origin)(...api, shop.url('/catalog'), '--config', config);

  const fields = fieldsOf('id=$.id', 'name=$.name', 'price=$.price', 'tags[]=$.tags', 'type=header:content-type');
  const fromApi = ['export', '--dir', dir, '--each', '$.items[*]', ...fields];
  const expected = shop.products.map((product, at) => ({
    ...product,
    url: api[Math.floor(at / 20)],
    type: 'application/json',
  }));
  t.deepEqual(await rows(...fromApi), expected);
  await rows(...fromApi, '--out', file);
  t.deepEqual(
    await parquetIn(file),
    expected.map((row) => ({ ...row, id: BigInt(row.id) })),
  );
  t.true((await shoalHere(...fromApi, '--format', 'csv')).stdout.includes(',2,Buoy 2,2.95,"[""new"",""sale""]",'));

  const kept = ['--dir', dir, '--config', config];
  const listed = await rows('export', ...kept);
  t.deepEqual(
    listed.map(({ id, tags }) => [id, tags]),
    shop.products.map(({ id, tags }) => [`${id}`, tags]),
  );
  t.deepEqual(await rows('cat', shop.url('/catalog?page=2'), ...kept), listed.slice(20, 40));
  t.like(await rows('export', ...kept, '--field', 'name=h2'), [{ name: 'Anchor 1', id: undefined }]);
  t.like(await rows('export', ...kept, '--table', 'pages'), [{ outcome: 'FETCHED', id: undefined }]);
  t.regex((await shoalHere('cat', shop.url('/catalog'), ...kept, '--format', 'raw')).stdout, /^<!doctype/);
  t.deepEqual(await rows('cat', api[0] as string, '--dir', dir, '--each', '$.next'), [
    { url: api[0], value: '/api/products?page=2' },
  ]);

  const noField = await shoalHere('export', ...kept, ...fieldsOf('name=h2', 'cost[]=.cost'));
  t.regex(noField.stderr, /^shoal: --field cost\[\]=\.cost matched nothing\.[^\n]*\n$/);
  const noRow = await shoalHere('export', ...kept, '--each', '.item', '--out', file);
  t.regex(noRow.stderr, /^shoal: --each \.item matched nothing in 3 pages\./);
  t.deepEqual(await parquetIn(file), []);
});

test('the pages table takes lists, JSON, JSON-LD and headers', async (t) => {
  const site = await startSite(t, {
    '/': '<script type=application/ld+json>{"@type":"Product","sku":7}</script><a href=a>A</a><a href=b>B</a><a href=c></a><a href=d></a>',
    '/a': {
      headers: { 'content-type': 'application/vnd.api+json' },
      body: '{"n":1,"mixed":"\\ud800\\u0000\\\\ud800"}',
    },
    '/b': { headers: { 'content-type': 'text/plain' }, body: '\ufeff{"n":2.5,"mixed":{"a":1}}' },
    '/c': { status: 404, headers: { server: 'quay' } },
    '/d': { headers: { 'content-type': 'application/json' }, body: '{"n":' },
  });
  const { dir } = await crawler(t, site.origin)(site.url());
  const fields = fieldsOf(
    'server=header:server',
    'a[]=a@href',
    'n=$.n',
    'mixed=$.mixed',
    'sku=ld:Product.sku',
    'all[]=header:server',
  );
  const args = ['export', '--dir', dir, ...fields];
  const links = ['/a', '/b', '/c', '/d'].map((path) => site.url(path));
  t.like(await rows(...args), [
    { a: links, n: null, sku: 7, server: null, all: [] },
    { n: 1, mixed: '\ufffd\0\\ud800' },
    { n: 2.5, mixed: { a: 1 } },
    { server: 'quay', all: ['quay'], a: null },
  ]);
  const file = join(scratchDir(t), 'pages.parquet');
  const { stderr } = await shoalHere(...args, ...fieldsOf('x=.x', 'y=header:y'), '--out', file);
  t.like(await parquetIn(file), [
    { a: links, sku: 7n, x: null },
    { n: 1 },
    { n: 2.5, mixed: '{"a":1}' },
    { all: ['quay'] },
  ]);
  t.deepEqual(stderr.match(/\/d: It is not valid JSON|\S+ matched nothing/g), [
    '/d: It is not valid JSON',
    'x=.x matched nothing',
    'y=header:y matched nothing',
  ]);
});

test('what cannot work is refused before the crawl is opened', async (t) => {
  const config = join(scratchDir(t), 'shop.yaml');
  writeFileSync(config, 'each: li\nfields:\n  name: #title\n');
  for (const [args, message] of [
    [['export', '--config', config], /line 2: fields: "name" has no selector\. .*single quotes/],
    [['export', '--each', 'li', '--field', 'URL=a@href'], /a column "URL" already/],
    [['export', '--each', 'li', '--table', 'links'], /--table goes only with/],
    [['export', '--each', 'li', '--format', 'markdown'], /--each goes only with --format jsonl/],
    [['export', '--each', 'li >'], /--each: "li >" is no CSS selector/],
    [['cat', 'a.test', '--each', 'li', '--format', 'text'], /--each goes only with/],
  ] as const) {
    const { code, stderr } = await shoalHere(...args);
    t.is(code, 2);
    t.regex(stderr, message);
  }
});
