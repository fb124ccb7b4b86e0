// The tags and attributes that bear on a page's links, and the words in which both readers report them.

const words = (list: string): string[] => list.split(/\s+/);

export type Tag = Readonly<{
  /** In lower case; empty for a tag that nothing here cares about. */
  name: string;
  /** Whether any attribute besides `style` and the lazy ones matters. */
  hasUsefulAttributes: boolean;
  /** As an HTML element, its content is text, whatever it looks like. */
  hasRawText: boolean;
  /** It starts a new line on screen, so the words on its two sides do not join. */
  separatesWords: boolean;
  isTablePart: boolean;
  /** Inside SVG or MathML, it closes them and is read as HTML. */
  leavesForeignContent: boolean;
  /** False for the many tags, such as `span`, that in ordinary HTML can at most have a style or separate words. */
  isNotable: boolean;
}>;

/** What a start tag became. The tree builder drops some, such as an `a` inside a `select`. */
export type Placement = 'html' | 'svg' | 'mathml' | 'dropped';

export type LazyName = `data-${string}`;
/** A `source` stands for the element's own `src`, a `picture` is one on any element, and a `set` is written as `srcset`. */
type Holds = 'source' | 'picture' | 'set';

const lazy = (holds: Holds, names: string) => words(names).map((name) => [`data-${name}`, holds] as const);

/** Where lazy loaders and the plugins of WordPress keep an address. */
export const LAZY_ATTRIBUTES: ReadonlyMap<LazyName, Holds> = new Map([
  ...lazy('source', 'src lazy-src lazysrc lazy lazyload lazy-load original original-src orig-src echo actualsrc'),
  ...lazy('source', 'cfsrc opt-src ezsrc wpfc-original-src img img-src image image-src img-url thumb'),
  ...lazy('source', 'src-retina src-small src-medium src-large flickity-lazyload splide-lazy'),
  ...lazy('picture', 'poster bg bg-hidpi bg-multi bg-multi-hidpi bg-image bg-url background background-image back'),
  ...lazy('set', 'srcset lazy-srcset original-set wpfc-original-srcset flickity-lazyload-srcset bgset bg-set'),
]);

export const isLazy = (name: string): name is LazyName => LAZY_ATTRIBUTES.has(name as LazyName);

export const ATTRIBUTE_NAMES = [
  ...LAZY_ATTRIBUTES.keys(),
  ...['href', 'xlink:href', 'src', 'srcset', 'imagesrcset', 'poster', 'data', 'style'],
  ...['alt', 'rel', 'hreflang', 'as', 'type', 'name', 'content', 'http-equiv', 'shadowrootmode'],
  ...['color', 'face', 'size', 'encoding'], // These decide where SVG and MathML end.
] as const;
export type AttributeName = (typeof ATTRIBUTE_NAMES)[number];

/** Valid only during the call that it is passed to. */
export interface StartTag {
  readonly tag: Tag;
  readonly selfClosing: boolean;
  /** Those of its attributes that are in `LAZY_ATTRIBUTES`. */
  readonly lazyNames: readonly LazyName[];
  /** The value of the first attribute of that name, character references undone. */
  attribute(name: AttributeName): string | undefined;
}

const USEFUL_ATTRIBUTES = words(`a area audio base embed font frame iframe image img input link meta object script
  source template track use video`);
const RAW_TEXT = words('iframe noembed noframes plaintext script style textarea title xmp');
const TABLE_PARTS = words('caption table tbody td tfoot th thead tr');
const SEPARATES_WORDS = words(`address article aside blockquote br dd div dl dt figcaption figure footer h1 h2 h3 h4 h5
  h6 header hr li ol option p pre section ul`).concat(TABLE_PARTS);
const LEAVES_FOREIGN_CONTENT = words(`b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head
  hr i img li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var`);
const NOTABLE = words('col frameset keygen math noscript select svg').concat(USEFUL_ATTRIBUTES, RAW_TEXT, TABLE_PARTS);

function describe(name: string): Tag {
  return {
    name,
    hasUsefulAttributes: USEFUL_ATTRIBUTES.includes(name),
    hasRawText: RAW_TEXT.includes(name),
    separatesWords: SEPARATES_WORDS.includes(name),
    isTablePart: TABLE_PARTS.includes(name),
    leavesForeignContent: LEAVES_FOREIGN_CONTENT.includes(name),
    isNotable: NOTABLE.includes(name),
  };
}

export const OTHER_TAG = describe('');
export const TAGS: ReadonlyMap<string, Tag> = new Map(
  [...NOTABLE, ...SEPARATES_WORDS, ...LEAVES_FOREIGN_CONTENT].map((name) => [name, describe(name)]),
);
