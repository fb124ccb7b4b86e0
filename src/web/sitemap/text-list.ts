import { EntryList, type Listing, type ListParser, MAX_VALUE_LENGTH } from './listing.js';

const URL_LINE = /^https?:\/\/\S/i;

/** A URL a line. The first line that is neither blank nor a comment says whether the text is such a list. */
export class TextList implements ListParser {
  readonly #list = new EntryList();
  #line = '';
  #isList: boolean | undefined;

  write(text: string): boolean {
    text.split(/[\r\n]/).forEach((piece, index) => {
      if (index > 0) this.#endLine();
      if (this.#line.length <= MAX_VALUE_LENGTH) this.#line += piece;
    });
    return this.#isList !== false;
  }

  end(): Listing | undefined {
    this.#endLine();
    return this.#isList ? this.#list.as('text') : undefined;
  }

  #endLine(): void {
    const fits = this.#line.length <= MAX_VALUE_LENGTH;
    const line = this.#line.trim();
    this.#line = '';
    if (fits && (line === '' || line.startsWith('#'))) return;
    const isUrl = fits && URL_LINE.test(line);
    this.#isList ??= isUrl;
    if (isUrl) this.#list.add(line);
  }
}
