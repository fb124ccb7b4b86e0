// Hands stretches of a page to the skimmer (../skimmer/html.ts), and its links to the collector.
import type { Decode } from '../../text/charset-guess.js';
import { MAX_HREF_LENGTH } from '../css/link-list.js';
import { memory, skimmer } from '../links/skimmer.js';
import type { Collector } from './collector.js';
import { MAX_TEXT_LENGTH } from './element-links.js';
import { LAZY_ATTRIBUTES, TAGS, type Tag } from './tags.js';

const [WINDOW, ROWS, TARGETS] = [skimmer.WINDOW.value, skimmer.ROWS.value, skimmer.TARGETS.value];

/** A tag that the window's edge cuts is declined like any other. */
export const WINDOW_BYTES = skimmer.WINDOW_BYTES.value;

function flagsOf({ name, isNotable, isTablePart, hasRawText, separatesWords }: Tag): number {
  let flags = skimmer.KNOWN.value;
  // Outside an anchor, table parts and most end tags do not matter.
  if (isNotable && !isTablePart) flags |= skimmer.START_MATTERS.value;
  if (name === 'noscript' || name === 'template') flags |= skimmer.END_MATTERS.value;
  if (separatesWords) flags |= skimmer.SEPARATES_WORDS.value;
  if (name === 'a' || name === 'template' || isTablePart || hasRawText) flags |= skimmer.UPSETS_ANCHOR.value;
  return flags;
}

skimmer.setLimits(MAX_HREF_LENGTH, MAX_TEXT_LENGTH);
for (const tag of TAGS.values()) {
  memory.write(`${tag.name} `, WINDOW);
  skimmer.flagTag(WINDOW, flagsOf(tag));
}
for (const name of LAZY_ATTRIBUTES.keys()) skimmer.flagLazyAttribute(WINDOW, memory.write(name, WINDOW));

const E_ACUTE = Buffer.from('é');

/** One stretch of a page. For use only while the collector is idle, and until the next one is made. */
export class PlainMarkup {
  readonly #isUtf8: boolean;
  /** The part of the bytes that is in the window. */
  #start = 0;
  #end = 0;

  constructor(
    private readonly bytes: Buffer,
    decode: Decode,
    private readonly collector: Collector,
  ) {
    this.#isUtf8 = decode(E_ACUTE, 0, E_ACUTE.length) === 'é';
  }

  /** Gives the position from which a closer look is needed, or the end of the bytes. */
  readHtml(start: number): number {
    const stop = skimmer.skimHtml(this.#bringIntoWindow(start), this.collector.roomForLinks, this.#isUtf8);
    const count = skimmer.rowCount();
    if (count > 0) {
      // The last row ends with a separator, and the first target starts with one.
      const rows = Buffer.allocUnsafe(skimmer.endOfRows() - 1 - ROWS);
      memory.copy(rows, 0, ROWS);
      const targets = memory.toString('utf8', TARGETS + 1, skimmer.endOfTargets());
      this.collector.run({ count, rows, targets });
    }
    return this.#start + stop - WINDOW;
  }

  /** As `readHtml`, inside a drawing. */
  readSvg(start: number): number {
    const stop = skimmer.skimSvg(this.#bringIntoWindow(start));
    return this.#start + stop - WINDOW;
  }

  /** Gives the position's address in the skimmer's memory. */
  #bringIntoWindow(position: number): number {
    if (position >= this.#end) {
      this.#start = position;
      this.#end = Math.min(position + WINDOW_BYTES, this.bytes.length);
      skimmer.filled(this.bytes.copy(memory, WINDOW, this.#start, this.#end));
    }
    return WINDOW + position - this.#start;
  }
}
