// Which part of a page is its own, and which is the site's furniture: menus, banners, footers.
// Invariant: no guess from a name drops an element that holds most of the page's prose.
import { isHidden, neverText, type Skip } from './text.js';
import { attributeOf, type Element, isElement, type Node, type Tree, walk } from './tree.js';

export type Content = Readonly<{ roots: readonly Node[]; skip: Skip }>;

/** Characters of text: outside links, and inside them. */
type Weight = { prose: number; linked: number; hasH1: boolean; proseBefore: number };

const FURNITURE_TAGS = new Set(['nav', 'button', 'dialog', 'search']);
const FURNITURE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'search', 'menu', 'menubar', 'dialog']);
const FRAME_TAGS = new Set(['header', 'footer', 'aside', 'form']);
const CONTAINERS = new Set(['div', 'section', 'article', 'main', 'ul', 'ol', 'table', 'td', 'p', 'center', 'body']);
// Most of a page's elements. They hold too little to be worth weighing.
const PHRASES = new Set(['span', 'a', 'code', 'em', 'b', 'i', 'strong', 'br', 'li', 'dt']);
const FURNITURE_NAME =
  /(?:^|[\s_-])(?:(?:top|main|sub|site|side|doc|search)?(?:nav|menu)(?:bar|igation|header|footer)?|sidebar|breadcrumbs?|pagination|pager|cookie-?(?:banner|notice|consent)|share-buttons|skip-link|noprint)(?:$|[\s_-])/i;
const FRAME_NAME =
  /(?:^|\s)(?:(?:site|page)[_-]?)?(?:header|footer|masthead|tagline|banner|related|copyright)(?:$|\s)/i;
const PERMALINK_TEXT = /^\s*(?:[¶#§\u200b]|🔗)\s*$/u;
const NO_WEIGHT: Weight = { prose: 0, linked: 0, hasH1: false, proseBefore: 0 };
// A site's name and motto, or its copyright line, may stand between a menu and the edge of the page.
const MAX_EDGE_PROSE = 60;

export function mainContent(tree: Tree): Content {
  const { weights, total, mains, articles } = weigh(tree);
  const weightOf = (element: Element): Weight => weights.get(element) ?? NO_WEIGHT;
  const size = (element: Element): number => weightOf(element).prose + weightOf(element).linked;
  const marked =
    mains.filter((main) => size(main) > 0).sort((a, b) => size(b) - size(a))[0] ??
    articles.find((article) => weightOf(article).prose > total.prose * 0.7);
  const whole = marked ? weightOf(marked) : total;

  const skip: Skip = (element) => {
    if (neverText(element) || isPermalink(element)) return true;
    if (!marked && CONTAINERS.has(element.tagName) && isBareMenu(element, weightOf(element), total)) return true;
    if (!looksLikeFurniture(element, marked !== undefined)) return false;
    const { prose, linked, hasH1 } = weightOf(element);
    if (hasH1 && marked) return false;
    if (hasH1 && element.tagName === 'header' && linked <= prose) return false;
    return prose <= whole.prose / 2 && prose + linked <= (whole.prose + whole.linked) * 0.9;
  };
  return { roots: [marked ?? tree], skip };
}

function looksLikeFurniture(element: Element, isInMain: boolean): boolean {
  const name = element.tagName;
  if (FURNITURE_TAGS.has(name)) return true;
  if (!isInMain && FRAME_TAGS.has(name) && !isInArticle(element)) return true;
  if (element.attrs.length === 0) return false;
  if (isHidden(element) || FURNITURE_ROLES.has(attributeOf(element, 'role') ?? '')) return true;
  if (name === 'img') return !isInMain && attributeOf(element, 'class')?.includes('logo') === true;
  if (name === 'a') return attributeOf(element, 'class')?.includes('skip-') === true;
  if (!CONTAINERS.has(name) && name !== 'aside') return false;
  // A section's id is made from its heading, which may well be about menus.
  const id = startsWithHeading(element) ? '' : (attributeOf(element, 'id') ?? '');
  const label = `${attributeOf(element, 'class') ?? ''} ${id}`;
  return FURNITURE_NAME.test(label) || (!isInMain && FRAME_NAME.test(label));
}

/** A menu that nothing names as one: a block of links at the top or the foot of a page that is mostly prose. */
function isBareMenu(element: Element, { prose, linked, hasH1, proseBefore }: Weight, total: Weight): boolean {
  if (hasH1 || linked <= 4 * prose || total.prose < 2 * linked + 2 * MAX_EDGE_PROSE) return false;
  if (Math.min(proseBefore, total.prose - proseBefore - prose) > MAX_EDGE_PROSE) return false;
  let links = 0;
  let headings = 0;
  walk(element, {
    enter(inner) {
      if (isLink(inner)) links++;
      else if (inner.tagName === 'h2' || inner.tagName === 'h3') headings++;
      return true;
    },
  });
  return links >= 3 && headings === 0;
}

function startsWithHeading({ tagName, childNodes }: Element): boolean {
  return tagName === 'section' || childNodes.slice(0, 3).some(({ nodeName }) => nodeName === 'h2');
}

function isInArticle({ parentNode }: Element): boolean {
  return parentNode?.nodeName === 'article' || parentNode?.nodeName === 'section';
}

/** The mark beside a heading that links to it. */
export function isPermalink(element: Element): boolean {
  if (element.tagName !== 'a' || element.childNodes.length !== 1) return false;
  const child = element.childNodes[0] as Node;
  if (isElement(child) || !('value' in child) || !PERMALINK_TEXT.test(child.value)) return false;
  return attributeOf(element, 'href')?.includes('#') === true;
}

function weigh(tree: Tree): { weights: Map<Element, Weight>; total: Weight; mains: Element[]; articles: Element[] } {
  const weights = new Map<Element, Weight>();
  const mains: Element[] = [];
  const articles: Element[] = [];
  const starts: number[] = [];
  let prose = 0;
  let linked = 0;
  let h1s = 0;
  let openLinks = 0;
  walk(tree, {
    enter(element) {
      if (neverText(element)) return false;
      const name = element.tagName;
      starts.push(prose, linked, h1s);
      if (name === 'h1') h1s++;
      else if (name === 'article') articles.push(element);
      if (isLink(element)) openLinks++;
      if ((name === 'main' || attributeOf(element, 'role') === 'main') && !isHidden(element)) mains.push(element);
      return true;
    },
    leave(element) {
      if (isLink(element)) openLinks--;
      const hasH1 = h1s > (starts.pop() as number);
      const ownLinked = linked - (starts.pop() as number);
      const proseBefore = starts.pop() as number;
      const ownProse = prose - proseBefore;
      if (!PHRASES.has(element.tagName))
        weights.set(element, { prose: ownProse, linked: ownLinked, hasH1, proseBefore });
    },
    text(value) {
      if (openLinks > 0) linked += value.trim().length;
      else prose += value.trim().length;
    },
  });
  return { weights, total: { prose, linked, hasH1: h1s > 0, proseBefore: 0 }, mains, articles };
}

function isLink(element: Element): boolean {
  return element.tagName === 'a' && attributeOf(element, 'href') !== undefined;
}
