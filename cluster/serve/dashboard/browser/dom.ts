// Invariant: every string reaches the page as a text node or an attribute's value. Nothing is parsed as HTML.
export type Child = Node | string | false | null | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

// Control characters are invisible but go along when text is copied to a terminal; direction marks disguise a URL.
const UNSEEN = /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function visible(text: string): string {
  return text.replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function nodesOf(child: Child): (Node | string)[] {
  if (!child) return [];
  if (typeof child === 'string') return [visible(child)];
  return child instanceof Node ? [child] : child.flatMap(nodesOf);
}

function build<E extends Element>(element: E, attributes: Attributes, children: Child): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const FOCUSABLE = 'a, button, [tabindex]';

/** Replaces what `parent` holds. A redraw keeps the keyboard's place and how far tables are scrolled. */
export function fill(parent: Element, ...children: Child[]): void {
  const all = (selector: string) => [...parent.querySelectorAll<HTMLElement>(selector)];
  const nodes = nodesOf(children);
  const isSame = (node: Node | string, at: number) =>
    node instanceof Node && node.isEqualNode(parent.childNodes[at] ?? null);
  if (nodes.length === parent.childNodes.length && nodes.every(isSame) && !parent.querySelector('button')) return;
  const focused = all(FOCUSABLE).indexOf(document.activeElement as HTMLElement);
  const scrolled = all('.scroll').map(({ scrollLeft }) => scrollLeft);
  parent.replaceChildren(...nodes);
  for (const [at, element] of all('.scroll').entries()) element.scrollLeft = scrolled[at] ?? 0;
  all(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}
