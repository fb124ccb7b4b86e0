// What a publisher sets between an article's paragraphs: teasers for other articles, photo credits, appeals.
import { isHeading } from './furniture.js';
import { partOf } from './part-names.js';
import type { Skip } from './text.js';
import { type Element, isElement, type Node, walk } from './tree.js';
import { sizeOf, type Weight, type Weights } from './weights.js';

const BOXES = new Set(['div', 'section', 'ul', 'p', 'article']);
const MAX_LABEL = 30;
const LABEL =
  /^\W*(?:advert(?:isement)?|sponsored|related(?: \w+)?|(?:read|see) (?:more|also|next)|also read|share(?: this.*)?)\W*$/i;
// A link this long is another article's title rather than a name or a term.
const MIN_TITLE = 25;
const MAX_SIGN_OFF = 400;

/** `isNamedOut` knows the parts whose names give them away. */
export function clutterIn(body: Element, weights: Weights, isNamedOut: Skip): Skip {
  const whole = weights.of(body);
  // Where there is code, or little prose, lists of links and captions are likely to be the point.
  if (whole.pres > 0 || whole.running < sizeOf(whole) / 2) return isNamedOut;
  const clutter = new Set<Element>();
  let isUnderHeading = false;
  walk(body, {
    enter(element) {
      if (element === body) return true;
      if (isNamedOut(element)) return false;
      const weight = weights.of(element);
      const isSmall = weight.exhibits + weight.h1s === 0 && sizeOf(weight) < sizeOf(whole) / 2;
      const isTeaser = !isUnderHeading && isLinkBox(element, weight, weights);
      const isLast = weight.proseBefore + weight.prose > whole.proseBefore + whole.prose - MAX_SIGN_OFF;
      const isAppeal = !isUnderHeading && isLast && isSignOff(element, weight);
      if (isSmall && (isTeaser || isAppeal || isLabel(element, weight) || partOf(element) === 'caption')) {
        if (sizeOf(weight) > 0) clutter.add(element);
        return false;
      }
      const name = element.tagName;
      if (weight.subheadings > 0 && isHeading(name))
        isUnderHeading = sizeOf(weight) > MAX_LABEL || !LABEL.test(firstText(element));
      else if (name === 'p' && weight.running > 0) isUnderHeading = false;
      return !isHeading(name) && name !== 'blockquote' && name !== 'li' && name !== 'table';
    },
  });
  return (element) => clutter.has(element) || isNamedOut(element);
}

function isLinkBox(element: Element, { prose, linked, links, running }: Weight, weights: Weights): boolean {
  if (running > 0 || linked <= 3 * prose) return false;
  if (BOXES.has(element.tagName)) return true;
  // A card that opens over a word in a sentence.
  if (element.tagName !== 'span' || links < 3 || linked < links * MIN_TITLE) return false;
  return !element.childNodes.some((child) => isElement(child) && weights.of(child).links >= 3);
}

/** "Advertisement", or "Read more:" and a link. */
function isLabel(element: Element, { prose, images }: Weight): boolean {
  return BOXES.has(element.tagName) && images === 0 && prose <= MAX_LABEL && LABEL.test(firstText(element));
}

/** A closing line in italics that links elsewhere: where to follow the author, how to subscribe. */
function isSignOff({ tagName, childNodes }: Element, { links }: Weight): boolean {
  const isItalic = (child: Node): boolean =>
    isElement(child) ? /^(?:em|i|a|br)$/.test(child.tagName) : !('value' in child && /\p{L}/u.test(child.value));
  return tagName === 'p' && links > 0 && childNodes.every(isItalic);
}

/** It looks a few levels down and no further, so that asking it of every element stays linear. */
function firstText(element: Element, levels = 3): string {
  for (const child of element.childNodes.slice(0, 3)) {
    const own = child.nodeName === '#text' && 'value' in child ? child.value.trim().slice(0, 2 * MAX_LABEL) : '';
    const text = isElement(child) && levels > 0 ? firstText(child, levels - 1) : own;
    if (text !== '') return text;
  }
  return '';
}
