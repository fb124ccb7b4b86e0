import type { OpenLink } from '../css/link-list.js';
import { altOf, MAX_TEXT_LENGTH } from './element-links.js';
import { Label } from './label.js';
import type { StartTag, Tag } from './tags.js';

/** The text of an open `a`: what follows in the source, up to `</a>`, the next `a`, or the end of its table cell. */
export class AnchorText {
  readonly words = new Label(MAX_TEXT_LENGTH);
  #firstAlt = '';
  #innerTables = 0;

  constructor(private readonly link: OpenLink) {}

  /** Whether the anchor is still open after this tag. */
  startTag(element: StartTag): boolean {
    const { tag } = element;
    if (tag.name === 'img') this.#firstAlt ||= altOf(element);
    if (tag.name === 'table') this.#innerTables++;
    return this.#outlasts(tag);
  }

  /** Whether the anchor is still open after this tag. */
  endTag(tag: Tag): boolean {
    const isOpen = this.#outlasts(tag);
    if (tag.name === 'table') this.#innerTables--;
    return isOpen;
  }

  close(): void {
    this.link.text = this.words.toString() || this.#firstAlt;
  }

  #outlasts(tag: Tag): boolean {
    if (tag.separatesWords) this.words.add(' ');
    return tag.isTablePart ? this.#innerTables > 0 : tag.name !== 'a';
  }
}
