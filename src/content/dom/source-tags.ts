// A page's start tags, with their places in its text. No tree is built, so the cost is linear however they nest.
import { type Token, Tokenizer, TokenizerMode } from 'parse5';

// Each attribute is compared with all before it. Real tags have a few dozen at most.
const MAX_ATTRIBUTES = 256;

// `noscript` and `noframes` are read as markup, for the browsers that show them.
const TEXT_MODES = new Map<string, Tokenizer['state']>([
  ['script', TokenizerMode.SCRIPT_DATA],
  ['plaintext', TokenizerMode.PLAINTEXT],
  ...['style', 'title', 'textarea', 'xmp', 'iframe', 'noembed'].map((name) => [name, TokenizerMode.RAWTEXT] as const),
]);

export type Span = Readonly<{ startOffset: number; endOffset: number }>;
export type Tag = Span &
  Readonly<{
    name: string;
    endLine: number;
    attributes: readonly (Token.Location & Token.Attribute)[];
    /** For an element that holds only text: where that ends, and where its end tag does. */
    closing?: Span;
  }>;

class BoundedTokenizer extends Tokenizer {
  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length < MAX_ATTRIBUTES) super._leaveAttrName();
  }

  /** Text is copied from the source, and so need not be gathered. */
  protected override _appendCharToCurrentCharacterToken(): void {}
}

export function visitTags(html: string, isXml: boolean, visit: (tag: Tag) => void): void {
  let holdsText: Tag | undefined;
  let openSvgs = 0;
  const ignore = (): void => {};
  function close(closing: Span): void {
    if (holdsText) visit({ ...holdsText, closing });
    holdsText = undefined;
  }
  const tokenizer: Tokenizer = new BoundedTokenizer(
    { sourceCodeLocationInfo: true },
    {
      onStartTag({ tagName: name, attrs, selfClosing, location }) {
        const { startOffset, endOffset, endLine, attrs: spans } = location as Token.LocationWithAttributes;
        const attributes = attrs.map((attribute) => ({ ...(spans?.[attribute.name] as Token.Location), ...attribute }));
        const tag = { name, attributes, startOffset, endOffset, endLine };
        if (name === 'svg' && !selfClosing) openSvgs++;
        const mode = selfClosing && (isXml || openSvgs > 0) ? undefined : TEXT_MODES.get(name);
        if (mode === undefined) return visit(tag);
        tokenizer.state = mode;
        holdsText = tag;
      },
      onEndTag({ tagName, location }) {
        if (tagName === 'svg' && openSvgs > 0) openSvgs--;
        close(location as Span);
      },
      onEof: () => close({ startOffset: html.length, endOffset: html.length }),
      onComment: ignore,
      onDoctype: ignore,
      onCharacter: ignore,
      onNullCharacter: ignore,
      onWhitespaceCharacter: ignore,
    },
  );
  tokenizer.write(html, true);
}

export const attributeOf = (tag: Tag, name: string): string | undefined =>
  tag.attributes.find((attribute) => attribute.name === name)?.value;
