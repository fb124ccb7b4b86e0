// Tells, nearly for free, whether a page may be an empty shell for scripts: it has a script, and little text.
// It stops at the first paragraph or so of an ordinary page. parse5 has the last word, in `needsScript`.

// Leaves room for a menu and a footer around the empty part. White space is not counted.
const MAX_TEXT_BYTES = 300;
const SPACE = 0x20;
const LESS = 0x3c;
const GREATER = 0x3e;

/** A tag's name as a small integer, so that no string is made for it. */
const hashed = (hash: number, byte: number): number => (hash * 31 + (byte | SPACE)) & 0xffffff;
const hashOf = (name: string): number => Buffer.from(name).reduce(hashed, 0);

const SCRIPT = hashOf('script');
const COMMENT = hashOf('!--');
/** What ends each part whose text nobody sees. */
const CLOSERS = new Map([
  ...['script', 'style', 'noscript', 'template', 'svg'].map(
    (name) => [hashOf(name), Buffer.from(`</${name}`)] as const,
  ),
  [COMMENT, Buffer.from('--')],
]);

export class ShellSniffer {
  #state: 'text' | 'name' | 'tag' = 'text';
  #name = 0;
  /** Set inside an unseen part. */
  #closer?: Buffer;
  #matched = 0;
  #textBytes = 0;
  #hasScript = false;

  get mayBeShell(): boolean {
    return this.#hasScript && this.#textBytes <= MAX_TEXT_BYTES;
  }

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && this.#textBytes <= MAX_TEXT_BYTES; ) {
      if (this.#closer) at = this.#skipUnseen(chunk, at, this.#closer);
      else if (this.#state === 'text') at = this.#countText(chunk, at);
      else if (this.#state === 'name') at = this.#readName(chunk, at);
      else at = this.#skipTag(chunk, at);
    }
  }

  #countText(chunk: Buffer, from: number): number {
    const end = Math.min(chunk.length, from + MAX_TEXT_BYTES);
    let at = from;
    let bytes = 0;
    for (; at < end && chunk[at] !== LESS; at++) if ((chunk[at] as number) > SPACE) bytes++;
    this.#textBytes += bytes;
    if (at === end) return at;
    this.#state = 'name';
    this.#name = 0;
    return at + 1;
  }

  #readName(chunk: Buffer, from: number): number {
    const end = chunk.length;
    let at = from;
    let name = this.#name;
    for (; at < end && name !== COMMENT && (chunk[at] as number) > SPACE && chunk[at] !== GREATER; at++) {
      name = hashed(name, chunk[at] as number);
    }
    this.#name = name;
    if (at === end) return at;
    this.#state = 'tag';
    this.#hasScript ||= name === SCRIPT;
    this.#closer = CLOSERS.get(name);
    return at;
  }

  #skipTag(chunk: Buffer, from: number): number {
    const end = chunk.length;
    let at = from;
    while (at < end && chunk[at] !== GREATER) at++;
    if (at < end) this.#state = 'text';
    return at + 1;
  }

  #skipUnseen(chunk: Buffer, from: number, closer: Buffer): number {
    const first = closer[0] as number;
    const at = this.#matched > 0 ? from : chunk.indexOf(first, from);
    if (at < 0) return chunk.length;
    const byte = chunk[at] as number;
    this.#matched = (byte | SPACE) === closer[this.#matched] ? this.#matched + 1 : Number(byte === first);
    if (this.#matched === closer.length) {
      this.#matched = 0;
      this.#closer = undefined;
    }
    return at + 1;
  }
}
