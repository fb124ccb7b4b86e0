// How much of what kind each part of a page holds. One walk, so that every later question costs a look-up.
import { BLOCKS } from './text.js';
import { attributeOf, type Element, type Tree, walk } from './tree.js';
import { isHidden, neverText } from './unseen.js';

/** Text is counted in characters. */
export type Weight = {
  /** Text outside links. */
  prose: number;
  linked: number;
  /** Text in paragraphs that read as sentences, and in code blocks. */
  running: number;
  links: number;
  h1s: number;
  subheadings: number;
  images: number;
  /** Code blocks and tables of data. */
  exhibits: number;
  pres: number;
  proseBefore: number;
};
export type Weights = Readonly<{
  of(element: Element): Weight;
  total: Weight;
  mains: readonly Element[];
  articles: readonly Element[];
  /** What the page says of itself: `<meta>` and JSON-LD, and elements with an `itemtype`. */
  statements: readonly Element[];
}>;

// Most of a page's elements. They hold too little to be worth weighing.
const PHRASES = new Set(['code', 'em', 'b', 'i', 'strong', 'br']);
const SUBHEADING = /^h[2-6]$/;
// About ten words: labels, dates and buttons are shorter.
const MIN_RUNNING = 60;
const WIDE_CHARACTER = /[\u3040-\u9fff\uac00-\ud7af]/;
const NO_WEIGHT: Weight = {
  prose: 0,
  linked: 0,
  running: 0,
  links: 0,
  h1s: 0,
  subheadings: 0,
  images: 0,
  exhibits: 0,
  pres: 0,
  proseBefore: 0,
};

export const sizeOf = ({ prose, linked }: Weight): number => prose + linked;

export function weigh(tree: Tree): Weights {
  const weights = new Map<Element, Weight>();
  const mains: Element[] = [];
  const articles: Element[] = [];
  const statements: Element[] = [];
  const total = { ...NO_WEIGHT };
  const open: Weight[] = [];
  let current = total;
  const line = { prose: 0, linked: 0, isWide: false };
  let proseBefore = 0;
  let openLinks = 0;
  let openPres = 0;
  const endLine = (): void => {
    const length = line.prose + line.linked;
    const isLong = line.prose * (line.isWide ? 2 : 1) >= MIN_RUNNING;
    if (openPres > 0 || (isLong && line.prose > line.linked)) current.running += length;
    line.prose = line.linked = 0;
    line.isWide = false;
  };
  walk(tree, {
    enter(element) {
      const name = element.tagName;
      if (name === 'meta' || name === 'script' || attributeOf(element, 'itemtype')) statements.push(element);
      if (name !== 'head' && neverText(element)) return false;
      if (isLink(element)) openLinks++;
      if (PHRASES.has(name)) return true;
      if (endsLine(name)) endLine();
      if (name === 'pre') openPres++;
      if ((name === 'main' || attributeOf(element, 'role') === 'main') && !isHidden(element)) mains.push(element);
      if (name === 'article') articles.push(element);
      open.push(current);
      current = { ...NO_WEIGHT, proseBefore };
      return true;
    },
    leave(element) {
      const name = element.tagName;
      if (PHRASES.has(name)) return;
      if (endsLine(name)) endLine();
      if (isLink(element)) {
        openLinks--;
        current.links++;
      } else if (name === 'h1') current.h1s++;
      else if (name === 'img') current.images++;
      else if (name === 'pre' || name === 'th') current.exhibits++;
      else if (name === 'tr' && element.childNodes.length > 1 && current.prose > current.linked) current.exhibits++;
      else if (SUBHEADING.test(name)) current.subheadings++;
      if (name === 'pre') {
        openPres--;
        current.pres++;
      }
      weights.set(element, current);
      current = add(open.pop() as Weight, current);
    },
    text(value) {
      const { length } = value.trim();
      if (length === 0) return;
      const kind = openLinks > 0 ? 'linked' : 'prose';
      current[kind] += length;
      line[kind] += length;
      line.isWide ||= length < MIN_RUNNING && WIDE_CHARACTER.test(value);
      if (openLinks === 0) proseBefore += length;
    },
  });
  return { of: (element) => weights.get(element) ?? NO_WEIGHT, total, mains, articles, statements };
}

function add(sum: Weight, part: Weight): Weight {
  sum.prose += part.prose;
  sum.linked += part.linked;
  sum.running += part.running;
  sum.links += part.links;
  sum.h1s += part.h1s;
  sum.subheadings += part.subheadings;
  sum.images += part.images;
  sum.exhibits += part.exhibits;
  sum.pres += part.pres;
  return sum;
}

const endsLine = (name: string): boolean => BLOCKS.has(name) || name === 'td';

function isLink(element: Element): boolean {
  return element.tagName === 'a' && attributeOf(element, 'href') !== undefined;
}
