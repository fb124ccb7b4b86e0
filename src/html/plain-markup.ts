// Nearly all of a page is plainly written: tags that cannot bear on a link, and anchors that hold only words. Regular
// expressions take those, since they run as machine code at once, with no wait for the optimiser and no work for it.
// Invariant: any of them may decline, and what it declines is then read with full care.
import type { Decode } from '../content/scanned.js';
import { detach } from '../css/link-list.js';
import type { Collector } from './collector.js';
import { MAX_TEXT_LENGTH } from './element-links.js';
import { Label } from './label.js';
import { ANCHOR, IDLE_HTML, IDLE_SVG, INLINE_TAGS } from './plain-patterns.js';
import { readString } from './strings.js';

const ANCHOR_END = '</a>';
const DECLINED = -1;

// V8 maps fresh memory for a string past 128 KB. A tag that the window's edge cuts is declined like any other.
export const WINDOW_BYTES = 64 * 1024;

/** For a pattern that also matches nothing. */
function endOfMatch(pattern: RegExp, source: string, start: number): number {
  pattern.lastIndex = start;
  pattern.test(source);
  return pattern.lastIndex;
}

/** One stretch of a page. For use only while the collector is idle. */
export class PlainMarkup {
  /** A window on the bytes from `#offset` on, with a character for each. Private methods count from its start. */
  #source = '';
  #offset = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly decode: Decode,
    private readonly collector: Collector,
  ) {}

  /** Gives the position from which a closer look is needed, or the end of the bytes. */
  readHtml(start: number): number {
    for (let at = this.#bringIntoWindow(start); ; ) {
      const stop = endOfMatch(IDLE_HTML, this.#source, at);
      at = this.#anchor(stop);
      if (at === DECLINED) return this.#offset + stop;
    }
  }

  /** As `readHtml`, inside a drawing. */
  readSvg(start: number): number {
    const at = this.#bringIntoWindow(start);
    return this.#offset + endOfMatch(IDLE_SVG, this.#source, at);
  }

  #bringIntoWindow(position: number): number {
    if (position >= this.#offset + this.#source.length) {
      this.#offset = position;
      this.#source = this.bytes.toString('latin1', position, position + WINDOW_BYTES);
    }
    return position - this.#offset;
  }

  /** Reports a whole anchor, and gives the position after it. */
  #anchor(start: number): number {
    ANCHOR.lastIndex = start;
    const match = ANCHOR.exec(this.#source);
    if (match === null) return DECLINED;
    const href = detach(match[1] ?? (match[2] as string));
    const text = match[3];
    if (text === undefined) return this.#restOfAnchor(href, ANCHOR.lastIndex);
    if (text.length >= MAX_TEXT_LENGTH) return DECLINED;
    this.collector.anchor(href, detach(text));
    return ANCHOR.lastIndex;
  }

  #restOfAnchor(href: string, start: number): number {
    const source = this.#source;
    const offset = this.#offset;
    const words = new Label(MAX_TEXT_LENGTH);
    for (let at = start; ; ) {
      const tagsStart = source.indexOf('<', at);
      if (tagsStart < 0) return DECLINED;
      if (tagsStart > at) words.add(readString(this.bytes, offset + at, offset + tagsStart, 'text', this.decode));
      at = endOfMatch(INLINE_TAGS, source, tagsStart);
      if (source.startsWith(ANCHOR_END, at)) {
        this.collector.anchor(href, words.toString());
        return at + ANCHOR_END.length;
      }
      if (at === tagsStart) return DECLINED;
    }
  }
}
