// Drops the closed WARC files that one archive has. A receipt is not proof enough for that: the store is asked again.
//
// Invariant: a file goes only when its object can be read, and has its size and its SHA-256.
import { createHash } from 'node:crypto';
import { ignoring } from '../../src/base/errors.js';
import type { Bucket } from '../../src/ports/bucket.js';
import type { Files } from '../../src/ports/files.js';
import { FileWindow } from '../../src/warc/file-window.js';
import { isWarcName } from '../../src/warc/series.js';
import type { ArchivedFiles } from './archived-files.js';
import type { Owed } from './receipts.js';

export class Dropper {
  /** The files that differ from their objects, and their lengths then. They are not read through again and again. */
  readonly #differing = new Map<string, Readonly<{ length: number; fault: string }>>();

  constructor(
    private readonly files: ArchivedFiles,
    private readonly archive: string,
  ) {}

  get fault(): string | undefined {
    const [first] = this.#differing.values();
    return first?.fault;
  }

  /** The files whose notes name an earlier archive and, where `dropsFiles`, those on disk. */
  async candidates(dropsFiles: boolean): Promise<string[]> {
    const names: string[] = [];
    const all = dropsFiles || (await this.files.hasNotes()) ? await this.files.list() : [];
    for (const name of all.filter(isWarcName)) {
      const isDue = await this.files
        .noteOf(name)
        .then((note) => (note ? note.archive !== this.archive : dropsFiles), ignoring('DROP_NOTE_DAMAGED'));
      if (isDue) names.push(name);
    }
    for (const name of this.#differing.keys()) if (!names.includes(name)) this.#differing.delete(name);
    return names;
  }

  /** Gives false where the bucket has no such object. */
  async drop(bucket: Bucket, { name, length }: Owed): Promise<boolean> {
    if (this.#differing.get(name)?.length === length) return true;
    // This throws where the credentials may only write.
    if (!(await bucket.read(name, 0, 1))) return false;
    const size = (await bucket.size(name)) ?? 0;
    const note = await this.files.noteOf(name);
    const sha256 = size === length ? (note?.sha256 ?? (await sha256Of(this.files, name, length))) : undefined;
    if (sha256 && sha256 === ((await bucket.sha256(name)) ?? (await sha256Of(readerOf(bucket), name, length)))) {
      await this.files.drop(name, { archive: this.archive, length, sha256 });
      this.#differing.delete(name);
      return true;
    }
    // Either side may be the damaged one, so both are left as they are.
    const remedy =
      size > length
        ? 'is longer. Unless a drain is still bringing the file, compare the two and keep the sound one.'
        : 'differs. If `shoal verify` finds no fault, delete that copy, and the next start uploads the file again.';
    this.#differing.set(name, {
      length,
      fault: `${name} is not dropped, because its copy in ${this.archive} ${remedy}`,
    });
    return true;
  }
}

const readerOf = (bucket: Bucket): Pick<Files, 'read'> => ({
  read: async (name, offset, length) => (await bucket.read(name, offset, length)) ?? Buffer.alloc(0),
});

async function sha256Of(files: Pick<Files, 'read'>, name: string, length: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const bytes of new FileWindow(files, name, length).stream(0)) hash.update(bytes);
  return hash.digest('hex');
}
