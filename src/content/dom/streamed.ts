// React streams a page as a shell with slots, and then each slot's content in a hidden element, with a script that
// moves it there. This makes the same moves on a copy, so that selectors still match the page as it was written.
import { attributeOf, type Element, isElement, type Node, rawText, type Tree, walk } from './tree.js';

/** `twins` pairs each element of the page with its copy, both ways. */
export type Settled = Readonly<{ tree: Tree; twins: ReadonlyMap<Node, Element> }>;

const MOVE = /\$R([CRS])\("([^"]{1,100})","([^"]{1,100})"/g;
const SLOT = /([BP]):([\da-f]{1,8})$/;
// Slots within slots nest without end, and each level takes stack. Deeper slots keep what they show meanwhile.
const MAX_DEPTH = 256;

export function settled(page: Tree): Settled {
  const twins = new Map<Node, Element>();
  const fillings = page.hasTemplates ? fillingsOf(page) : undefined;
  if (!fillings?.size) return { tree: page, twins };
  const moved = new Set(fillings.values());

  const copyInto = (parent: Tree | Element, nodes: readonly Node[], depth: number): void => {
    // Above 0 within a fallback, which ends at the comment that closes its boundary.
    let openBoundaries = 0;
    for (const node of nodes) {
      if (openBoundaries > 0) {
        if ('data' in node) openBoundaries += node.data === '/$' ? -1 : node.data.startsWith('$') ? 1 : 0;
      } else if ('value' in node) parent.childNodes.push({ ...node, parentNode: parent });
      else if (isElement(node) && !moved.has(node)) {
        const filling = depth < MAX_DEPTH ? fillings.get(node) : undefined;
        if (filling) {
          copyInto(parent, filling.childNodes, depth + 1);
          if (SLOT.exec(attributeOf(node, 'id') ?? '')?.[1] === 'B') openBoundaries = 1;
          continue;
        }
        const twin: Element = { ...node, parentNode: parent, childNodes: [] };
        twins.set(node, twin).set(twin, node);
        parent.childNodes.push(twin);
        if (depth < 2 * MAX_DEPTH) copyInto(twin, node.childNodes, depth + 1);
      }
    }
  };
  const tree: Tree = { ...page, childNodes: [], hasTemplates: false };
  copyInto(tree, page.childNodes, 0);
  return { tree, twins };
}

/** From each slot to the element that holds its content. No content fills two slots. */
function fillingsOf(page: Tree): Map<Element, Element> {
  const slots = new Map<string, Element>();
  const segments = new Map<string, Element>();
  const moves = new Map<string, string>();
  const scripts: Element[] = [];
  walk(page, {
    enter(element) {
      const id = attributeOf(element, 'id');
      if (element.tagName === 'script') scripts.push(element);
      else if (id?.includes(':')) (element.tagName === 'template' && SLOT.test(id) ? slots : segments).set(id, element);
      return true;
    },
  });
  for (const script of slots.size > 0 ? scripts : []) {
    for (const [, kind, a = '', b = ''] of rawText(script).matchAll(MOVE))
      moves.set(kind === 'S' ? b : a, kind === 'S' ? a : b);
  }
  const fillings = new Map<Element, Element>();
  for (const [id, slot] of slots) {
    const from = moves.get(id) ?? id.replace(SLOT, 'S:$2');
    const segment = segments.get(from);
    if (segment && segments.delete(from)) fillings.set(slot, segment);
  }
  return fillings;
}
