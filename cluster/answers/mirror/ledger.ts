// The digests of the files that exports have written in a folder, by which they are told from the user's.
// Invariant: a digest is noted before its file appears, so a killed export leaves no file that seems edited.
import { appendFileSync, createReadStream, lstatSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ShoalError } from '../../../src/base/errors.js';
import { draftIn } from '../export/draft.js';
import { Scratch } from '../export/scratch-db.js';
import { folded } from './file-name.js';

const LINE = /^([\da-f]{64}) {2}(.+)$/;

export class Ledger {
  readonly #db = new Scratch('CREATE TABLE written (name TEXT, digest TEXT, path TEXT, PRIMARY KEY (name, digest))', 8);
  readonly #file: string;

  constructor(private readonly root: string) {
    this.#file = join(root, '.shoal-mirror');
  }

  async load(): Promise<void> {
    const found = lstatSync(this.#file, { throwIfNoEntry: false });
    if (found === undefined) return;
    if (!found.isFile())
      throw new ShoalError('BAD_OUTPUT', 'input', `--out: ${this.#file} is not a plain file. Move it away.`);
    for await (const line of createInterface({ input: createReadStream(this.#file) })) {
      const [, digest, path] = LINE.exec(line) ?? [];
      if (path) this.#db.add('written', folded(path), digest, path);
    }
    // A new file, in case this one ends in half a line, or is a hard link into a backup.
    await this.save();
  }

  has(path: string, digest: string): boolean {
    return this.#db.one('SELECT 1 FROM written WHERE name = ? AND digest = ?', folded(path), digest) !== undefined;
  }

  /** The file's earlier digests stay on disk until `save`. */
  note(path: string, digest: string): void {
    appendFileSync(this.#file, `${digest}  ${path}\n`);
    this.#db.run('DELETE FROM written WHERE name = ?', folded(path));
    this.#db.add('written', folded(path), digest, path);
  }

  async save(): Promise<void> {
    await writeFile(draftIn(this.root), this.#lines(), { flag: 'wx' });
    renameSync(draftIn(this.root), this.#file);
  }

  close(): void {
    this.#db.close();
  }

  async *#lines(): AsyncIterable<string> {
    const rows = this.#db.each<{ digest: string; path: string }>('SELECT digest, path FROM written ORDER BY name');
    for await (const { digest, path } of rows) yield `${digest}  ${path}\n`;
  }
}
