// Finds the one text that a page exists for, among its comments, teasers and appeals.
// Invariant: a page that is not plainly one article has none, and so stays whole.
import { clutterIn } from './article-clutter.js';
import type { PageKind } from './page-kind.js';
import { nameOf } from './part-names.js';
import { type Rest, type Rests, sift } from './sift.js';
import type { Skip } from './text.js';
import { attributeOf, type Element } from './tree.js';
import type { Weights } from './weights.js';

/** `headline` is absent where it lies in the body. */
export type Article = Readonly<{ headline?: Element; body: Element; isClutter: Skip }>;

// The share of an element's running text that makes one child the article, and its siblings the surroundings.
const MIN_SHARE = 0.7;
const MIN_NAMED_SHARE = 0.5;
// A body that nothing names must be a few sentences long.
const MIN_UNNAMED_RUNNING = 250;
// Below this share of all that the page says, a text is the introduction to a listing, or a notice on it.
const MIN_PAGE_SHARE = 0.2;
const ITEM_NAME = /(?:^| )(?:wp-block-)?(?:post|hentry|entry|message|answer|reply|product)(?:$| )/;
const TEXT_TAG = /^(?:p|h[2-6]|ul|ol|dl|blockquote|pre|table)$/;

export function findArticle(frame: Element, kind: PageKind, weights: Weights, isFurniture: Skip): Article | undefined {
  const { rests, headlines } = sift(frame, weights, isFurniture);
  const restOf = (element: Element): Rest => rests.get(element) as Rest;

  let body = frame;
  let isNamed = false;
  let isInTitledArticle = false;
  for (;;) {
    const children = body.childNodes.filter((child): child is Element => rests.has(child as Element));
    const next = heaviest(children, rests);
    if (next === undefined) break;
    const { hasH1, isBody } = restOf(next);
    if (!isNamed && !(hasH1 && kind === 'article') && isOneOfMany(next, children, rests)) return undefined;
    if (!standsAlone(next, body, children, rests, isNamed)) break;
    body = next;
    isNamed ||= isBody;
    isInTitledArticle ||= hasH1 && next.tagName === 'article';
  }

  const { running, bodies, inBodies, hasH1 } = restOf(body);
  if (kind === 'unstated' && bodies !== 1) return undefined;
  if (bodies === 0 && running < MIN_UNNAMED_RUNNING) return undefined;
  const isSure = isInTitledArticle || (isNamed && kind === 'article');
  if (!isSure && (bodies > 0 ? inBodies : running) < restOf(frame).size * MIN_PAGE_SHARE) return undefined;
  const start = weights.of(body).proseBefore;
  const headline = hasH1 ? undefined : headlines.findLast((h1) => weights.of(h1).proseBefore <= start);
  return { headline, body, isClutter: clutterIn(body, weights, (element) => !rests.has(element)) };
}

function heaviest(children: readonly Element[], rests: Rests): Element | undefined {
  let best: Element | undefined;
  let most = 0;
  for (const child of children) {
    const { running, bodies } = rests.get(child) as Rest;
    const worth = bodies > 0 ? 2 * running + 1 : running;
    if (worth > most) [best, most] = [child, worth];
  }
  return best;
}

/** A post among posts, as in a thread or on a blog's front page. */
function isOneOfMany(item: Element, siblings: readonly Element[], rests: Rests): boolean {
  const isItem = (element: Element): boolean => element.tagName === 'article' || ITEM_NAME.test(nameOf(element));
  const isPost = isItem(item);
  const holdsBody = (element: Element): boolean => {
    const { bodies, isBody } = rests.get(element) as Rest;
    return bodies > 0 && !isBody && element.tagName !== 'section';
  };
  return siblings.some((other) => {
    if (other === item || other.tagName !== item.tagName || rests.get(other)?.size === 0) return false;
    return (isPost && isItem(other)) || (holdsBody(item) && holdsBody(other) && areAlike(item, other));
  });
}

function areAlike(one: Element, other: Element): boolean {
  const firstClass = (element: Element) => attributeOf(element, 'class')?.slice(0, 80).trim().split(' ', 1)[0];
  return one.tagName === other.tagName && firstClass(one) === firstClass(other);
}

/** Whether nothing of the article is lost by taking `child` for `parent`. */
function standsAlone(child: Element, parent: Element, siblings: Element[], rests: Rests, isInBody: boolean): boolean {
  const inner = rests.get(child) as Rest;
  const outer = rests.get(parent) as Rest;
  if (TEXT_TAG.test(child.tagName) || (isInBody && inner.bodies === 0)) return false;
  const isNamed = inner.bodies > 0 && inner.bodies === outer.bodies;
  if (isNamed && inner.hasH1 && inner.running > 0) return true;
  if (inner.running < outer.running * (isNamed && !isInBody ? MIN_NAMED_SHARE : MIN_SHARE)) return false;
  if (isNamed) return true;
  if (inner.exhibits < outer.exhibits) return false;
  const continues = (other: Element): boolean => {
    const { running, size, isBody } = rests.get(other) as Rest;
    if (TEXT_TAG.test(other.tagName)) return other.tagName === 'p' ? running > 0 : size > 0;
    return running > 0 && (isBody || areAlike(child, other));
  };
  return !siblings.some((other) => other !== child && continues(other));
}
