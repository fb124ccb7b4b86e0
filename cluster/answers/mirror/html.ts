// Makes a page fit to open from disk. Invariant: only links change, and what would keep them from working there.
import { encodeXML } from 'entities/escape';
import { type Relink, rewriteCss } from '../../../src/content/css/rewrite.js';
import { attributeOf, type Span, type Tag, visitTags } from '../../../src/content/dom/source-tags.js';
import { shortenNumericReferences } from '../../../src/content/html/strings.js';
import { pragmaOf, rewriteAttribute } from './attributes.js';

/** A DOM has what its scripts made. Run again, with no server to ask, they would undo it. */
export type Markup = 'html' | 'xhtml' | 'dom';

export function rewriteHtml(source: string, markup: Markup, relinkFor: (baseHref?: string) => Relink): string {
  const html = shortenNumericReferences(source);
  const relink = relinkFor(baseOf(html, markup));
  let rewritten = '';
  let copied = 0;
  function replace({ startOffset, endOffset }: Span, text: string): void {
    rewritten += html.slice(copied, startOffset) + text;
    copied = endOffset;
  }

  visitTags(html, markup === 'xhtml', (tag) => {
    const { name, startOffset, endOffset, closing } = tag;
    if (markup === 'dom' && name === 'script' && !attributeOf(tag, 'type')?.endsWith('json'))
      return replace({ startOffset, endOffset: closing?.endOffset ?? endOffset }, '');
    for (const [attribute, value] of changesOf(tag, relink)) {
      const spelled = html.slice(attribute.startOffset, attribute.startOffset + attribute.name.length);
      replace(wholeOf(attribute, html), value === undefined ? '' : `${spelled}="${encodeXML(value)}"`);
    }
    if (name === 'style' && closing) {
      const css = html.slice(endOffset, closing.startOffset);
      replace({ startOffset: endOffset, endOffset: closing.startOffset }, rewriteCss(css, relink));
    }
  });
  return rewritten + html.slice(copied);
}

/** The attributes that change, in order, each with its new value or with `undefined` if it goes. */
function changesOf(tag: Tag, relink: Relink) {
  let isOnWeb = false;
  const watched: Relink = (href, kind) => {
    const result = relink(href, kind);
    isOnWeb ||= kind !== 'image' && /^https?:/i.test(result);
    return result;
  };
  const values = tag.attributes.map(({ name, value }) => rewriteAttribute(tag, name, value, watched));
  const goes = (name: string): boolean => {
    // A browser refuses a file to a request that needs CORS, and a rewritten stylesheet has another digest.
    if (name === 'integrity' || name === 'crossorigin') return !isOnWeb;
    // A policy names the hosts that files may come from, and the disk is none of them.
    if (name === 'http-equiv') return pragmaOf(tag) === 'content-security-policy';
    return name === 'href' && tag.name === 'base';
  };
  return tag.attributes
    .map((attribute, at) => [attribute, goes(attribute.name) ? undefined : values[at]] as const)
    .filter(([attribute, value]) => value !== attribute.value);
}

const WRITTEN_VALUE = /[\t\n\f\r ]*=[\t\n\f\r ]*(?:"[^"]*"|'[^']*'|[^\t\n\f\r >]*)/y;

/** parse5 ends an attribute at its name where no space follows its value, as in minified pages. */
function wholeOf({ name, startOffset }: Tag['attributes'][number], html: string): Span {
  WRITTEN_VALUE.lastIndex = startOffset + name.length;
  return { startOffset, endOffset: startOffset + name.length + (WRITTEN_VALUE.exec(html)?.[0].length ?? 0) };
}

/** It holds for the links before it too. */
function baseOf(html: string, markup: Markup): string | undefined {
  let href: string | undefined;
  if (!/<base\s/i.test(html)) return undefined;
  visitTags(html, markup === 'xhtml', (tag) => {
    if (tag.name === 'base') href ??= attributeOf(tag, 'href');
  });
  return href;
}
