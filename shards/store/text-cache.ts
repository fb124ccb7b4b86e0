// Recently used texts, as bytes outside V8's heap. A text that is kept for some seconds and then replaced would
// otherwise be copied twice in the young generation, and fill the old one.
//
// There are two generations. When the newer one is full the older is forgotten, and a text that is used moves up.

/** Before each text: its room and its length in bytes, in 16 bits each. */
const HEAD_BYTES = 4;
const MAX_TEXT_BYTES = 32 * 1024;
/** A text that grows a little is replaced where it lies. */
const SPARE_BYTES = 24;
/** What a key's entry takes in V8's heap, beside its characters. It counts against the size too. */
const ENTRY_BYTES = 48;
/** Memory counts only once it is touched, so a buffer grows in few steps. */
const GROWTH = 8;

type Generation = { readonly offsets: Map<string, number>; bytes: Buffer; end: number; keyBytes: number };

const newGeneration = (bytes: Buffer): Generation => ({ offsets: new Map(), bytes, end: 0, keyBytes: 0 });

export class TextCache {
  #newer = newGeneration(Buffer.alloc(0));
  #older = newGeneration(Buffer.alloc(0));
  readonly #generationBytes: number;

  constructor(maxBytes: number) {
    this.#generationBytes = maxBytes / 2;
  }

  get(key: string): string | undefined {
    const recent = textIn(this.#newer, key);
    if (recent !== undefined) return recent;
    const text = textIn(this.#older, key);
    if (text !== undefined) this.set(key, text);
    return text;
  }

  /** A very long text is not kept. */
  set(key: string, text: string): void {
    const length = Buffer.byteLength(text);
    let at = this.#newer.offsets.get(key);
    if (at === undefined || this.#newer.bytes.readUInt16LE(at) < length) {
      this.delete(key);
      if (length > MAX_TEXT_BYTES) return;
      at = this.#makeRoom(key, length + SPARE_BYTES);
    }
    const { bytes } = this.#newer;
    bytes.writeUInt16LE(length, at + 2);
    bytes.write(text, at + HEAD_BYTES, length);
  }

  delete(key: string): void {
    if (!this.#newer.offsets.delete(key)) this.#older.offsets.delete(key);
  }

  #makeRoom(key: string, room: number): number {
    const keyBytes = key.length + ENTRY_BYTES;
    if (this.#newer.end + this.#newer.keyBytes + keyBytes + HEAD_BYTES + room > this.#generationBytes) {
      [this.#older, this.#newer] = [this.#newer, newGeneration(this.#older.bytes)];
    }
    const newer = this.#newer;
    const at = newer.end;
    newer.end += HEAD_BYTES + room;
    newer.keyBytes += keyBytes;
    if (newer.end > newer.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(newer.end, Math.min(GROWTH * newer.end, this.#generationBytes)));
      newer.bytes.copy(larger);
      newer.bytes = larger;
    }
    newer.bytes.writeUInt16LE(room, at);
    newer.offsets.set(key, at);
    return at;
  }
}

function textIn({ offsets, bytes }: Generation, key: string): string | undefined {
  const at = offsets.get(key);
  if (at === undefined) return undefined;
  return bytes.toString('utf8', at + HEAD_BYTES, at + HEAD_BYTES + bytes.readUInt16LE(at + 2));
}
