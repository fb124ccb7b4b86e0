// parse5's tokenizer, made to take an ordinary tag, or a run of ordinary characters, in one step.
// Invariant: the tree is parse5's own, but for attributes past the limit and for spaces in a frameset's stray text.
import { html as standard, type Token, Tokenizer } from 'parse5';

// Each attribute is compared with all before it. Real tags have a few dozen at most.
const MAX_ATTRIBUTES = 256;

const TEXT_RUN = /[^<&\0\r]+/y;
const QUOTED_RUN = /[^"&\0\r]+/y;
const NAME = /[a-z][a-z0-9-]*/y;
const SPACE = 0x20;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;
const QUOTE = 0x22;
const AMPERSAND = 0x26;
const LESS_THAN = 0x3c;

// One copy of each common name, so that comparing two is comparing pointers.
const NAMES = new Map<string, string>(
  [...Object.values(standard.TAG_NAMES), 'class', 'href', 'id', 'name', 'rel', 'role', 'src'].map((name) => [
    name,
    name,
  ]),
);

/** Where a run that starts at `from` ends. */
function endOf(run: RegExp, html: string, from: number): number {
  run.lastIndex = from;
  return run.test(html) ? run.lastIndex : from;
}

function nameAt(html: string, from: number): string {
  const name = html.slice(from, endOf(NAME, html, from));
  return NAMES.get(name) ?? name;
}

export class RunTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
    if (code === LESS_THAN && this.#takeTag()) return;
    super._stateData(code);
    this.#extendText(code);
  }

  protected override _stateRawtext(code: number): void {
    super._stateRawtext(code);
    this.#extendText(code);
  }

  protected override _stateScriptData(code: number): void {
    super._stateScriptData(code);
    this.#extendText(code);
  }

  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    super._stateAttributeValueDoubleQuoted(code);
    if (code >= SPACE && code !== QUOTE && code !== AMPERSAND) this.currentAttr.value += this.#take(QUOTED_RUN);
  }

  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length < MAX_ATTRIBUTES) super._leaveAttrName();
  }

  /** A run never starts at a space, which the tree builder must see apart from text. */
  #extendText(code: number): void {
    if (code <= SPACE || code === LESS_THAN || code === AMPERSAND || this.currentCharacterToken === null) return;
    this.currentCharacterToken.chars += this.#take(TEXT_RUN);
  }

  #take(run: RegExp): string {
    const { html, pos } = this.preprocessor;
    const end = endOf(run, html, pos + 1);
    this.preprocessor.pos = end - 1;
    return html.slice(pos + 1, end);
  }

  /** Takes a tag in lower case whose values are in double quotes. Any other is left whole for parse5. */
  #takeTag(): boolean {
    const { html, pos } = this.preprocessor;
    const isEnd = html.charCodeAt(pos + 1) === SLASH;
    let at = pos + (isEnd ? 2 : 1);
    const tagName = nameAt(html, at);
    if (tagName === '') return false;
    at += tagName.length;
    const attrs: Token.Attribute[] = [];
    while (html.charCodeAt(at) === SPACE && attrs.length < MAX_ATTRIBUTES) {
      const name = nameAt(html, ++at);
      if (name === '') break;
      at += name.length;
      if (html.charCodeAt(at) !== EQUALS || html.charCodeAt(at + 1) !== QUOTE) return false;
      const end = endOf(QUOTED_RUN, html, at + 2);
      if (html.charCodeAt(end) !== QUOTE || attrs.some((earlier) => earlier.name === name)) return false;
      attrs.push({ name, value: html.slice(at + 2, end) });
      at = end + 1;
    }
    const selfClosing = html.charCodeAt(at) === SLASH;
    if (selfClosing) at++;
    if (html.charCodeAt(at) !== GREATER_THAN) return false;

    if (isEnd) this._createEndTagToken();
    else this._createStartTagToken();
    const token = this.currentToken as Token.TagToken;
    token.tagName = tagName;
    token.attrs = attrs;
    token.selfClosing = selfClosing;
    this.preprocessor.pos = at;
    this.emitCurrentTagToken();
    return true;
  }
}
