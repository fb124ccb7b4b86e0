// Weighs a page again, without the parts whose names say that they are no part of an article.
import { partOf } from './part-names.js';
import { BLOCKS, type Skip } from './text.js';
import { type Element, walk } from './tree.js';
import { sizeOf, type Weights } from './weights.js';

/** What an element holds once furniture, comments and clutter are gone. */
export type Rest = {
  running: number;
  size: number;
  exhibits: number;
  hasH1: boolean;
  /** It is named as an article's body. */
  isBody: boolean;
  /** How many of those it holds, and their size. */
  bodies: number;
  inBodies: number;
};
export type Rests = ReadonlyMap<Element, Rest>;

/** Elements that are left out have no entry. */
export function sift(frame: Element, weights: Weights, isFurniture: Skip): { rests: Rests; headlines: Element[] } {
  const rests = new Map<Element, Rest>();
  const headlines: Element[] = [];
  const open: Rest[] = [];
  const all = weights.of(frame);
  const takeOut = (from: Rest | undefined, element: Element, kept?: Rest): void => {
    if (from === undefined) return;
    const weight = weights.of(element);
    from.running -= weight.running - (kept?.running ?? 0);
    from.size -= sizeOf(weight) - (kept?.size ?? 0);
    from.exhibits -= weight.exhibits - (kept?.exhibits ?? 0);
    from.bodies += kept?.bodies ?? 0;
    from.inBodies += kept?.inBodies ?? 0;
  };
  let openVerbatim = 0;
  walk(frame, {
    enter(element) {
      const weight = weights.of(element);
      const part =
        openVerbatim > 0 || element === frame || isInSentence(element, weights) ? undefined : partOf(element);
      const mayBeWrapper = weight.h1s > 0 && weight.running > 0;
      const isNamedOut =
        part === 'comments' ||
        (part === 'clutter' && weight.running <= all.running / 2 && weight.exhibits === 0 && weight.h1s === 0);
      if (element !== frame && (isFurniture(element) || (isNamedOut && !mayBeWrapper))) {
        takeOut(open.at(-1), element);
        return false;
      }
      if (element.tagName === 'h1' && sizeOf(weight) > 0) headlines.push(element);
      if (isVerbatim(element, weights)) openVerbatim++;
      const isBody = part === 'body' && sizeOf(weight) > 0;
      const { running, exhibits, h1s } = weight;
      open.push({ running, size: sizeOf(weight), exhibits, bodies: 0, inBodies: 0, isBody, hasH1: h1s > 0 });
      return true;
    },
    leave(element) {
      if (isVerbatim(element, weights)) openVerbatim--;
      const rest = open.pop() as Rest;
      if (rest.isBody) [rest.bodies, rest.inBodies] = [1, rest.size];
      rests.set(element, rest);
      takeOut(open.at(-1), element, rest);
    },
  });
  return { rests, headlines };
}

function isInSentence({ tagName, parentNode }: Element, weights: Weights): boolean {
  return !BLOCKS.has(tagName) && parentNode?.nodeName === 'p' && weights.of(parentNode as Element).running > 0;
}

/** In code and in tables of data, "comment" and "date" name the content. */
function isVerbatim(element: Element, weights: Weights): boolean {
  const name = element.tagName;
  return name === 'pre' || name === 'code' || (name === 'tr' && weights.of(element).exhibits > 0);
}
