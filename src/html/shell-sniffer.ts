// Tells, nearly for free, whether a page may be an empty shell for scripts: it has a script, and little text.
// It stops at the first paragraph or so of an ordinary page. parse5 has the last word, in `needsScript`.

// Leaves room for a menu and a footer around the empty part. White space is not counted.
const MAX_TEXT_BYTES = 500;
const UNSEEN = ['script', 'style', 'noscript', 'template', 'svg'];
const LONGEST_NAME = 8;
const [SPACE, LESS, GREATER] = [0x20, 0x3c, 0x3e];

export class ShellSniffer {
  #state: 'text' | 'name' | 'tag' | 'unseen' = 'text';
  #name = '';
  /** What ends the unseen part, and how much of that has been met. */
  #closer = '';
  #matched = 0;
  #textBytes = 0;
  #hasScript = false;

  get mayBeShell(): boolean {
    return this.#hasScript && this.#textBytes <= MAX_TEXT_BYTES;
  }

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && this.#textBytes <= MAX_TEXT_BYTES; at++) {
      const byte = chunk[at] as number;
      if (this.#state === 'tag') {
        while (at < chunk.length && chunk[at] !== GREATER) at++;
        if (at < chunk.length) this.#state = 'text';
      } else if (this.#state === 'text') {
        if (byte === LESS) this.#state = 'name';
        else if (byte > SPACE) this.#textBytes++;
      } else if (this.#state === 'name') this.#readName(byte);
      else if (this.#matched > 0 || byte === this.#closer.charCodeAt(0)) this.#readCloser(byte);
      else {
        at = chunk.indexOf(this.#closer.charCodeAt(0), at) - 1;
        if (at < 0) return;
      }
    }
  }

  #readName(byte: number): void {
    const isWhole = byte <= SPACE || byte === GREATER || this.#name.length > LONGEST_NAME;
    if (!isWhole) this.#name += String.fromCharCode(byte | SPACE);
    const name = this.#name;
    const isComment = name === '!--';
    if (!isWhole && !isComment) return;
    this.#name = '';
    if (isComment || UNSEEN.includes(name)) {
      this.#hasScript ||= name === 'script';
      this.#closer = isComment ? '--' : `</${name}`;
      this.#state = 'unseen';
    } else this.#state = byte === GREATER ? 'text' : 'tag';
  }

  #readCloser(byte: number): void {
    if ((byte | SPACE) === this.#closer.charCodeAt(this.#matched)) this.#matched++;
    else this.#matched = Number(byte === this.#closer.charCodeAt(0));
    if (this.#matched < this.#closer.length) return;
    this.#matched = 0;
    this.#state = 'tag';
  }
}
