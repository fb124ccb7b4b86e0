// HTML's tokenizer over bytes: the crawl's hot loop. It takes whole tokens only, and says where the first unfinished
// one starts, so no character, reference or tag is ever seen in halves.
import type { Decode } from '../../text/charset-guess.js';
import { siftCss } from '../css/sift.js';
import type { Collector } from './collector.js';
import { PlainMarkup } from './plain-markup.js';
import { readString, type Setting } from './strings.js';
import { TagReader, UNFINISHED } from './tag-reader.js';
import { commentEnd, rawTextEnd } from './token-ends.js';
import { TreeContext } from './tree-context.js';

const [BANG, SLASH, LESS, QUESTION] = [0x21, 0x2f, 0x3c, 0x3f] as const;
const CDATA_OPENING = '<![CDATA[';

const isLetter = (byte: number): boolean => ((byte | 0x20) - 0x61) >>> 0 < 26;

export class Tokenizer {
  readonly #context = new TreeContext();
  readonly #token: TagReader;
  /** The element whose raw text comes next. */
  #rawTextOf: string | undefined;

  constructor(
    private readonly decode: Decode,
    private readonly collector: Collector,
  ) {
    this.#token = new TagReader(decode);
  }

  /** Whether parse5 would have told the collector the same. */
  get isSure(): boolean {
    return this.#context.isSure;
  }

  /** Gives the number of bytes that it is done with. The rest must come again, with what follows them. */
  consume(bytes: Buffer, isLast: boolean): number {
    const plainMarkup = new PlainMarkup(bytes, this.decode, this.collector);
    let at = 0;
    while (at < bytes.length) {
      if (this.#rawTextOf === undefined && this.collector.isIdle) {
        if (this.#context.isPlain) at = plainMarkup.readHtml(at);
        else if (this.#context.isPlainSvg) at = plainMarkup.readSvg(at);
        if (at === bytes.length) break;
      }
      let next: number;
      if (this.#rawTextOf !== undefined) next = this.#rawText(bytes, at, this.#rawTextOf, isLast);
      else if (bytes[at] === LESS) next = this.#markup(bytes, at, isLast);
      else next = this.#text(bytes, at, isLast);
      if (next === UNFINISHED) break;
      at = next;
    }
    return at;
  }

  #text(bytes: Buffer, start: number, isLast: boolean): number {
    const length = bytes.length;
    let end = start + 1;
    while (end < length && bytes[end] !== LESS) end++;
    if (end === length && !isLast && this.collector.wantsText) return UNFINISHED;
    return this.#emit(bytes, start, end, 'text');
  }

  #rawText(bytes: Buffer, start: number, name: string, isLast: boolean): number {
    const end = rawTextEnd(bytes, start, name);
    if (end === UNFINISHED && !isLast) return UNFINISHED;
    this.#rawTextOf = undefined;
    const textEnd = end === UNFINISHED ? bytes.length : end;
    if (name === 'style') {
      const css = siftCss(bytes.subarray(start, textEnd));
      this.#emit(css, 0, css.length, 'raw-text');
      return textEnd;
    }
    const setting = name === 'title' || name === 'textarea' ? 'escapable-raw-text' : 'raw-text';
    return this.#emit(bytes, start, textEnd, setting);
  }

  #markup(bytes: Buffer, start: number, isLast: boolean): number {
    // Too short for any token, so at the very end `<` and `</` are text.
    if (start + 2 >= bytes.length && !isLast) return UNFINISHED;
    const second = bytes[start + 1] ?? 0;
    if (isLetter(second)) return this.#startTag(bytes, start + 1);
    if (second === SLASH && start + 2 < bytes.length) {
      return isLetter(bytes[start + 2] as number) ? this.#endTag(bytes, start + 2) : commentEnd(bytes, start);
    }
    if (second !== BANG && second !== QUESTION) return this.#emit(bytes, start, start + 1, 'text');
    const afterOpening = start + CDATA_OPENING.length;
    const isCdata = this.#context.allowsCdata && bytes.toString('latin1', start, afterOpening) === CDATA_OPENING;
    return isCdata ? this.#cdata(bytes, afterOpening, isLast) : commentEnd(bytes, start);
  }

  #startTag(bytes: Buffer, nameStart: number): number {
    const token = this.#token;
    const end = token.read(bytes, nameStart);
    if (end === UNFINISHED) return end;
    const placement = this.#context.startTag(token);
    if (token.tag.hasRawText && placement === 'html') this.#rawTextOf = token.tag.name;
    this.collector.startTag(token, placement);
    return end;
  }

  #endTag(bytes: Buffer, nameStart: number): number {
    const token = this.#token;
    const end = token.read(bytes, nameStart);
    if (end === UNFINISHED) return end;
    this.#context.endTag(token);
    this.collector.endTag(token.tag);
    return end;
  }

  #cdata(bytes: Buffer, start: number, isLast: boolean): number {
    const end = bytes.indexOf(']]>', start, 'latin1');
    if (end >= 0) return this.#emit(bytes, start, end, 'cdata') + ']]>'.length;
    return isLast ? this.#emit(bytes, start, bytes.length, 'cdata') : UNFINISHED;
  }

  #emit(bytes: Buffer, start: number, end: number, setting: Setting): number {
    if (this.collector.wantsText) this.collector.text(readString(bytes, start, end, setting, this.decode));
    return end;
  }
}
