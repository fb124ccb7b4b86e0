// What a page says that it is, in Open Graph and schema.org.
import { thingsIn, typesOf } from './json-ld.js';
import { attributeOf, type Element } from './tree.js';

/** `collection` is a listing, a product or a thread: a page of which every part counts. */
export type PageKind = 'article' | 'collection' | 'unstated';

const ARTICLE_TYPE = /(?:Article|BlogPosting|Report)$/;
const OFFER_TYPE = /(?:^|\/)(?:Product|ProductGroup|JobPosting)$/;
const COLLECTION_TYPE = /(?:^|\/)(?:DiscussionForumPosting|QAPage|CollectionPage|SearchResultsPage|ProfilePage)$/;

export function statedKind(statements: readonly Element[]): PageKind {
  const said = new Set<'article' | 'offer' | 'shared as article'>();
  for (const element of statements) {
    const types = [attributeOf(element, 'itemtype') ?? '', ...thingsIn(element).flatMap(typesOf)];
    if (types.some((type) => COLLECTION_TYPE.test(type))) return 'collection';
    if (types.some((type) => ARTICLE_TYPE.test(type))) said.add('article');
    if (types.some((type) => OFFER_TYPE.test(type))) said.add('offer');
    if (isArticleMeta(element)) said.add('shared as article');
  }
  // A review describes a product too, but many sites have Open Graph call every page an article.
  if (said.has('article')) return 'article';
  if (said.has('offer')) return 'collection';
  return said.size > 0 ? 'article' : 'unstated';
}

function isArticleMeta(meta: Element): boolean {
  const name = attributeOf(meta, 'property') ?? attributeOf(meta, 'name');
  if (name === 'og:type') return /article|blog/i.test(attributeOf(meta, 'content') ?? '');
  return name === 'article:published_time';
}
