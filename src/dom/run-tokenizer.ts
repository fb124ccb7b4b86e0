// parse5's tokenizer, made to take a run of ordinary characters in one step instead of one by one.
// Invariant: the tree is parse5's own, but for attributes past the limit and for spaces in a frameset's stray text.
import { type Token, Tokenizer } from 'parse5';

// Each attribute is compared with all before it. Real tags have a few dozen at most.
const MAX_ATTRIBUTES = 256;

const TEXT_RUN = /[^<&\0\r]+/y;
const QUOTED_RUN = /[^"&\0\r]+/y;
const SPACE = 0x20;
const QUOTE = 0x22;
const AMPERSAND = 0x26;
const LESS_THAN = 0x3c;

export class RunTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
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
    run.lastIndex = pos + 1;
    if (!run.test(html)) return '';
    this.preprocessor.pos = run.lastIndex - 1;
    return html.slice(pos + 1, run.lastIndex);
  }
}
