// Hands stretches of a page to the skimmer (skimmer/skim.ts), and its anchors to the collector.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../base/package-file.js';
import type { Decode } from '../../text/charset-guess.js';
import { MAX_HREF_LENGTH } from '../css/link-list.js';
import type { Collector } from './collector.js';
import { MAX_TEXT_LENGTH } from './element-links.js';
import { LAZY_ATTRIBUTES, TAGS } from './tags.js';

type Globals = 'WINDOW' | 'WINDOW_BYTES' | 'ROWS' | 'HREFS' | 'count' | 'rowsEnd' | 'hrefsEnd';
type Flags = 'START_MATTERS' | 'END_MATTERS' | 'MATTERS_IN_ANCHOR' | 'MATTERS_IN_SVG';
type Skimmer = Record<Globals | Flags, { value: number }> & {
  memory: { buffer: ArrayBuffer };
  setLimits(hrefBytes: number, textBytes: number): void;
  flagTag(flags: number): void;
  flagLazyAttribute(length: number): void;
  filled(length: number): void;
  skimHtml(from: number, room: number, isUtf8: boolean): number;
  skimSvg(from: number): number;
};

// Node's types leave WebAssembly to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object) => { exports: Skimmer };
};

const compiled = new WebAssembly.Module(readFileSync(packageFile('dist/wasm/skimmer.wasm')));
const skimmer = new WebAssembly.Instance(compiled).exports;
const memory = Buffer.from(skimmer.memory.buffer);
const [WINDOW, ROWS, HREFS] = [skimmer.WINDOW.value, skimmer.ROWS.value, skimmer.HREFS.value];

/** A tag that the window's edge cuts is declined like any other. */
export const WINDOW_BYTES = skimmer.WINDOW_BYTES.value;

skimmer.setLimits(MAX_HREF_LENGTH, MAX_TEXT_LENGTH);
for (const { name, isNotable, isTablePart, separatesWords } of TAGS.values()) {
  memory.write(`${name} `, WINDOW);
  skimmer.flagTag(skimmer.MATTERS_IN_SVG.value);
  // Outside an anchor, table parts and most end tags do not matter.
  if (isNotable && !isTablePart) skimmer.flagTag(skimmer.START_MATTERS.value);
  if (name === 'noscript' || name === 'template') skimmer.flagTag(skimmer.END_MATTERS.value);
  if (isNotable || separatesWords) skimmer.flagTag(skimmer.MATTERS_IN_ANCHOR.value);
}
for (const name of LAZY_ATTRIBUTES.keys()) skimmer.flagLazyAttribute(memory.write(name, WINDOW));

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
    const count = skimmer.count.value;
    if (count > 0) {
      // Each ends with a separator.
      const rows = Buffer.from(memory.subarray(ROWS, skimmer.rowsEnd.value - 1));
      const hrefs = memory.toString('utf8', HREFS, skimmer.hrefsEnd.value - 1);
      this.collector.anchors({ count, rows, hrefs });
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
