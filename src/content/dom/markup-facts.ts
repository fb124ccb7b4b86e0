// What the audit asks of a page's markup: its outline, its images and its JSON-LD.
import { messageOf } from '../../base/errors.js';
import { isThing, listOf } from './json-ld.js';
import { attributeOf, type Element } from './tree.js';

export type MarkupFacts = {
  /** A digit for each heading, in order: `1223`. */
  headingLevels: string;
  h1Count: number;
  imagesWithoutAlt: number;
  /** The `src` of the first of them, as written. */
  imageWithoutAlt: string;
  /** What is wrong with the first faulty JSON-LD script. */
  jsonLdFault: string;
  /** The pictures for a preview of the page, such as `og:image`, as written. */
  shareImages: readonly string[];
};

export const NO_MARKUP: Readonly<MarkupFacts> = {
  headingLevels: '',
  h1Count: 0,
  imagesWithoutAlt: 0,
  imageWithoutAlt: '',
  jsonLdFault: '',
  shareImages: [],
};

// Later headings are left out of the outline.
const MAX_HEADINGS = 2000;
// A `src` can hold the image itself.
const MAX_SHOWN_LENGTH = 200;
// A preview shows one picture. Later ones, and addresses that no server takes, are left out.
const MAX_SHARE_IMAGES = 16;
const MAX_URL_LENGTH = 8192;
const SHARE_IMAGE = /^\s*(?:og:image(?::url|:secure_url)?|twitter:image(?::src)?)\s*$/i;

export function noteShareImage(facts: MarkupFacts, meta: Element): void {
  if (!['property', 'name'].some((name) => SHARE_IMAGE.test(attributeOf(meta, name) ?? ''))) return;
  const href = attributeOf(meta, 'content')?.trim() ?? '';
  if (href === '' || href.length > MAX_URL_LENGTH || facts.shareImages.includes(href)) return;
  if (facts.shareImages.length < MAX_SHARE_IMAGES) facts.shareImages = [...facts.shareImages, href];
}

export function noteHeading(facts: MarkupFacts, { tagName }: Element): void {
  if (tagName === 'h1') facts.h1Count++;
  if (facts.headingLevels.length < MAX_HEADINGS) facts.headingLevels += tagName.slice(1);
}

export function noteImage(facts: MarkupFacts, image: Element): void {
  if (!needsAlt(image)) return;
  facts.imagesWithoutAlt++;
  facts.imageWithoutAlt ||= (attributeOf(image, 'src') ?? '').slice(0, MAX_SHOWN_LENGTH);
}

/** An empty `alt` marks decoration, as these roles do. A counting pixel shows nothing. */
function needsAlt(image: Element): boolean {
  const value = (name: string): string | undefined => attributeOf(image, name);
  if (value('alt') !== undefined || value('aria-label') || value('aria-labelledby')) return false;
  if (value('aria-hidden') === 'true' || /^(?:none|presentation)$/.test(value('role') ?? '')) return false;
  return !['width', 'height'].every((side) => /^[01](?:px)?$/.test(value(side) ?? ''));
}

export function noteJsonLd(facts: MarkupFacts, script: Element): void {
  if (facts.jsonLdFault !== '' || !/^\s*application\/ld\+json/i.test(attributeOf(script, 'type') ?? '')) return;
  const [source] = script.childNodes;
  // An empty one waits for a script to fill it.
  if (source && 'value' in source && source.value.trim() !== '') facts.jsonLdFault = jsonLdFault(source.value);
}

function jsonLdFault(source: string): string {
  let tops: unknown[];
  try {
    tops = listOf(JSON.parse(source));
  } catch (error) {
    return `is not JSON: ${messageOf(error).replace(/\s+/g, ' ').slice(0, MAX_SHOWN_LENGTH)}`;
  }
  if (!tops.every(isThing)) return 'is not an object';
  return tops.every((top) => '@context' in top) ? '' : 'has no @context';
}
