// Replaces the links of a stylesheet, and leaves every other character as it is.
import type { LinkKind } from '../links/link.js';
import { visitCssLinks } from './links.js';

/** Gives an href back as it is, or another in ASCII. */
export type Relink = (href: string, kind: LinkKind) => string;

export function rewriteCss(css: string, relink: Relink): string {
  const offsetOf = offsetsIn(css);
  let rewritten = '';
  let copied = 0;
  visitCssLinks(css, (token, kind) => {
    const href = relink(token.value, kind);
    if (href === token.value) return;
    const start = offsetOf(token.start);
    const first = css[start];
    rewritten += css.slice(copied, start);
    rewritten += first === '"' || first === "'" ? first + escaped(href) + first : `url(${escaped(href)})`;
    copied = offsetOf(token.end);
  });
  return rewritten + css.slice(copied);
}

/** Safe in either quotes or none, and in a `<style>` of HTML or XML. */
const escaped = (href: string): string =>
  href.replace(/["'()\\<& ]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `);

/** From the tokenizer's offsets, asked in rising order, to those of `css`. */
function offsetsIn(css: string): (offset: number) => number {
  let passed = 0;
  let next = css.indexOf('\r\n');
  return (offset) => {
    for (; next >= 0 && next < offset + passed; passed++) next = css.indexOf('\r\n', next + 2);
    return offset + passed;
  };
}
