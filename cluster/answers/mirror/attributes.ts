// Which attributes hold links, and how each spells them. There are more here than a crawl follows, since any link that
// stayed relative would lead nowhere.
import { type Relink, rewriteCss } from '../../../src/content/css/rewrite.js';
import { attributeOf, type Tag } from '../../../src/content/dom/source-tags.js';
import { CSS_IMAGE, splitSets } from '../../../src/content/html/lazy-links.js';
import { srcsetUrls } from '../../../src/content/html/srcset.js';
import { LAZY_ATTRIBUTES, type LazyName } from '../../../src/content/html/tags.js';
import type { LinkKind } from '../../../src/content/links/link.js';
import { parseRefresh } from '../../../src/web/http/refresh.js';

const ELEMENTS_BY_ATTRIBUTE = new Map(
  Object.entries({
    href: 'a area link use image feimage script',
    'xlink:href': 'a use image feimage script',
    src: 'img image input script frame iframe source video audio track embed',
    poster: 'video',
    data: 'object',
    background: 'body table tr td th',
    action: 'form',
    formaction: 'button input',
    cite: 'blockquote q ins del',
    longdesc: 'img frame iframe',
  }).map(([attribute, elements]) => [attribute, new Set(elements.split(' '))]),
);

// A lazy loader's attribute may hold anything, so its value must look like a path.
const LIKE_A_PATH = /^\s*(?![[{<])(?:\S*\/|[^\n:]*\.[a-z]\w{1,4}(?:[?#]|\s*$))/i;

export function rewriteAttribute(tag: Tag, name: string, value: string, relink: Relink): string {
  if (ELEMENTS_BY_ATTRIBUTE.get(name)?.has(tag.name)) return relink(value, kindOf(tag, name));
  if (name === 'style') return rewriteCss(value, relink);
  if (name === 'srcset' || name === 'imagesrcset') return rewriteSrcset(value, relink);
  if (name === 'content' && pragmaOf(tag) === 'refresh') return rewriteRefresh(value, relink);
  const lazy = LAZY_ATTRIBUTES.get(name as LazyName);
  if (!lazy) return value;
  if (CSS_IMAGE.test(value)) return rewriteCss(value, relink);
  const relinkPath: Relink = (href, kind) => {
    if (!LIKE_A_PATH.test(href)) return href;
    // The loader fills in a template such as `a_{width}.jpg`, and must still find its braces.
    return href.includes('{') ? relink(href, kind).replace(/%7[BD]/g, decodeURIComponent) : relink(href, kind);
  };
  if (lazy !== 'set') return relinkPath(value, kindOf(tag, name));
  return splitSets(value)
    .map((part, at) => (at % 2 === 0 ? rewriteSrcset(part, relinkPath) : part))
    .join('');
}

export const pragmaOf = (tag: Tag): string | undefined =>
  tag.name === 'meta' ? attributeOf(tag, 'http-equiv')?.toLowerCase() : undefined;

/** Only the kinds that a mirror treats apart. */
function kindOf(tag: Tag, attribute: string): LinkKind {
  if (tag.name === 'a' || tag.name === 'area') return 'anchor';
  if (tag.name === 'link' && attributeOf(tag, 'rel')?.toLowerCase() === 'canonical') return 'canonical';
  return tag.name === 'img' || tag.name === 'image' || /poster|background|bg/.test(attribute) ? 'image' : 'link';
}

function rewriteSrcset(srcset: string, relink: Relink): string {
  let rewritten = '';
  let copied = 0;
  for (const url of srcsetUrls(srcset)) {
    // After an earlier URL, its descriptors and their comma come first.
    const start = srcset.indexOf(url, copied === 0 ? 0 : srcset.indexOf(',', copied));
    rewritten += srcset.slice(copied, start) + relink(url, 'image');
    copied = start + url.length;
  }
  return rewritten + srcset.slice(copied);
}

function rewriteRefresh(content: string, relink: Relink): string {
  const refresh = parseRefresh(content);
  if (refresh?.href === undefined) return content;
  const href = relink(refresh.href, 'refresh');
  return href === refresh.href ? content : `${refresh.delaySeconds}; url=${href}`;
}
