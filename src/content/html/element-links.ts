// Which attributes of which elements are links, and of what kind.
import { detach, type LinkList, type OpenLink } from '../css/link-list.js';
import type { LinkKind } from '../links/link.js';
import { toLabel } from './label.js';
import { srcsetUrls } from './srcset.js';
import type { StartTag } from './tags.js';

// Enough for a headline. An anchor left unclosed would otherwise take in the rest of the page.
export const MAX_TEXT_LENGTH = 200;
// Several times the longest honest list, so that `nofollow` is not cut off.
const MAX_REL_LENGTH = 500;
// RFC 5646, section 4.4.1, asks room for 35 characters.
const MAX_HREFLANG_LENGTH = 64;

const PRELOADED_AS: ReadonlyMap<string, LinkKind> = new Map([
  ['style', 'stylesheet'],
  ['script', 'script'],
  ['worker', 'script'],
  ['image', 'image'],
  ['font', 'font'],
  ['document', 'link'],
]);

/** Adds the links of an HTML element. For an `a`, gives back its link, whose text is still to come. */
export function addHtmlLinks(element: StartTag, list: LinkList): OpenLink | undefined {
  switch (element.tag.name) {
    case 'a':
      return addRelated(element, element.attribute('href'), 'anchor', list);
    case 'area':
      addRelated(element, element.attribute('href'), 'anchor', list, altOf(element));
      break;
    case 'link':
      addLinkElement(element, list);
      break;
    case 'frame':
    case 'iframe':
      add(element.attribute('src'), 'frame', list);
      break;
    case 'img':
    case 'image': {
      const alt = altOf(element);
      add(element.attribute('src'), 'image', list, alt);
      addSrcset(element.attribute('srcset'), list, alt);
      break;
    }
    case 'input':
      if (element.attribute('type')?.toLowerCase() !== 'image') break;
      add(element.attribute('src'), 'image', list, altOf(element));
      break;
    case 'script':
      add(element.attribute('src'), 'script', list);
      break;
    case 'source':
      add(element.attribute('src'), 'media', list);
      addSrcset(element.attribute('srcset'), list);
      break;
    case 'video':
      add(element.attribute('src'), 'media', list);
      add(element.attribute('poster'), 'image', list);
      break;
    case 'audio':
    case 'track':
    case 'embed':
      add(element.attribute('src'), 'media', list);
      break;
    case 'object':
      add(element.attribute('data'), 'media', list);
      break;
  }
  return undefined;
}

/** As `addHtmlLinks`, for an element of inline SVG. */
export function addSvgLinks(element: StartTag, list: LinkList): OpenLink | undefined {
  const { name } = element.tag;
  const href = element.attribute('href') ?? element.attribute('xlink:href');
  if (name === 'a') return addRelated(element, href, 'anchor', list);
  if (name === 'use' || name === 'image') add(href, 'image', list);
  if (name === 'script') add(href, 'script', list);
  return undefined;
}

export const altOf = (element: StartTag): string => toLabel(element.attribute('alt'), MAX_TEXT_LENGTH);
const relOf = (element: StartTag): string => toLabel(element.attribute('rel'), MAX_REL_LENGTH).toLowerCase();

function add(href: string | undefined, kind: LinkKind, list: LinkList, text = ''): void {
  if (href !== undefined) list.add(href, kind, text);
}

function addSrcset(srcset: string | undefined, list: LinkList, text = ''): void {
  if (srcset === undefined) return;
  for (const url of srcsetUrls(srcset)) list.add(detach(url), 'image', text);
}

function addRelated(
  element: StartTag,
  href: string | undefined,
  kind: LinkKind,
  list: LinkList,
  text = '',
): OpenLink | undefined {
  if (href === undefined) return undefined;
  const link = list.add(href, kind, text, relOf(element));
  const hreflang = toLabel(element.attribute('hreflang'), MAX_HREFLANG_LENGTH);
  if (link && hreflang !== '') link.hreflang = hreflang;
  return link;
}

function addLinkElement(element: StartTag, list: LinkList): void {
  const kind = linkElementKind(relOf(element).split(' '), element.attribute('as')?.toLowerCase());
  if (kind !== undefined) addRelated(element, element.attribute('href'), kind, list);
  if (kind === 'image') addSrcset(element.attribute('imagesrcset'), list);
}

function linkElementKind(rel: string[], as: string | undefined): LinkKind | undefined {
  if (rel.includes('stylesheet')) return 'stylesheet';
  if (rel.some(namesImage)) return 'image';
  if (rel.includes('modulepreload')) return PRELOADED_AS.get(as ?? 'script') ?? 'media';
  if (rel.includes('preload') || (rel.includes('prefetch') && as)) return PRELOADED_AS.get(as ?? '') ?? 'media';
  if (rel.includes('manifest')) return 'media';
  if (rel.includes('canonical')) return 'canonical';
  if (rel.includes('alternate')) return 'alternate';
  // These name a server to connect to, and nothing on it.
  return rel.includes('preconnect') || rel.includes('dns-prefetch') ? undefined : 'link';
}

function namesImage(word: string): boolean {
  return word === 'icon' || word === 'mask-icon' || word === 'image_src' || word.startsWith('apple-touch-');
}
