// The code in a `<pre>`, and its language.
import type { Block } from './blocks.js';
import { elementsIn } from './siblings.js';
import { attributeOf, type Element, isElement, walk } from './tree.js';
import { isDecoration } from './unseen.js';

const LANGUAGE = /(?:^|\s)(?:(?:language|lang|highlight-source|highlight)-|brush: ?|sourceCode )([\w+#-]+)/;
const NO_LANGUAGE = /^(?:default|none)$|[^\w+#-]/;
const LINES = /^(?:div|p|li|tr|pre|h[1-6]|dt|dd|blockquote)$/;

/** Some highlighters write no `<pre>`, but a row for each line, with its number in the first cell. */
export function isTableOfLines(table: Element): boolean {
  const [gutter, code, more] = [table].flatMap(firstIn).flatMap(firstIn).flatMap(elementsIn);
  if (gutter === undefined || code === undefined || more !== undefined || !isDecoration(gutter)) return false;
  return elementsIn(code).every(({ tagName }) => tagName === 'span' || tagName === 'code');
}

const firstIn = (parent: Element): Element[] => elementsIn(parent).slice(0, 1);

export function codeBlockOf(pre: Element, skip: (element: Element) => boolean): Block | undefined {
  const parts: string[] = [];
  let inCell: boolean | undefined;
  const endLine = (): void => {
    if (parts.at(-1)?.endsWith('\n') === false) parts.push('\n');
  };
  walk(pre, {
    enter(element) {
      if (element !== pre && skip(element)) return false;
      const name = element.tagName;
      if (name === 'table' || name === 'td' || name === 'th') inCell = name !== 'table';
      if (name === 'br') parts.push('\n');
      else if (name === 'sup') parts.push('^');
      else if (LINES.test(name)) endLine();
      return true;
    },
    leave({ tagName }) {
      if (tagName === 'table' || tagName === 'td' || tagName === 'th') inCell = tagName === 'table';
      if (LINES.test(tagName)) endLine();
    },
    // Space between a table's rows and cells is not drawn.
    text: (value) => inCell !== false && parts.push(value),
  });
  const code = parts.join('').replace(/\r\n?/g, '\n').trimEnd();
  const text = code.slice(code.lastIndexOf('\n', code.search(/\S/)) + 1);
  return text === '' ? undefined : { kind: 'code', text, language: languageOf(pre) };
}

/** Highlighters name it on the `<code>`, on the `<pre>`, or on a wrapper, which may lie outside a table of line numbers. */
function languageOf(pre: Element): string {
  const near = [
    ...elementsIn(pre)
      .filter(({ tagName }) => tagName === 'code')
      .slice(0, 1),
    pre,
  ];
  let levels = 2;
  for (let outer = pre.parentNode; levels-- > 0 && outer && isElement(outer); outer = outer.parentNode) {
    near.push(outer);
    if (outer.tagName === 'td' && near.length < 5) levels = 5;
  }
  for (const element of near) {
    const name =
      LANGUAGE.exec(attributeOf(element, 'class') ?? '')?.[1] ??
      attributeOf(element, 'data-language') ??
      attributeOf(element, 'data-lang');
    if (name !== undefined) return name.length > 32 || NO_LANGUAGE.test(name) ? '' : name;
  }
  return '';
}
