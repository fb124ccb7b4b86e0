import test from 'ava';
import { pick } from '../../../../shards/tables/pick.js';
import { compilePicker } from '../../../../src/content/dom/picker.js';
import { parsePage } from '../../../../src/content/dom/tree.js';

function picked(source: string | Buffer, each: string | undefined, fields: readonly string[], type = 'text/html') {
  const body = Buffer.from(source);
  const parts = {
    tree: type === 'text/html' ? parsePage(body, {}) : undefined,
    headers: { link: '</2>', server: 'S' },
  };
  const page = { url: 'http://a.test/shop/', type, fetchedAtMs: 0, capture: undefined };
  return pick(compilePicker(each, fields), page, body, parts);
}

const ld = (value: unknown) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const GRAPH = ld({
  '@graph': [
    {
      '@type': ['Thing', 'https://schema.org/Product'],
      name: { '@value': 'Oar' },
      brand: { '@id': '#b' },
      offers: [{ '@type': 'Offer', price: 5 }, { price: '6.50' }],
      isRelatedTo: { '@type': 'Product', name: 'Boat' },
    },
    { '@id': '#b', '@type': 'Brand', name: 'Acme' },
  ],
});

// biome-ignore format: a table
const CASES: [title: string, source: string | Buffer, each: string | undefined, fields: string[], rows: unknown[][]][] = [
  ['a missing field shifts no other', '<p><b> A\n a </b><i>1</i><p><b>B</b>', 'p', ['b=b', 'i=i', 'l[]=i'], [['A a', '1', ['1']], ['B', null, []]]],
  ['attributes of the match, against the base', '<base href=/x/><a href=" y " data-u=z>T</a>', 'a', ['a=@href', 'b=a@href', 'c=@data-u', 'd=:scope', 'e=@id'], [['http://a.test/x/y', 'http://a.test/x/y', 'z', 'T', null]]],
  ['nested matches', '<ul><li><b>1</b><ul><li><b>2</b></ul></ul>', 'li', ['own=> b', 'under[]=:scope li b'], [['1', ['2']], ['2', []]]],
  ['ancestors outside the match do not count', '<div><p><b>1</b></p></div><p><span><b>2</b></span>', 'p', ['a=div b', 'b=span b'], [[null, null], [null, '2']]],
  ['the next element', '<dl><dt>a<dd>1<dt>b<dt>c<dd><i>3</i></dl>', 'dt', ['v=+ dd', 'i=+ dd i'], [['1', null], [null, null], ['3', '3']]],
  ['the cells of a table', '<table><tr><td>a<td>1<tr><td>b<td>2</table>', 'tr', ['n=td:nth-child(2)', 'all[]=td', 'row=:scope'], [['1', ['a', '1'], 'a 1'], ['2', ['b', '2'], 'b 2']]],
  ['header: is CSS where it was before', '<header>H</header>', undefined, ['a=header:first-child', 'b=header:Server', 'c=header:link', 'd=header:etag'], [['H', 'S', '</2>', null]]],
  ['JSON-LD', `<script type="application/ld+json">{</script>${GRAPH}`, undefined, ['n[]=ld:Product.name', 'p[]=ld:Product.offers.price', 'b=ld:Product.brand.name', 'o=ld:Offer.price', 'c=ld:Product.constructor'], [[['Oar'], [5, '6.50'], 'Acme', 5, null]]],
  ['a row for each thing', GRAPH, 'ld:Product.offers', ['p=$.price', 'n=ld:Product.name'], [[5, 'Oar'], ['6.50', 'Oar']]],
  ["a match does not get its neighbour's JSON-LD", `<p>${GRAPH}<p>`, 'p', ['n=ld:Brand.name'], [['Acme'], [null]]],
  ["matches share the page's JSON-LD", `${GRAPH}<p><p>`, 'p', ['n=ld:Brand.name'], [['Acme'], ['Acme']]],
  ['JSON keeps its types, and long ids their digits', '\ufeff [{"id":12345678901234567891,"n":0,"s":"1234567890123456789","t":[false],"u":null}]', '$[*]', ['id=$.id', 'n=$.n', 's=$.s', 't[]=$.t', 'u[]=$.u'], [['12345678901234567891', 0, '1234567890123456789', [false], []]]],
  ['JSON in UTF-16, and a filter', Buffer.from('\ufeff[{"a":1},{"a":2}]', 'utf16le'), '$[?@.a > 1]', ['a=$.a'], [[2]]],
  ['JSON Lines', '{"a":1}\r\n{"a":2}\r\n', '$[*]', ['a=$.a'], [[1], [2]]],
];
for (const [title, source, each, fields, rows] of CASES)
  test(title, (t) => t.deepEqual(picked(source, each, fields), { rows, fault: undefined }));

test('a page past a limit says so', (t) => {
  const many = picked(JSON.stringify(Array(100_001).fill(1)), '$[*]', ['a=$'], 'application/json');
  t.is(many.rows.length, 100_000);
  const nested = `${'<div>'.repeat(100)}${'x'.repeat(20_000)}`;
  const [rows, list] = [picked(nested, 'div', ['a=:scope']), picked(nested, undefined, ['a[]=div', 'b=div'])];
  t.is(rows.rows.length, 54);
  t.deepEqual(
    list.rows[0]?.map((value) => (value as string).length),
    [54, 20_000],
  );
  for (const { fault } of [many, rows, list]) t.regex(`${fault}`, /left out/);
  for (const [depth, path] of [
    [300, 'a=$'],
    [50_000, 'a=$'],
    [100, 'a=$..b'],
  ] as const)
    t.regex(`${picked('['.repeat(depth) + ']'.repeat(depth), '$', [path], 'application/json').fault}`, /too deeply/);
  t.regex(`${picked('{"a": [1,', '$.a', ['a=$'], 'application/ld+json').fault}`, /not valid JSON/);
});

test('a field that cannot work is refused with a remedy', (t) => {
  for (const [each, field, message] of [
    [undefined, 'a=@href', /Add --each/],
    ['p', 'a=$.b', /Write CSS/],
    ['$.a', 'a=b', /like \$\.price/],
    ['p', 'a=a::attr(href)', /a@href/],
    [undefined, 'a=ld:Product.offers[0]', /no path in JSON-LD/],
    [undefined, 'a=$.[', /not a JSONPath/],
    ['p', 'a= ', /no CSS selector/],
  ] as const)
    t.throws(() => compilePicker(each, [field]), { message });
});
