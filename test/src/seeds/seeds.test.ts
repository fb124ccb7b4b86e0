import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import test from 'ava';
import { openSeedFile, readSeeds } from '../../../src/seeds/seed-file.js';
import { seedUrl } from '../../../src/seeds/seed-url.js';
import { scratchDir } from '../../support/scratch.js';

for (const [typed, url] of [
  ['example.com', 'https://example.com/'],
  ['example.com:443/a', 'https://example.com/a'],
  ['example.org:8080/a', 'http://example.org:8080/a'],
  ['localhost:3000', 'http://localhost:3000/'],
  ['intranet/wiki', 'http://intranet/wiki'],
  ['192.0.2.1', 'http://192.0.2.1/'],
  ['[2001:db8::1]', 'http://[2001:db8::1]/'],
  ['//example.com/a', 'https://example.com/a'],
  ['\u200b HTTP://Bücher.example/a?z=1&a#top ', 'http://xn--bcher-kva.example/a?z=1&a'],
  ['example.com/@fish/list.txt', 'https://example.com/@fish/list.txt'],
] as const) {
  test(`the seed ${typed} is ${url}`, (t) => t.is(seedUrl(typed), url));
}

for (const [typed, message] of [
  ['', /empty/],
  ['http://', /no valid host/],
  ['https//example.com', /no valid host/],
  ['example.com:99999', /no valid host/],
  ['ftp://example.com/', /only http/],
  ['mailto:a@example.com', /only http/],
  ['a@example.com', /email/],
  ['42', /number/],
  ['urls.txt', /--seeds/],
  ['./site', /--seeds/],
  ['C:\\urls', /--seeds/],
  ['https://me:hunter2@example.com/', /--basic-auth/],
  ['me:hunter2@example.com', /--basic-auth/],
  ['https://me:hunter2/x@example.com/', /no valid host/],
] as const) {
  test(`"${typed}" is no seed`, (t) => {
    const error = t.throws(() => seedUrl(typed), { code: 'BAD_SEED', message });
    t.notRegex(error.message, /hunter2/);
  });
}

async function read(content: string | Buffer | AsyncIterable<Buffer>) {
  const source =
    typeof content === 'string' || Buffer.isBuffer(content) ? Readable.from([Buffer.from(content)]) : content;
  const seeds: string[] = [];
  const bad: number[] = [];
  for await (const batch of readSeeds(source, (line) => bad.push(line))) seeds.push(...batch);
  return { seeds, bad };
}

const A = 'https://a.example/';
const B = 'https://b.example/';

const FILES: [title: string, content: string | Buffer, seeds: string[], bad?: number[]][] = [
  ['nothing', '', []],
  ['a BOM and CRLF', `\uFEFF${A}\r\n`, [A]],
  ['UTF-16', Buffer.from(`\uFEFF${A}\r\n`, 'utf16le'), [A]],
  ['CR and no last line end', `${A}\r${B}`, [A, B]],
  [
    'one odd line',
    "example.com\nexample.org:8080/a\n\n# note\nhttp://example.net/o'hara,1\nhttp://\n",
    ['https://example.com/', 'http://example.org:8080/a', "http://example.net/o'hara,1"],
    [6],
  ],
  ['a lone URL with a comma', `${A}x,1`, [`${A}x,1`]],
  ['commas in every query', `${A}?ids=1,2\n${B}?ids=3,4`, [`${A}?ids=1,2`, `${B}?ids=3,4`]],
  ['path parameters', `${A}x;sid=1\n${B}y;sid=2`, [`${A}x;sid=1`, `${B}y;sid=2`]],
  ['commas under a one-word header', `url\n${A}x,1\n${B}y,2`, [`${A}x,1`, `${B}y,2`]],
  ['a URL in a query', `${A}?u=1,${B}\n${A}`, [`${A}?u=1,${B}`, A]],
  ['words that are no hosts', `${A}\nN/A\nTBD\nsee the wiki`, [A], [2, 3, 4]],
  ['bullets, quotes and notes', `- ${A}\n"${B}"\n<${A}>\n${B}x # note\n${A} Home page`, [A, B, A, `${B}x`, A]],
  ['several to a line', `${A}, ${B}\na.example,b.example`, [A, B, A, B]],
  ['spaces', `${A}my file.pdf\n${A}about About us`, [`${A}my%20file.pdf`], [2]],
  ['ranks and domains', '1,a.example\n2,b.example', [A, B]],
  ["a spreadsheet's error", '#N/A,a.example\n#2,c.example\n#REF!,b.example', [A, B]],
  ['semicolons, and commas in the text', `${A}x;One, Ltd\n${B}y;Two, Ltd`, [`${A}x`, `${B}y`]],
  ['a comma in its title', `List of URLs, March\n${A}x,1\n${B}y`, [`${A}x,1`, `${B}y`]],
  ['commas in slugs', `${A}Paris,_Texas\n${B}Cork,_Ireland`, [`${A}Paris,_Texas`, `${B}Cork,_Ireland`]],
  ['no header', `${A}x,First page\n${B}y,Second`, [`${A}x`, `${B}y`]],
  ['a title and an empty row', `Sites to crawl;\n;\nName;Website\nA;${A}\n;\nB;b.example`, [A, B]],
  ['a header in another language', `Nom;Lien\nA;${A}\nB;${B}`, [A, B]],
  ['a sep line', `sep=|\nname|url\nA, Ltd|${A}`, [A]],
  ['tabs', `${A}x,1\t200\n${B}y,2\t404`, [`${A}x,1`, `${B}y,2`]],
  ['two columns of URLs', `source_url,url\n${A},${B}`, [B]],
  ['names that look like hosts', `Shop.example,${A}\nNews.example,${B}`, [A, B]],
  ['quotes and a cell of two lines', `note,url\n"say ""hi""\n${B}","${A}x,1"\nnone,\n`, [`${A}x,1`], [4]],
  ['spaces around quotes', `name,url\n "A, Ltd" , "${A}x,1" \nB,${B}`, [`${A}x,1`, B]],
  ['a stray quote', `name,url\n"A,${A}\nB,${B}`, [A, B]],
  ['an unquoted comma in a URL', `url,title\n${A}x,1,First\n${B}y,Second`, [`${B}y`], [2]],
  ['the header twice', `id,url\n1,${A}\nid,url\n2,${B}`, [A, B]],
  ['a line that is too long', `${A}${'x'.repeat(200_000)}\n${B}`, [B], [1]],
];

for (const [title, content, seeds, bad = []] of FILES) {
  test(`a seed file with ${title}`, async (t) => t.deepEqual(await read(content), { seeds, bad }));
}

test('a file that is a list or a table, with no way to tell, is refused', async (t) => {
  await t.throwsAsync(read(`${A}x,1\n${B}y,2`), { code: 'BAD_SEED_FILE', message: /Line 1.*Add a first line/ });
});

test('a letter that turns out to be in another encoding is reported', async (t) => {
  const pieces = [`${'#'.repeat(99)}\n`.repeat(3000), `${A}\n${B}é\n`].map((text) => Buffer.from(text, 'latin1'));
  t.deepEqual(await read(Readable.from(pieces)), { seeds: [A], bad: [3002] });
});

test('a sitemap is refused as a whole', async (t) => {
  await t.throwsAsync(read('<?xml version="1.0"?>\n<urlset/>'), { code: 'BAD_SEED_FILE' });
});

test('a bad line is reported without its password', async (t) => {
  const reports: string[] = [];
  const source = Readable.from([Buffer.from('https://me:hunter2@a.example/')]);
  await Readable.from(readSeeds(source, (_, text) => reports.push(text))).toArray();
  t.deepEqual(reports, ['https://…@a.example/']);
});

test('seeds come in batches before the file ends', async (t) => {
  let lines = 0;
  async function* endless() {
    for (;;) yield Buffer.from(`${++lines},site${lines}.example\n`);
  }
  let read = 0;
  for await (const batch of readSeeds(endless(), () => t.fail())) {
    t.is(batch.length, 1000);
    read += batch.length;
    t.is(batch.at(-1), `https://site${read}.example/`);
    if (read >= 20_000) break;
  }
  t.true(lines < 40_000);
});

test('a file is opened, and a missing one or a folder is named', async (t) => {
  const dir = scratchDir(t);
  writeFileSync(join(dir, 'seeds.txt'), A);
  t.deepEqual((await read(await openSeedFile(join(dir, 'seeds.txt')))).seeds, [A]);
  await t.throwsAsync(openSeedFile(join(dir, 'no.txt')), { message: /no\.txt does not exist/ });
  await t.throwsAsync(openSeedFile(dir), { message: /is a folder/ });
});
