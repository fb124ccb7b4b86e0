// A 64-bit hash of a text, which can be extended by more text.

export type Fingerprint = Readonly<{ high: number; low: number }>;

/** The fingerprint of `text` where it follows what `start` stands for. */
export function extended(start: Fingerprint, text: string): Fingerprint {
  let { high, low } = start;
  for (let at = 0; at <= text.length; at++) {
    const unit = at < text.length ? text.charCodeAt(at) : 0x10000;
    high = Math.imul(high ^ unit, 0x2c1b3c6d);
    high ^= high >>> 15;
    low = Math.imul(low + unit, 0x297a2d39);
    low ^= low >>> 13;
  }
  return { high, low };
}
