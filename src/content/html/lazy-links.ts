// What a lazy loader will fetch: it keeps the address in a data- attribute until the element comes into view.
// No standard says what these hold, and pages put colours, flags and templates there too. So a value must look like a URL.
import { detach, type LinkList } from '../css/link-list.js';
import { addCssLinks } from '../css/links.js';
import type { LinkKind } from '../links/link.js';
import { altOf } from './element-links.js';
import { srcsetUrls } from './srcset.js';
import { LAZY_ATTRIBUTES, type LazyName, type StartTag } from './tags.js';

const SOURCE_KINDS: ReadonlyMap<string, LinkKind> = new Map([
  ['img', 'image'],
  ['image', 'image'],
  ['video', 'media'],
  ['audio', 'media'],
  ['source', 'media'],
  ['track', 'media'],
  ['iframe', 'frame'],
]);

const ROOTED = /^(?:https?:\/\/|\.{0,2}\/)[^?#]/i;
const PICTURE = /^[^?#]*\.(?:jpe?g|png|gif|webp|avif|svg|bmp|jxl)(?:$|[?#])/i;
const OTHER_FILE = /^[^?#]*\.(?:mp[34]|m4[av]|webm|og[agv]|mov|wav|vtt|html?|php|as[hp]x)(?:$|[?#])/i;
/** Marks of JSON, markup and templates, such as `{width}`, and a scheme that is not the web's. */
const NO_URL = /[{}<>"\\\n]|%7B|\[\[|^(?!https?:)[a-z][\w+.-]*:/i;
export const CSS_IMAGE = /(?:^|[\s,:])(?:url|(?:-webkit-)?image-set)\(/i;
/** lazysizes writes `a.jpg [(max-width: 600px)] | b.jpg`. */
const BETWEEN_SETS = /(\s\[[^[\]]*\]|\s\|\s)/;

/** A lazy attribute's srcsets at the even places, and what divides them at the odd ones. */
export const splitSets = (value: string): string[] => value.split(BETWEEN_SETS);

export const lazySetUrls = (value: string): string[] =>
  splitSets(value).flatMap((set, at) => (at % 2 === 0 ? [...srcsetUrls(set)] : []));

const ORDER = [...LAZY_ATTRIBUTES.keys()];
const inTableOrder = (a: LazyName, b: LazyName): number => ORDER.indexOf(a) - ORDER.indexOf(b);

/** `name` is the element's, or empty where it is not known to be an HTML element. */
export function addLazyLinks(element: StartTag, name: string, list: LinkList): void {
  const ownKind = SOURCE_KINDS.get(name);
  const text = ownKind === 'image' ? altOf(element) : '';
  // Once a loader has run, the plain attribute says the same.
  const known = new Set(ownKind && [element.attribute('src'), ...srcsetUrls(element.attribute('srcset') ?? '')]);
  if (name === 'video') known.add(element.attribute('poster'));
  const add = (url: string, kind: LinkKind): void => {
    if (known.has(url) || !looksLikeUrl(url)) return;
    known.add(url);
    list.add(detach(url), kind, text);
  };

  for (const attribute of element.lazyNames.toSorted(inTableOrder)) {
    const holds = LAZY_ATTRIBUTES.get(attribute);
    const value = element.attribute(attribute)?.trim();
    if (!value) continue;
    if (holds === 'source') {
      // On a `div` it may as well name a page to share, or a piece of HTML.
      if (PICTURE.test(value) && ownKind !== 'frame') add(value, 'image');
      else if (ownKind) add(value, ownKind);
    } else if (CSS_IMAGE.test(value)) {
      if (!/[{}<>]/.test(value)) addCssLinks(value, list);
    } else if (holds === 'picture') add(value, 'image');
    else for (const url of lazySetUrls(value)) add(url, 'image');
  }
}

function looksLikeUrl(value: string): boolean {
  if (NO_URL.test(value)) return false;
  const namesFile = PICTURE.test(value) || OTHER_FILE.test(value);
  // A file's name may have a space, but so has a caption that ends with one.
  return /\s/.test(value) ? namesFile && ROOTED.test(value) : namesFile || ROOTED.test(value);
}
