import { detach } from '../css/link-list.js';

const UNTIDY_SPACE = /[\t\n\f\r]| {2}/;
const SPACES = /[\t\n\f\r ]+/g;

/** Text for people to read, gathered piece by piece: white space collapsed, and cut at `maxLength`. */
export class Label {
  #text = '';
  /** White space has come since the last word, and counts only if another word follows. */
  #owesSpace = false;

  constructor(private readonly maxLength: number) {}

  get isFull(): boolean {
    return this.#text.length >= this.maxLength;
  }

  add(piece: string): void {
    if (piece === '' || this.isFull) return;
    const tidy = UNTIDY_SPACE.test(piece) ? piece.replace(SPACES, ' ') : piece;
    const startsWithSpace = tidy.charCodeAt(0) === 0x20;
    const endsWithSpace = tidy.charCodeAt(tidy.length - 1) === 0x20;
    const words = tidy.slice(startsWithSpace ? 1 : 0, endsWithSpace ? -1 : tidy.length);
    if (words !== '') this.#text += this.#text !== '' && (this.#owesSpace || startsWithSpace) ? ` ${words}` : words;
    this.#owesSpace = endsWithSpace;
  }

  toString(): string {
    if (!this.isFull) return this.#text;
    // The cut must not leave a space or half a surrogate pair at the end.
    return detach(this.#text.slice(0, this.maxLength).replace(/[ \ud800-\udbff]$/, ''));
  }
}

export function toLabel(text: string | undefined, maxLength: number): string {
  if (!text) return '';
  const label = new Label(maxLength);
  label.add(text);
  return label.toString();
}
