// The tokenizer of CSS Syntax Level 3, section 4, reduced to the tokens that decide what is a URL.

/** Numbers, names, hashes, bad strings and bad URLs are all `other`. White space and comments are skipped. */
export type CssToken = 'url' | 'string' | 'function' | 'at-keyword' | '(' | ')' | '{' | '}' | ';' | 'other' | 'end';

const HEX_ESCAPE = /([\da-f]{1,6})[\t\n ]?/iy;

const isSpace = (char: string | undefined): boolean => char === ' ' || char === '\n' || char === '\t';
const isQuote = (char: string | undefined): boolean => char === '"' || char === "'";
const isUnprintable = (code: number): boolean => code < 0x20 || code === 0x7f;

function isNameCode(code: number): boolean {
  const lower = code | 0x20;
  if (lower >= 0x61 && lower <= 0x7a) return true;
  return (code >= 0x30 && code <= 0x39) || code === 0x2d || code === 0x5f || code >= 0x80;
}

export class CssTokenizer {
  /** The last URL or string, or the lower-case name of the last function or at-keyword; escapes undone. */
  value = '';
  /** Where the last token starts. Like `end`, it counts a CRLF as one character. */
  start = 0;
  readonly #css: string;
  #at = 0;

  constructor(css: string) {
    this.#css = css.replace(/\r\n?|\f/g, '\n').replaceAll('\0', '\ufffd');
  }

  get end(): number {
    return Math.min(this.#at, this.#css.length);
  }

  next(): CssToken {
    this.#skipSpaceAndComments();
    this.start = this.#at;
    const char = this.#css[this.#at];
    if (char === undefined) return 'end';
    if (isNameCode(char.charCodeAt(0)) || this.#atEscape()) return this.#nameOrFunction();
    this.#at++;
    switch (char) {
      case '"':
      case "'":
        return this.#string(char);
      case '@':
        this.value = this.#name().toLowerCase();
        return this.value === '' ? 'other' : 'at-keyword';
      case '#':
        this.#name();
        return 'other';
      case '<': // The dashes of `<!--` do not start a name.
        if (this.#css.startsWith('!--', this.#at)) this.#at += 3;
        return 'other';
      case '(':
      case ')':
      case '{':
      case '}':
      case ';':
        return char;
      default:
        return 'other';
    }
  }

  #skipSpace(): void {
    while (isSpace(this.#css[this.#at])) this.#at++;
  }

  #skipSpaceAndComments(): void {
    this.#skipSpace();
    while (this.#css[this.#at] === '/' && this.#css[this.#at + 1] === '*') {
      const close = this.#css.indexOf('*/', this.#at + 2);
      this.#at = close < 0 ? this.#css.length : close + 2;
      this.#skipSpace();
    }
  }

  #atEscape(): boolean {
    return this.#css[this.#at] === '\\' && this.#css[this.#at + 1] !== '\n';
  }

  #escape(): string {
    HEX_ESCAPE.lastIndex = ++this.#at;
    const digits = HEX_ESCAPE.exec(this.#css)?.[1];
    if (digits === undefined) return this.#css[this.#at++] ?? '\ufffd';
    this.#at = HEX_ESCAPE.lastIndex;
    const code = Number.parseInt(digits, 16);
    const isCharacter = code > 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return isCharacter ? String.fromCodePoint(code) : '\ufffd';
  }

  /** Takes characters for as long as they pass `belongs`. */
  #run(belongs: (code: number) => boolean): string {
    const start = this.#at;
    while (this.#at < this.#css.length && belongs(this.#css.charCodeAt(this.#at))) this.#at++;
    return this.#css.slice(start, this.#at);
  }

  #runWithEscapes(belongs: (code: number) => boolean): string {
    let text = this.#run(belongs);
    while (this.#atEscape()) text += this.#escape() + this.#run(belongs);
    return text;
  }

  #name(): string {
    return this.#runWithEscapes(isNameCode);
  }

  #nameOrFunction(): CssToken {
    const name = this.#name();
    if (this.#css[this.#at] !== '(') return 'other';
    this.#at++;
    this.value = name.toLowerCase();
    if (this.value !== 'url') return 'function';
    this.#skipSpace();
    return isQuote(this.#css[this.#at]) ? 'function' : this.#unquotedUrl();
  }

  #string(quote: string): CssToken {
    const quoteCode = quote.charCodeAt(0);
    this.value = '';
    for (;;) {
      this.value += this.#run((code) => code !== quoteCode && code !== 0x5c && code !== 0x0a);
      const char = this.#css[this.#at];
      if (char === '\n') return 'other';
      if (char !== '\\') break;
      if (this.#atEscape() && this.#at + 1 < this.#css.length) this.value += this.#escape();
      else this.#at += 2; // A backslash before a line end joins the lines.
    }
    this.#at++;
    return 'string';
  }

  #unquotedUrl(): CssToken {
    this.value = this.#runWithEscapes(isUrlCode);
    this.#skipSpace();
    const isWhole = this.#at >= this.#css.length || this.#css[this.#at] === ')';
    // A bad URL reaches to the first parenthesis that is not escaped.
    while (this.#at < this.#css.length && this.#css[this.#at] !== ')') this.#at += this.#atEscape() ? 2 : 1;
    this.#at++;
    return isWhole ? 'url' : 'other';
  }
}

/** Anything printable but a space, a quote, a parenthesis or a backslash. */
function isUrlCode(code: number): boolean {
  return !isUnprintable(code) && code !== 0x20 && code !== 0x22 && code !== 0x5c && (code < 0x27 || code > 0x29);
}
