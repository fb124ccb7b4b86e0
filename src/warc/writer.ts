// Appends exchanges to a numbered series of WARC files.
//
// Invariant: a mark is committed only after the bytes before it are on disk.
import { BoundedCache } from '../base/bounded-cache.js';
import { ByteArena } from '../base/byte-arena.js';
import type { Files } from '../ports/files.js';
import { exchangeMembers, type Original, type Revisit, type WarcEntry, warcinfoMember } from './records.js';
import { DEFAULT_ROLL_BYTES, fileName, type WarcMark } from './series.js';

/** A response record's gzip member, and its payload digest. */
type WarcLocation = Readonly<{ file: string; offset: number; length: number; digest: string }>;

type Appended = Readonly<{ location: WarcLocation; id: string; original?: Original }>;

type WarcOptions = Readonly<{
  prefix: string;
  /** The fields of each file's warcinfo record. */
  info: Readonly<Record<string, string>>;
  newUuid: () => string;
  rollBytes?: number;
}>;

// About 15 MB. A body that has been forgotten is stored again.
const MAX_ORIGINALS = 50_000;

export class WarcWriter {
  rollBytes: number;
  readonly #files: Files;
  readonly #options: WarcOptions;
  #serial: number;
  #file: string;
  /** Of the open file, counting what is still buffered. */
  #length: number;
  #pending = new Map<string, Buffer[]>();
  #pendingBytes = 0;
  #arena = new ByteArena();
  /** By digest. All lie in the open file, so only a recrawl's revisits need another file. */
  readonly #originals = new BoundedCache<string, Original>(MAX_ORIGINALS);
  #lastWrite: Promise<void> = Promise.resolve();

  /** The files must end at `mark`. */
  constructor(files: Files, options: WarcOptions, mark: WarcMark = { serial: 0, length: 0 }) {
    this.#files = files;
    this.#options = options;
    this.rollBytes = options.rollBytes ?? DEFAULT_ROLL_BYTES;
    this.#serial = mark.serial;
    this.#file = fileName(options.prefix, mark.serial);
    this.#length = mark.length;
  }

  /** What has been appended since the last `seal`. */
  get pendingBytes(): number {
    return this.#pendingBytes;
  }

  /** Only buffers. The location can be read once the next seal is written. */
  append(entry: WarcEntry): WarcLocation {
    return this.#append(entry).location;
  }

  /**
   * The same, but a page's body is left out where the open file has it already, or `previous` does: the page's last
   * copy, which may lie in an earlier file. `original` is the record that has it.
   */
  appendOnce(entry: WarcEntry, previous?: Original): Appended {
    const { head, body, cut } = entry.response;
    if (head.status !== 200 || cut || !body.some((chunk) => chunk.length > 0)) return this.#append(entry);
    const { location, id, original } = this.#append(entry, (digest) => {
      const known = previous?.digest === digest ? previous : this.#originals.get(digest);
      return known && { profile: 'identical-payload-digest', original: known };
    });
    const { digest, file, offset } = location;
    if (!original && file === this.#file) {
      this.#originals.set(digest, { id, url: entry.url, atMs: entry.atMs, digest, file, offset });
    }
    return { location, id, original };
  }

  /** For a 304. The location reads as the original's response, for as long as that file is beside this one. */
  appendNotModified(entry: WarcEntry, original: Original): WarcLocation {
    return this.#append(entry, () => ({ profile: 'server-not-modified', original })).location;
  }

  /** For a record that is no exchange. `member` is given the record's id. */
  appendMember(atMs: number, member: (id: string) => Buffer): Omit<WarcLocation, 'digest'> {
    const { newUuid, info } = this.#options;
    if (this.#length === 0) this.#buffer(warcinfoMember(newUuid(), this.#file, atMs, info));
    const bytes = member(newUuid());
    const location = { file: this.#file, offset: this.#length, length: bytes.length };
    this.#buffer(bytes);
    if (this.#length >= this.rollBytes) this.roll();
    return location;
  }

  #append(entry: WarcEntry, revisitFor?: (digest: string) => Revisit | undefined): Appended {
    const { newUuid, info } = this.#options;
    if (this.#length === 0) this.#buffer(warcinfoMember(newUuid(), this.#file, entry.atMs, info));
    const id = newUuid();
    const { response, request, digest, revisit } = exchangeMembers(entry, id, newUuid(), this.#arena, revisitFor);
    const location = { file: this.#file, offset: this.#length, length: response.length, digest };
    this.#buffer(response);
    this.#buffer(request);
    if (this.#length >= this.rollBytes) this.roll();
    return { location, id, original: revisit?.original };
  }

  /** Takes all that is buffered. Call `write` once, and commit `mark` when it has resolved. */
  seal(): { mark: WarcMark; write(): Promise<void> } {
    const sealed = this.#pending;
    const arena = this.#arena;
    this.#pending = new Map();
    this.#arena = new ByteArena();
    this.#pendingBytes = 0;
    const write = (): Promise<void> => {
      // A failed write leaves a file of unknown length, where later records would miss their locations.
      // Chaining makes every later write fail with the same error, until the series is opened again.
      this.#lastWrite = this.#lastWrite.then(async () => {
        for (const [file, members] of sealed) await this.#files.append(file, members);
        arena.release();
      });
      return this.#lastWrite;
    };
    return { mark: { serial: this.#serial, length: this.#length }, write };
  }

  /** Ends the open file, if it has anything, so that the next append starts a new one. */
  roll(): void {
    if (this.#length === 0) return;
    this.#originals.clear();
    this.#serial += 1;
    this.#file = fileName(this.#options.prefix, this.#serial);
    this.#length = 0;
  }

  #buffer(member: Buffer): void {
    const members = this.#pending.get(this.#file);
    if (members) members.push(member);
    else this.#pending.set(this.#file, [member]);
    this.#length += member.length;
    this.#pendingBytes += member.length;
  }
}
