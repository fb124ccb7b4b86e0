// Which part of a page is its own. An article is cut out of its page; any other page only loses the site's furniture.
import { findArticle } from './article.js';
import { furnitureOf } from './furniture.js';
import { statedKind } from './page-kind.js';
import type { Skip } from './text.js';
import { type Element, isElement, type Node, type Tree } from './tree.js';
import { isDecoration, neverText } from './unseen.js';
import { sizeOf, type Weights, weigh } from './weights.js';

export type Content = Readonly<{ roots: readonly Node[]; skip: Skip }>;

export function mainContent(tree: Tree): Content {
  const weights = weigh(tree);
  const skipIn = (marked: Element | undefined): Skip => {
    const isFurniture = furnitureOf(weights, marked);
    return (element) => neverText(element) || isDecoration(element) || isFurniture(element);
  };
  const size = (element: Element): number => sizeOf(weights.of(element));
  const [main] = weights.mains.filter((element) => size(element) > 0).sort((a, b) => size(b) - size(a));
  const frame = main ?? tree.childNodes.find(isElement);
  const kind = statedKind(weights.statements);
  const article = frame && kind !== 'collection' && findArticle(frame, kind, weights, skipIn(main));
  if (article) return { roots: [article.headline ?? [], article.body].flat(), skip: article.isClutter };
  const marked = main ?? (kind === 'collection' ? undefined : soleArticle(weights));
  return { roots: [marked ?? tree], skip: skipIn(marked) };
}

/** An `<article>` with most of the page's prose, unless others beside it make the page a thread or a listing. */
function soleArticle({ articles, of, total }: Weights): Element | undefined {
  const [first] = articles;
  if (first === undefined || of(first).prose <= total.prose * 0.7) return undefined;
  const end = of(first).proseBefore + of(first).prose;
  return articles.some((other) => of(other).prose > 0 && of(other).proseBefore >= end) ? undefined : first;
}
