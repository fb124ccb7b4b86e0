// Reads a page with parse5, which is right by definition and many times slower than the byte scanner.
// The tree builder runs only to say what each start tag becomes; no tree is kept.
import { createRequire } from 'node:module';
import type * as Parse5 from 'parse5';
import type { Scanned } from '../links/scanned.js';
import { Collector } from './collector.js';
import { shortenNumericReferences } from './strings.js';
import { ATTRIBUTE_NAMES, isLazy, OTHER_TAG, type Placement, TAGS } from './tags.js';

type Library = Pick<typeof Parse5, 'Parser' | 'Tokenizer' | 'defaultTreeAdapter' | 'html'>;
type Tree = Parse5.DefaultTreeAdapterMap;
type Attributes = Parse5.Token.Attribute[];

// parse5 walks its open elements for most tokens, and reopens unclosed formatting for every paragraph, so a hostile
// page costs quadratic time. Its steps are counted against an allowance, and the page is given up when that is spent.
const STEPS_PER_CHARACTER = 32;
const STEPS_FOR_ANY_PAGE = 1_000_000;
// Where Chromium stops nesting. At the end of the page parse5 also recurses once for each open template.
const MAX_DEPTH = 512;
// parse5 compares each attribute of a tag with all before it. Past this many, only those that matter here are kept.
const MAX_ATTRIBUTES = 64;

class TooCostly extends Error {}

// Loaded on first use, which most crawls never reach. parse5 8 is an ES module, which `require` loads from Node 20.19.
let library: Library | undefined;

/** Gives undefined for a page that would take parse5 worse than linear time. */
export function readWithParse5(html: string): Scanned | undefined {
  library ??= loadLibrary();
  try {
    return new Parse5Reader(library, html).read();
  } catch (error) {
    if (error instanceof TooCostly) return undefined;
    throw error;
  }
}

/** Stands between parse5's tokenizer and its tree builder. */
class Parse5Reader implements Parse5.TokenHandler {
  readonly #collector = new Collector();
  readonly #parser: Parse5.Parser<Tree>;
  #stepsLeft: number;
  /** The attributes of the start tag in hand, by which its element is told from implied and reopened ones. */
  #attributes: Attributes | undefined;
  #placement: Placement = 'dropped';

  constructor(
    private readonly parse5: Library,
    private readonly html: string,
  ) {
    this.#stepsLeft = STEPS_FOR_ANY_PAGE + STEPS_PER_CHARACTER * html.length;
    this.#parser = new parse5.Parser<Tree>({ scriptingEnabled: false, treeAdapter: this.#treeAdapter() });
    this.#parser.tokenizer = new parse5.Tokenizer({}, this);
  }

  read(): Scanned {
    this.#parser.tokenizer.write(shortenNumericReferences(this.html), true);
    return this.#collector.end();
  }

  onStartTag(token: Parse5.Token.TagToken): void {
    // The tree builder renames tags and attributes in place.
    const tag = TAGS.get(token.tagName) ?? OTHER_TAG;
    const values = new Map(token.attrs.map(({ name, value }) => [name, value]));
    this.#attributes = token.attrs;
    this.#placement = 'dropped';
    this.#builder().onStartTag(token);
    const element = {
      tag,
      selfClosing: token.selfClosing,
      lazyNames: token.attrs.map(({ name }) => name).filter(isLazy),
      attribute: (name: string) => values.get(name),
    };
    this.#collector.startTag(element, this.#placement);
  }

  onEndTag(token: Parse5.Token.TagToken): void {
    const tag = TAGS.get(token.tagName) ?? OTHER_TAG;
    const { openElements } = this.#parser;
    const { current } = openElements;
    const inForeignElement = current && 'namespaceURI' in current && current.namespaceURI !== this.parse5.html.NS.HTML;
    const openTemplates = openElements.tmplCount;
    this.#builder().onEndTag(token);
    // It may have closed an SVG or MathML element of that name instead.
    const missedTemplate = tag.name === 'template' && inForeignElement && openElements.tmplCount === openTemplates;
    this.#collector.endTag(missedTemplate ? OTHER_TAG : tag);
  }

  onCharacter(token: Parse5.Token.CharacterToken): void {
    this.#collector.text(token.chars);
    this.#builder().onCharacter(token);
  }

  onWhitespaceCharacter(token: Parse5.Token.CharacterToken): void {
    this.#collector.text(token.chars);
    this.#builder().onWhitespaceCharacter(token);
  }

  onNullCharacter(token: Parse5.Token.CharacterToken): void {
    this.#builder().onNullCharacter(token);
  }

  onComment(token: Parse5.Token.CommentToken): void {
    this.#builder().onComment(token);
  }

  onDoctype(token: Parse5.Token.DoctypeToken): void {
    this.#builder().onDoctype(token);
  }

  onEof(token: Parse5.Token.EOFToken): void {
    this.#builder().onEof(token);
  }

  /** The tree builder, paid for one token. */
  #builder(): Parse5.Parser<Tree> {
    this.#spendOneWalk();
    return this.#parser;
  }

  #spendOneWalk(): void {
    const depth = this.#parser.openElements.stackTop + 1;
    if (depth > MAX_DEPTH) throw new TooCostly();
    this.#spend(depth + this.#parser.activeFormattingElements.entries.length);
  }

  #spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw new TooCostly();
  }

  #treeAdapter(): Parse5.TreeAdapter<Tree> {
    const { defaultTreeAdapter, html } = this.parse5;
    const ignore = (): void => {};
    return {
      ...defaultTreeAdapter,
      appendChild: ignore,
      insertBefore: ignore,
      insertText: ignore,
      insertTextBefore: ignore,
      adoptAttributes: ignore,
      createElement: (name, namespace, attributes) => {
        this.#spendOneWalk();
        if (attributes === this.#attributes) {
          this.#placement = namespace === html.NS.HTML ? 'html' : namespace === html.NS.SVG ? 'svg' : 'mathml';
        }
        return defaultTreeAdapter.createElement(name, namespace, attributes);
      },
      // parse5 compares and lower-cases what these two give, at a cost that grows with its length.
      getTagName: (element) => {
        this.#spend(element.tagName.length >> 4);
        return element.tagName;
      },
      getAttrList: (element) => {
        for (const { value } of element.attrs) this.#spend(1 + (value.length >> 4));
        return element.attrs;
      },
    };
  }
}

function loadLibrary(): Library {
  const parse5: typeof Parse5 = createRequire(import.meta.url)('parse5');
  const useful: ReadonlySet<string> = new Set(ATTRIBUTE_NAMES);
  class BoundedTokenizer extends parse5.Tokenizer {
    protected override _leaveAttrName(): void {
      const { attrs } = this.currentToken as Parse5.Token.TagToken;
      if (attrs.length < MAX_ATTRIBUTES || useful.has(this.currentAttr.name)) super._leaveAttrName();
    }
  }
  return { ...parse5, Tokenizer: BoundedTokenizer };
}
