// Who wrote a page, and when it was published and last changed, as the page itself says.
import { isThing, listOf, type Thing, thingsIn } from './json-ld.js';
import { nameOf, partOf } from './part-names.js';
import { collapse, lineText } from './text.js';
import { attributeOf, type Element, type Tree, walk } from './tree.js';

/** Times are ISO 8601 in UTC. */
export type Byline = { author?: string; publishedAt?: string; modifiedAt?: string };
type Key = keyof Byline;

const keys = (key: Key, names: string) => names.split(/\s+/).map((name) => [name, key] as const);
// The names of `<meta>`, and of microdata's properties.
const KEYS = new Map([
  ...keys('author', 'author article:author dc.creator dcterms.creator citation_author'),
  ...keys(
    'publishedAt',
    `datepublished article:published_time date pubdate publish-date dc.date dc.date.issued dcterms.issued
    dcterms.created citation_publication_date citation_date`,
  ),
  ...keys('modifiedAt', 'datemodified article:modified_time og:updated_time last-modified dcterms.modified'),
]);
const AUTHOR_NAME = /(?:^|[ -])(?:author|author-name|byline)(?:$| )/;
const CHANGE_NAME = /updated|modified/;
const ISO_TIME = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?/;
const WORDED_TIME = /^(?:\w+,? )?(?:\d\d? [a-z]{3,9}|[a-z]{3,9}\.? \d\d?),? \d{4}/i;
const MAX_AUTHOR = 200;
// Each try reads all under an element, and elements nest.
const MAX_TRIES = 8;

/** JSON-LD wins over `<meta>` and microdata, and those over what the page shows. */
export function bylineOf(tree: Tree): Byline {
  const things: Thing[] = [];
  const stated: Byline = {};
  const shown: Byline = {};
  const shownTimes = new Set<string>();
  let tries = 0;
  let openArticles = 0;
  let articles = 0;
  const textOf = (element: Element): string => (tries++ < MAX_TRIES ? lineText(element) : '');
  walk(tree, {
    enter(element) {
      if (element.attrs.length > 0 && element.childNodes.length > 1 && isAside(element)) return false;
      if (element.tagName === 'article' && openArticles++ === 0) articles++;
      if (element.attrs.length === 0) return true;
      for (const thing of thingsIn(element)) things.push(thing);
      const key = statedKey(element);
      const value = attributeOf(element, 'content') ?? attributeOf(element, 'datetime');
      if (key) stated[key] ??= read(key, value ?? ownName(element, textOf));
      else if (element.tagName === 'time') {
        const name = nameOf(element);
        const timeKey = CHANGE_NAME.test(name) && !name.includes('published') ? 'modifiedAt' : 'publishedAt';
        const time = timeOf(value);
        shown[timeKey] ??= time;
        if (time && timeKey === 'publishedAt') shownTimes.add(time);
      } else if (attributeOf(element, 'rel') === 'author' || AUTHOR_NAME.test(nameOf(element)))
        shown.author ??= authorOf(textOf(element));
      return true;
    },
    leave({ tagName }) {
      if (tagName === 'article') openArticles--;
    },
  });
  // A listing or a calendar shows many dates and names, of which none is its own.
  const own: Byline = articles > 1 || shownTimes.size > 1 ? {} : shown;
  const described = describedIn(things);
  const best = (key: Key): string | undefined => described[key] ?? stated[key] ?? own[key];
  return { author: best('author'), publishedAt: best('publishedAt'), modifiedAt: best('modifiedAt') };
}

/** Comments and sidebars have authors and dates of their own. */
function isAside(element: Element): boolean {
  return element.tagName === 'aside' || element.tagName === 'nav' || partOf(element) === 'comments';
}

function statedKey(element: Element): Key | undefined {
  const named = element.tagName === 'meta' && (attributeOf(element, 'property') ?? attributeOf(element, 'name'));
  return KEYS.get((named || attributeOf(element, 'itemprop') || '').toLowerCase());
}

/** A person in microdata has a `name` among other properties. */
function ownName(element: Element, textOf: (element: Element) => string): string {
  const text = textOf(element);
  let name: Element | undefined;
  if (text === '' || attributeOf(element, 'itemscope') === undefined) return text;
  walk(element, {
    enter(inner) {
      if (attributeOf(inner, 'itemprop') === 'name') name ??= inner;
      return name === undefined;
    },
  });
  return name ? (attributeOf(name, 'content') ?? lineText(name)) : text;
}

function describedIn(things: readonly Thing[]): Byline {
  const names = new Map(
    things.filter((thing) => thing['@id'] && thing.name).map((thing) => [thing['@id'], thing.name]),
  );
  const byline: Byline = {};
  for (const { author, datePublished, dateModified } of things) {
    const authors = listOf(author).map((one) => authorOf(isThing(one) ? (one.name ?? names.get(one['@id'])) : one));
    byline.author ??= [...new Set(authors.filter(Boolean))].join(', ') || undefined;
    byline.publishedAt ??= timeOf(datePublished);
    byline.modifiedAt ??= timeOf(dateModified);
  }
  return byline;
}

const read = (key: Key, value: string): string | undefined => (key === 'author' ? authorOf(value) : timeOf(value));

function authorOf(value: unknown): string | undefined {
  if (typeof value !== 'string' || value.length > MAX_AUTHOR) return undefined;
  const name = collapse(value).replace(/^(?:(?:written|posted) )?by:?(?: |$)/i, '');
  // Open Graph's author is often the address of a profile.
  return name === '' || /^(?:https?:)?\/\//.test(name) ? undefined : name;
}

/** A time without a zone is read as UTC, so that the answer does not depend on the machine. */
function timeOf(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  const text = value.trim();
  const [, year, month, day, clock = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  const worded = WORDED_TIME.exec(text)?.[0];
  if (!year && !worded) return undefined;
  const zoned = /(?:GMT|UTC|[+-]\d{4})$/.test(text) ? text : `${worded} UTC`;
  const time = new Date(year ? `${year}-${month}-${day}T${clock}${zone}` : zoned);
  // Year 1 and the start of 1970 are how templates print "none".
  return time.getTime() !== 0 && time.getUTCFullYear() > 1000 ? time.toISOString() : undefined;
}
