// What a reader can neither see nor open. A closed tab or accordion is content; decoration is not.
import { siblingOf } from './siblings.js';
import { attributeOf, type Element, isElement } from './tree.js';

const NEVER_TEXT = new Set(
  `head title script style template svg canvas iframe noembed noframes audio video select datalist textarea
  annotation annotation-xml rp`.split(/\s+/),
);
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const PANEL_NAME =
  /(?:^|[\s_-])(?:tabs?[_-]*(?:panel?|content|item|body)|tabbed|accordion|collaps(?:e|ible)|spoiler|answer)/i;
const STREAMED_ID = /S:[\da-f]+$/;
const COPY_NAME = /(?:^|[\s_-])(?:copy(?!right)|clipboard)/i;
const GUTTER_NAME =
  /(?:^|\s)(?:linenos?|linenodiv|line-numbers-(?:wrapper|rows)|(?:rouge-)?gutter|hljs-ln-numbers|blob-num|react-syntax-highlighter-line-number)(?:\s|$)/;
// Pages also give these names to other things, so they count only within code.
const NUMBER_NAME = /(?:^|\s)(?:lnt?|line-?number|line-?num)(?:\s|$)/;
const PERMALINK_NAME = /(?:^|\s)(?:headerlink|header-anchor|hash-link|anchorjs-link|heading-anchor)(?:\s|$)/;
const PERMALINK_TEXT = /^\s*(?:[¶#§\u200b]|🔗)\s*$/u;
const BACK_LINK_NAME = /footnote-back|reversefootnote/;
const SCRIPT_PLEA = /javascript|\bbrowser\b/i;
// A longer text in `<noscript>` is the page itself, for those without scripts.
const MAX_NOTICE_LENGTH = 300;

export const neverText = (element: Element): boolean => NEVER_TEXT.has(element.tagName);

export function isUnseen(element: Element): boolean {
  return neverText(element) || isDecoration(element) || isHidden(element);
}

/** Hidden, with no way for a reader to open it. */
export function isHidden(element: Element): boolean {
  const style = attributeOf(element, 'style');
  const isClosed = attributeOf(element, 'hidden') !== undefined || (style !== undefined && HIDING_STYLE.test(style));
  return isClosed && !canBeOpened(element);
}

function canBeOpened(element: Element): boolean {
  const role = attributeOf(element, 'role');
  if (role === 'tabpanel' || attributeOf(element, 'hidden') === 'until-found') return true;
  if (role === 'region' && attributeOf(element, 'aria-labelledby') !== undefined) return true;
  const id = attributeOf(element, 'id') ?? '';
  if (STREAMED_ID.test(id) || PANEL_NAME.test(attributeOf(element, 'class') ?? '')) return true;
  const before = siblingOf(element, -1);
  return before !== undefined && [before, ...before.childNodes.slice(0, 3).filter(isElement)].some(isToggle);
}

const isToggle = (element: Element): boolean =>
  attributeOf(element, 'aria-expanded') !== undefined && attributeOf(element, 'aria-haspopup') === undefined;

/** Drawn beside the content, and no part of it: left out even of what the user selects. */
export function isDecoration(element: Element): boolean {
  const name = element.tagName;
  if (name === 'noscript') return isScriptPlea(element);
  if (name === 'a' && isPermalink(element)) return true;
  const label = attributeOf(element, 'class');
  if (label === undefined) return false;
  if (name === 'a' && BACK_LINK_NAME.test(label)) return true;
  if (label.startsWith('MathJax') && name !== 'mjx-container') return isBeforeItsSource(element);
  if (name === 'button' || name === 'clipboard-copy') return COPY_NAME.test(label);
  if (GUTTER_NAME.test(label)) return /^[\d\s]*$/.test(leadingText(element));
  if (name !== 'span') return false;
  if (label === 'lang') return element.parentNode?.childNodes.slice(0, 6).some(isPre) === true;
  return NUMBER_NAME.test(label) && isInCode(element) && /^[\d\s]*$/.test(leadingText(element));
}

/** The mark beside a heading that links to it. */
export function isPermalink(element: Element): boolean {
  if (element.tagName !== 'a' || element.childNodes.length > 1) return false;
  const [child] = element.childNodes;
  if (attributeOf(element, 'href')?.includes('#') !== true) return false;
  if (child && 'value' in child && PERMALINK_TEXT.test(child.value)) return true;
  return PERMALINK_NAME.test(attributeOf(element, 'class') ?? '') && !/[\p{L}\p{N}]/u.test(leadingText(element));
}

/** MathJax 2 puts a preview and the drawn formula before the script that holds its TeX. */
function isBeforeItsSource(element: Element): boolean {
  return [1, 2].some((steps) => {
    const next = siblingOf(element, steps);
    return next?.tagName === 'script' && attributeOf(next, 'type')?.startsWith('math/tex');
  });
}

const isPre = ({ nodeName }: { nodeName: string }): boolean => nodeName === 'pre';

function isInCode(element: Element): boolean {
  let outer = element.parentNode;
  for (let level = 0; level < 4 && outer && isElement(outer); level++, outer = outer.parentNode) {
    if (isPre(outer)) return true;
  }
  return false;
}

function isScriptPlea(element: Element): boolean {
  const text = leadingText(element);
  return text.length <= MAX_NOTICE_LENGTH && SCRIPT_PLEA.test(text);
}

/** The text of its first nodes only, so that asking it of every element of a page stays linear. */
function leadingText(element: Element): string {
  let text = '';
  let room = 64;
  const add = ({ childNodes }: Element): void => {
    for (const child of childNodes) {
      if (room-- <= 0) return;
      if ('value' in child) text += child.value.slice(0, 2 * MAX_NOTICE_LENGTH).trim();
      else if (isElement(child) && !neverText(child)) add(child);
    }
  };
  add(element);
  return text;
}
