// Reads one tag. It notes where the useful attributes lie, and makes strings only of those asked for.
import type { Decode } from '../../text/charset-guess.js';
import { NameTable } from './name-table.js';
import { readString } from './strings.js';
import {
  ATTRIBUTE_NAMES,
  type AttributeName,
  isLazy,
  type LazyName,
  OTHER_TAG,
  type StartTag,
  TAGS,
  type Tag,
} from './tags.js';

/** In place of a position: the bytes end before the token does. */
export const UNFINISHED = -1;

const [QUOTE, APOSTROPHE, SLASH, EQUALS, GREATER] = [0x22, 0x27, 0x2f, 0x3d, 0x3e] as const;

function byteSet(members: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(members.includes(String.fromCharCode(byte))));
}
const SPACE = byteSet('\t\n\f\r ');
const ENDS_TAG_NAME = byteSet('\t\n\f\r />');
const ENDS_ATTRIBUTE_NAME = byteSet('\t\n\f\r />=');
const ENDS_UNQUOTED_VALUE = byteSet('\t\n\f\r >');

const KNOWN_TAGS = new NameTable(TAGS);
const KNOWN_ATTRIBUTES = new NameTable(ATTRIBUTE_NAMES.map((name) => [name, name] as const));

export const endsTagName = (byte: number | undefined): boolean => byte !== undefined && ENDS_TAG_NAME[byte] === 1;

export class TagReader implements StartTag {
  tag: Tag = OTHER_TAG;
  selfClosing = false;
  lazyNames: readonly LazyName[] = NONE;
  #bytes: Buffer = NO_BYTES;
  #nameStart = 0;
  #nameEnd = 0;
  // One entry for each known attribute, so a tag with a million attributes needs no more room than any other.
  #count = 0;
  readonly #names: AttributeName[] = [];
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];

  constructor(private readonly decode: Decode) {}

  /** Reads from the first letter of a tag's name, and gives the position after its `>`. */
  read(bytes: Buffer, start: number): number {
    const length = bytes.length;
    let at = start + 1;
    while (at < length && ENDS_TAG_NAME[bytes[at] as number] === 0) at++;
    this.tag = KNOWN_TAGS.find(bytes, start, at) ?? OTHER_TAG;
    this.selfClosing = false;
    this.lazyNames = NONE;
    this.#bytes = bytes;
    this.#nameStart = start;
    this.#nameEnd = at;
    this.#count = 0;
    while (at < length) {
      const byte = bytes[at] as number;
      if (byte === GREATER) return at + 1;
      this.selfClosing = byte === SLASH;
      at = byte === SLASH || SPACE[byte] === 1 ? at + 1 : this.#readAttribute(bytes, at);
    }
    return UNFINISHED;
  }

  /** The name as written, a character for each byte, also where `tag` has none. */
  spelling(): string {
    return readString(this.#bytes, this.#nameStart, this.#nameEnd, 'raw-text', decodeLatin1);
  }

  attribute(name: AttributeName): string | undefined {
    const index = this.#indexOf(name);
    if (index < 0) return undefined;
    return readString(
      this.#bytes,
      this.#starts[index] as number,
      this.#ends[index] as number,
      'attribute',
      this.decode,
    );
  }

  #indexOf(name: AttributeName): number {
    for (let index = 0; index < this.#count; index++) if (this.#names[index] === name) return index;
    return -1;
  }

  #readAttribute(bytes: Buffer, nameStart: number): number {
    const length = bytes.length;
    let at = nameStart + 1; // The first byte belongs to the name, even if it is `=`.
    while (at < length && ENDS_ATTRIBUTE_NAME[bytes[at] as number] === 0) at++;
    const nameEnd = at;
    while (at < length && SPACE[bytes[at] as number] === 1) at++;
    let valueStart = at;
    let valueEnd = at;
    if (at < length && bytes[at] === EQUALS) {
      at++;
      while (at < length && SPACE[bytes[at] as number] === 1) at++;
      if (at === length) return at;
      const quote = bytes[at];
      if (quote === QUOTE || quote === APOSTROPHE) {
        valueStart = ++at;
        while (at < length && bytes[at] !== quote) at++;
        valueEnd = at++;
      } else {
        valueStart = at;
        while (at < length && ENDS_UNQUOTED_VALUE[bytes[at] as number] === 0) at++;
        valueEnd = at;
      }
    }
    const initial = (bytes[nameStart] as number) | 0x20;
    const mayBeStyleOrLazy = initial === 0x73 || initial === 0x64;
    if (mayBeStyleOrLazy || this.tag.hasUsefulAttributes) {
      this.#note(KNOWN_ATTRIBUTES.find(bytes, nameStart, nameEnd), valueStart, valueEnd);
    }
    return at;
  }

  #note(name: AttributeName | undefined, start: number, end: number): void {
    if (name === undefined || this.#indexOf(name) >= 0) return;
    if (isLazy(name)) this.lazyNames = [...this.lazyNames, name];
    this.#names[this.#count] = name;
    this.#starts[this.#count] = start;
    this.#ends[this.#count] = end;
    this.#count++;
  }
}

const NONE: readonly LazyName[] = [];
const NO_BYTES = Buffer.alloc(0);
const decodeLatin1: Decode = (bytes, start, end) => bytes.toString('latin1', start, end);
