// The hostile pages here are large enough that quadratic work on one would outlast the test runner's patience.
import { execFileSync } from 'node:child_process';
import test from 'ava';
import { packageFile } from '../../../../src/base/package-file.js';
import { MAX_HREF_LENGTH } from '../../../../src/content/css/link-list.js';
import { WINDOW_BYTES } from '../../../../src/content/html/plain-markup.js';
import { MAX_LINKS_PER_PAGE } from '../../../../src/content/links/scanned.js';
import { scanInChunks, scanWhole } from './pages.js';

const numbered = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join('');

test('links past the limit are counted', (t) => {
  const { links, linksDropped } = scanWhole('<a href=x>'.repeat(MAX_LINKS_PER_PAGE + 3)).scanned;
  t.deepEqual([links.length, linksDropped], [MAX_LINKS_PER_PAGE, 3]);
});

test('an overlong href is counted, and a long data URL is not', (t) => {
  const longest = 'x'.repeat(MAX_HREF_LENGTH);
  const { links, linksDropped } = scanWhole(`<a href=${longest}><a href=${longest}y><img src=data:${longest}>`).scanned;
  t.deepEqual([links.map(({ href }) => href), linksDropped], [[longest], 1]);
});

for (const [title, middle] of [
  ['attribute value', `<p title="${'>'.repeat(3e6)}">`],
  ['list of attributes', `<img${' src'.repeat(7e5)}>`],
  ['comment', `<!--${'->'.repeat(1e6)}-->`],
  ['script', `<script>${'<!--<script>-->'.repeat(2e5)}</script>`],
  ['anchor of blanks', `<a href=data:>${' '.repeat(3e6)}</a>`],
  ['srcset of commas', `<img srcset="data:${','.repeat(2e6)}x">`],
  ['style of parentheses', `<style>url("");${'image-set('.repeat(2e5)}</style>`],
] as const)
  test(`a huge ${title} may arrive in tiny chunks`, (t) => {
    const { scanned, readBy } = scanInChunks(`${middle}<a href=last>`, () => 16);
    t.deepEqual([readBy, ...scanned.links.map(({ href }) => href)], ['scanner', 'last']);
  });

test('the edge of the window on a large page may fall anywhere', (t) => {
  const markup =
    '<p id="<a href=x>"><a href="a">é <b>one</b></a><svg><path d="<a href=y>"/></svg><a href="b">two</a>' +
    '<!-- <a href=z> --><script src=s>"</p><a href=z>"</script><a href=c><img src=i alt=three></a>';
  const found = new Set<string>();
  for (let overlap = 0; overlap <= markup.length + 1; overlap++) {
    const { links } = scanWhole(' '.repeat(WINDOW_BYTES - overlap) + markup).scanned;
    found.add(links.map(({ href, text }) => `${href}: ${text}`).join());
  }
  t.deepEqual([...found], ['a: é one,b: two,s: ,c: three,i: three']);
});

test('rows that are far longer than their markup fit beside a full window', (t) => {
  const alt = '"'.repeat(99);
  const markup = `<a href=a><img src=i alt='${alt}'></a>`;
  const count = Math.ceil(WINDOW_BYTES / markup.length);
  const { links } = scanWhole(markup.repeat(count)).scanned;
  t.is(links.map(({ href, text }) => href + text).join(''), `a${alt}i${alt}`.repeat(count));
});

const NEEDS_PARSE5 = '<svg></x></svg>';

for (const [title, middle, expected] of [
  ['deep nesting', '<div>'.repeat(5e5), 'guess'],
  ['deep SVG', `<svg>${'<g>'.repeat(3e5)}${'</x>'.repeat(3e5)}`, 'guess'],
  ['formatting that is reopened', `<p>${numbered(400, (n) => `<b id=${n}>`)}${'<p>x'.repeat(3e5)}`, 'guess'],
  ['a long name that is compared', `<svg><${'g'.repeat(5e5)}>${'</x>'.repeat(3e5)}`, 'guess'],
  ['countless attributes', `<p ${numbered(2e5, (n) => `a${n} `)}>`, 'parse5'],
  ['countless siblings moved out of a table', `<table>${'<i></i>'.repeat(1e5)}`, 'parse5'],
] as const)
  test(`parse5 is kept from quadratic time on ${title}`, (t) => {
    const { scanned, readBy } = scanWhole(`${NEEDS_PARSE5}${middle}<a href=last>`);
    t.deepEqual([readBy, ...scanned.links.map(({ href }) => href)], [expected, 'last']);
  });

function runAlone(script: string) {
  const imports = `import { scanWhole } from '${packageFile('test/src/content/html/pages.ts')}';`;
  const options = ['--import=tsx', '--expose-gc', '--input-type=module', '--eval', imports + script];
  return JSON.parse(execFileSync(process.execPath, options, { encoding: 'utf8' }));
}

test('parse5 is loaded only when a page needs it', (t) => {
  const loaded = runAlone(`
    import { createRequire } from 'node:module';
    const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('/parse5/'));
    console.log(JSON.stringify(['<a href=a>', '<frameset>'].map((html) => scanWhole(html) && isLoaded())));`);
  t.deepEqual(loaded, [false, true]);
});

test('what is kept of a page does not hold the page in memory', (t) => {
  const grownBytes = runAlone(`
    const pad = 'x'.repeat(200_000);
    const page = (n) => '<title>' + n + pad + '</title><style>a{b:url(/a/long/path/' + n + ')}/*' + pad + '*/</style>' +
      '<img srcset="/a/long/path/' + n + ' 1x,data:' + pad + '"><a href=/a/long/path>' + n + pad + '</a>' +
      '<a href="/a/long/path/' + n + '">words that are many</a>' +
      '<meta http-equiv=refresh content="0;\\'/a/long/path/' + n + '\\'' + pad + '">';
    const heapBytes = () => (gc(), process.memoryUsage().heapUsed);
    scanWhole(page(0));
    const before = heapBytes();
    globalThis.kept = Array.from({ length: 50 }, (_, n) => scanWhole(page(n)).scanned);
    console.log(heapBytes() - before);`);
  t.true(grownBytes < 4e6, `the heap grew by ${grownBytes} bytes; one pinned string a page would make it 10 MB`);
});
