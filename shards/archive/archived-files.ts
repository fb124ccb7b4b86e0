// A shard's WARC files, wherever they are: one that has been dropped is listed as before, and read from its bucket.
//
// Invariant: a file on disk outranks its note, and one of the two is always there. So a crash between any two steps
// loses nothing, and other processes can read meanwhile. No fault of the bucket is ever reported as a missing or
// damaged file, which a repair would give up.
import { readFile, rename, writeFile } from 'node:fs/promises';
import { codeOf, ignoring, messageOf, ShoalError } from '../../src/base/errors.js';
import { serial } from '../../src/base/serial.js';
import type { Bucket } from '../../src/ports/bucket.js';
import { DiskFiles, syncFolder } from '../../src/warc/disk-files.js';
import { FileWindow } from '../../src/warc/file-window.js';
import { type DropNote, notedFile, noteName, noteText, parseNote } from './drop-note.js';

export async function openBucket(archive: string): Promise<Bucket> {
  return new (await import('../../src/net/s3/bucket.js')).S3Bucket(archive, process.env);
}

export class ArchivedFiles extends DiskFiles {
  readonly #buckets = new Map<string, Bucket>();
  /** By file, so that the open one never waits for another's download. */
  readonly #turns = new Map<string, ReturnType<typeof serial>>();

  constructor(
    private readonly folder: string,
    private readonly open = openBucket,
  ) {
    super(folder);
  }

  override async list(): Promise<string[]> {
    return [...new Set((await super.list()).map(notedFile))].sort();
  }

  override async size(name: string): Promise<number | undefined> {
    return (await super.size(name)) ?? (await this.#readNote(name))?.length;
  }

  override async read(name: string, offset: number, length: number): Promise<Buffer> {
    try {
      return await super.read(name, offset, length);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      const note = await this.#readNote(name);
      // Without a note, the file may just have been brought back.
      return note ? this.#fetch(name, note, offset, length) : super.read(name, offset, length);
    }
  }

  override append(name: string, chunks: readonly Buffer[]): Promise<void> {
    return this.#change(name, () => super.append(name, chunks));
  }

  override truncate(name: string, length: number): Promise<void> {
    return this.#change(name, () => super.truncate(name, length));
  }

  override overwrite(name: string, offset: number, chunks: Iterable<Buffer>): Promise<void> {
    return this.#change(name, () => super.overwrite(name, offset, chunks));
  }

  override remove(name: string): Promise<void> {
    return this.#inTurn(name, async () => {
      await super.remove(noteName(name));
      await super.remove(name);
    });
  }

  async hasNotes(): Promise<boolean> {
    return (await super.list()).some((name) => notedFile(name) !== name);
  }

  /** `undefined` unless the file has been dropped. */
  async noteOf(name: string): Promise<DropNote | undefined> {
    return (await super.size(name)) === undefined ? this.#readNote(name) : undefined;
  }

  /** Puts the note in the file's place, unless the file has grown past it. Its bucket must have confirmed it. */
  drop(name: string, note: DropNote): Promise<void> {
    return this.#inTurn(name, async () => {
      if (((await this.size(name)) ?? 0) > note.length) return;
      await this.createFolder();
      await this.#replace(noteName(name), noteText(note));
      await super.remove(name);
    });
  }

  /** Only a file on disk can change, so a dropped one is first brought back. */
  #change(name: string, change: () => Promise<void>): Promise<void> {
    return this.#inTurn(name, async () => {
      const note = await this.noteOf(name);
      if (note) {
        await this.#replace(name, new FileWindow(this, name, note.length).stream(0));
        await super.remove(noteName(name));
      }
      await change();
    });
  }

  async #replace(name: string, content: string | AsyncIterable<Buffer>): Promise<void> {
    const draft = `${name}.new`;
    try {
      await writeFile(this.pathOf(draft), content, { flush: true });
      await rename(this.pathOf(draft), this.pathOf(name));
    } finally {
      await super.remove(draft);
    }
    await syncFolder(this.folder);
  }

  async #readNote(name: string): Promise<DropNote | undefined> {
    const path = this.pathOf(noteName(name));
    const text = await readFile(path, 'utf8').catch(ignoring('ENOENT', 'ENAMETOOLONG'));
    if (text === undefined) return undefined;
    const note = parseNote(text);
    if (note) return note;
    const message = `${path} is damaged, and no longer says where its file is. Copy ${name} from the archive into that folder.`;
    throw new ShoalError('DROP_NOTE_DAMAGED', 'halted', message);
  }

  async #fetch(name: string, { archive, length: size }: DropNote, offset: number, length: number): Promise<Buffer> {
    const wanted = Math.min(length, size - offset);
    if (wanted <= 0) return Buffer.alloc(0);
    let bytes: Buffer | undefined;
    try {
      const bucket = this.#buckets.get(archive) ?? (await this.open(archive));
      this.#buckets.set(archive, bucket);
      bytes = await bucket.read(name, offset, wanted);
    } catch (cause) {
      if (!(cause instanceof ShoalError)) throw cause;
      throw new ShoalError(cause.code, cause.blame, `${name} is only in the archive. ${messageOf(cause)}`, { cause });
    }
    if (bytes?.length === wanted) return bytes;
    const message =
      `${name} was dropped from disk, and ${archive} ${bytes ? 'has only part of it' : 'does not have it'}. ` +
      'Check AWS_ENDPOINT_URL, or put the object back. If it is gone for good, delete ' +
      `${this.pathOf(noteName(name))} and run \`shoal verify --repair\`.`;
    throw new ShoalError('ARCHIVE_LACKS_FILE', 'halted', message);
  }

  #inTurn(name: string, work: () => Promise<void>): Promise<void> {
    const turns = this.#turns.get(name) ?? serial();
    this.#turns.set(name, turns);
    return turns(work);
  }
}
