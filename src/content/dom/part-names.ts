// The words by which publishers commonly name the parts of an article's page.
import { isHeading, ownId } from './furniture.js';
import { attributeOf, type Element } from './tree.js';

export type Part = 'body' | 'comments' | 'clutter' | 'caption';

const words = (list: string): RegExp => new RegExp(`(?:^|[ -])(?:${list.trim().split(/\s+/).join('|')})(?:$|[ -])`);

const BODY = /(?:^|[ -])(?:article|entry|post|story|blog|news)-?(?:body|content|text)(?:$| )|(?:^| )e-content(?:$| )/;
const CLUTTER_TAGS = new Set(['aside', 'footer', 'form']);
const COMMENTS = words('comments? commentlist disqus respond');
const CLUTTER = words(`share shares sharing sharedaddy social related relatedposts recommended recommendations recirc
  recirculation popular trending promo promos teasers? newsletter subscribe subscription signup sign-up cta ads? advert
  advertisement advertising sponsored outbrain taboola byline author authors bio meta metadata timestamp dateline date
  tags topics categories read-?more read-next more-stories toolbar print sidebar footer copyright disclaimer modal popup
  cookies? paywall breadcrumbs? sr-only screen-reader-text visually-?hidden`);
// An author's own asides, and posts that the author quotes.
const QUOTED = words('embed tweet notes? footnotes? admonition callout tip warning caution');
const CAPTION = words('caption credits? gallery slideshow carousel');
// These say what an element has, or how a post is filed, and not what it is.
const REMARK = /(?:^| )(?:tag|category|has|with|no|is|format)-\S*/g;
// Generated lists of classes can be very long, and their start says most.
const MAX_NAME = 300;

export function nameOf(element: Element): string {
  if (element.attrs.length === 0) return '';
  // A term's id is made from its words, as a heading's is.
  const id = element.tagName === 'dt' ? '' : ownId(element);
  const name = `${attributeOf(element, 'itemprop') ?? ''} ${id} ${attributeOf(element, 'class') ?? ''}`;
  const parted = name.slice(0, MAX_NAME).replace(/(?<=[a-z])(?=[A-Z])|[_-]+/g, '-');
  return parted.toLowerCase().replace(/\s+/g, ' ').replace(REMARK, '');
}

export function partOf(element: Element): Part | undefined {
  const tag = element.tagName;
  if (tag === 'figcaption') return 'caption';
  if (element.attrs.length === 0) return CLUTTER_TAGS.has(tag) ? 'clutter' : undefined;
  const name = nameOf(element);
  if (tag === 'body') return undefined;
  if (BODY.test(name)) return 'body';
  if (COMMENTS.test(name) || (!isHeading(tag) && attributeOf(element, 'id') === 'comments')) return 'comments';
  if (CAPTION.test(name)) return 'caption';
  if (QUOTED.test(name) || attributeOf(element, 'role') === 'note') return undefined;
  if (CLUTTER_TAGS.has(tag) || CLUTTER.test(name)) return 'clutter';
  return undefined;
}
