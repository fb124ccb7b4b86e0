// A sifted stylesheet must have the links that the tokenizer finds in the whole one.
import test from 'ava';
import { LinkList } from '../../../../src/content/css/link-list.js';
import { addCssLinks } from '../../../../src/content/css/links.js';
import { CSS_WINDOW_BYTES, siftCss } from '../../../../src/content/css/sift.js';
import { seededRandom } from '../../../support/random.js';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SOUPS = 4 * Number(process.env.FUZZ_ROUNDS ?? 5000);

const sifted = (css: string): string => siftCss(Buffer.from(css)).toString();

function linksOf(css: string): string {
  const list = new LinkList();
  addCssLinks(css, list);
  return list.links.map((link) => JSON.stringify(link)).join();
}

test('only the rules that may hold a link are kept, and what follows the last rule', (t) => {
  const plain = String.raw`.a\:b:not(c){d:"}url(no)\"";/*}url(no)*/e:url(data:,x) url( "data:,x")}`;
  t.is(sifted(`${plain}@font-face{src:url(a)}${plain}b{c:d}`), '}@font-face{src:url(a)}');
});

const WHOLE = ['}', '}', '}', '{', ';', ' ', ':', 'a{b:c}', 'url(%)', 'url("%")', '"%"', '@font-face{', 'rgb(0)'];
const PARTS = [
  ...['url(', 'URL( ', 'url(data:', 'url("data:', 'image-set(', '-webkit-image-SET(', '(', ')', ')', '"', "'"],
  ...['@import', '@IMPORT ', '@\\69mport', '@i\\6d port', '@media', '@', '#', '/*', '*/', '/', '*', '<!--', '-'],
  ...['\\', '\\\\', '\\75 ', '\\75\r\n', 'rl(', 'ur\\6c(', '\\}', '\\)', '\n', '\r', '\f', '\0', 'é', 'a'.repeat(15)],
];

test('sifting changes no link of random soup', (t) => {
  const { below, pick } = seededRandom(SEED);
  let serial = 0;
  let shortened = 0;
  for (let round = 0; round < SOUPS; round++) {
    const parts = Array.from({ length: 1 + below(5) }, () => pick(PARTS));
    const soup = Array.from({ length: 1 + below(24) }, () => pick(below(3) ? WHOLE : parts)).join('');
    const css = soup.replaceAll('%', () => `u${serial++}`);
    const kept = sifted(css);
    if (linksOf(kept) !== linksOf(css)) t.is(linksOf(kept), linksOf(css), `seed ${SEED}: ${JSON.stringify(css)}`);
    if (kept !== css) shortened++;
  }
  t.true(shortened > SOUPS / 4);
});

test('the edge of the window on a large stylesheet may fall anywhere', (t) => {
  const rules = String.raw`a{b:"\"}url(no)"}/*}url(no)*/@font-face{c:url(a})}d{e:image-set(}"b")}f{g:\75 rl(c)}`;
  for (let overlap = 0; overlap <= rules.length; overlap++) {
    t.is(linksOf(sifted(`${' '.repeat(CSS_WINDOW_BYTES - overlap - 1)}}${rules}`)), linksOf(rules));
  }
});

test('a rule that is larger than the window is kept', (t) => {
  t.is(linksOf(sifted(`a{}b{${' '.repeat(CSS_WINDOW_BYTES)}c:url(a)}d{e:url(b)}`)), linksOf('url(a) url(b)'));
});
