// Hands a stylesheet to the skimmer (../skimmer/css.ts), which leaves out the rules that cannot hold a link.
import { memory, skimmer } from '../links/skimmer.js';

const WINDOW = skimmer.CSS_WINDOW.value;
export const CSS_WINDOW_BYTES = skimmer.CSS_WINDOW_BYTES.value;

/** A stylesheet with the same links, and usually a few hundredths of the bytes. */
export function siftCss(css: Buffer): Buffer {
  const kept: Buffer[] = [];
  let start = 0;
  for (let goesOn = true; goesOn; ) {
    const length = css.copy(memory, WINDOW, start, Math.min(start + CSS_WINDOW_BYTES, css.length));
    const sifted = skimmer.siftCss(length);
    kept.push(Buffer.from(memory.subarray(WINDOW, skimmer.endOfKeptCss())));
    goesOn = sifted > 0 && start + length < css.length;
    start += sifted;
  }
  return Buffer.concat([...kept, css.subarray(start)]);
}
