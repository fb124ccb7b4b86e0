// Tabs have their labels in one strip and their panels after it. Read in order, each label belongs before its panel.
import { elementsIn, placeOf, siblingOf } from './siblings.js';
import { attributeOf, type Element, isElement } from './tree.js';

export type Tab = Readonly<{ label: Element; panel: Element }>;

// It bounds the search for each strip's panels.
const MAX_TABS = 64;

const hasRole = (role: string) => (element: Element) => attributeOf(element, 'role') === role;
const isPanel = (element: Element): boolean =>
  hasRole('tabpanel')(element) || /\btab-?pane/i.test(attributeOf(element, 'class') ?? '');

/** None where `strip` is no strip of tabs, or its labels and panels do not pair up. */
export function tabsOf(strip: Element): Tab[] {
  const labels = labelsIn(strip);
  if (labels.length === 0 || labels.length > MAX_TABS) return [];
  // The strip may have a wrapper or two of its own, to scroll in.
  let outer = strip;
  for (let level = 0; level < 3; level++) {
    const panels = panelsAfter(outer, labels.length, level === 0);
    if (panels)
      return labels.map((label, at) => ({ label, panel: controlledBy(label, panels) ?? (panels[at] as Element) }));
    if (!outer.parentNode || !isElement(outer.parentNode)) break;
    outer = outer.parentNode;
  }
  return [];
}

function labelsIn(strip: Element): Element[] {
  const children = elementsIn(strip).filter(({ tagName }) => tagName !== 'input');
  if (!hasRole('tablist')(strip)) return children.every(({ tagName }) => tagName === 'label') ? children : [];
  return children.flatMap((child) => [child, ...elementsIn(child)]).filter(hasRole('tab'));
}

function panelsAfter(strip: Element, count: number, mayBeUnnamed: boolean): Element[] | undefined {
  const { all, at } = placeOf(strip);
  const beside = all.slice(at + 1, at + 1 + count);
  if (beside.length === count && beside.every(isPanel)) return beside;
  const next = siblingOf(strip, 1);
  const within = next && next.childNodes.length <= 4 * MAX_TABS ? elementsIn(next) : [];
  const named = within.filter(isPanel);
  if (named.length === count) return named;
  return mayBeUnnamed && within.length === count ? within : undefined;
}

function controlledBy(label: Element, panels: readonly Element[]): Element | undefined {
  const id = attributeOf(label, 'aria-controls');
  return id === undefined ? undefined : panels.find((panel) => attributeOf(panel, 'id') === id);
}
