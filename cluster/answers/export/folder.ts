// The files of a Markdown export. Invariant: a page's file is whole at every moment, and is removed only if it is
// just as an export wrote it.
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { orUndefined } from '../../../src/base/errors.js';
import { explained } from './destination.js';
import { draftIn, openFolder } from './draft.js';
import { markdownPath } from './file-name.js';
import { type PageFile, readPageFile, withChecksum } from './page-file.js';

/** What became of a file that the user would not expect from the counts alone. */
export type Remark = 'edit-kept' | 'edit-replaced' | 'gone-but-edited' | 'gone-but-unsigned' | 'gone-but-linked';

export class Folder {
  constructor(
    private readonly root: string,
    private readonly onRemark: (remark: Remark, file: string) => void,
  ) {
    this.#guarded(() => openFolder(root));
  }

  has(url: string): boolean {
    return orUndefined(() => statSync(this.#fileOf(url), { throwIfNoEntry: false })?.isFile()) === true;
  }

  /** False where the page is as it was when its file was written. That file is not touched. */
  write(url: string, document: string): boolean {
    const file = this.#fileOf(url);
    const { text, checksum } = withChecksum(document);
    const old = this.#read(url);
    const isSame = old?.checksum === checksum;
    if (!isSame) this.#guarded(() => this.#replace(file, text));
    if (old?.checksum !== undefined && !old.isIntact) this.onRemark(isSame ? 'edit-kept' : 'edit-replaced', file);
    return !isSame;
  }

  /** `goneAtMs` is when the URL was found gone. A later copy, which another crawl exported, knows better. */
  remove(url: string, goneAtMs: number): boolean {
    const old = this.#read(url);
    if (old?.url !== url || old.fetchedAtMs > goneAtMs) return false;
    const path = markdownPath(url);
    const file = this.#fileOf(url);
    return this.#guarded(() => {
      const isInside = realpathSync(file) === join(realpathSync(this.root), path);
      if (!isInside || !old.isIntact) {
        this.onRemark(isInside ? (old.checksum ? 'gone-but-edited' : 'gone-but-unsigned') : 'gone-but-linked', file);
        return false;
      }
      rmSync(file, { force: true });
      // A folder that holds anything refuses, and so do those above it.
      orUndefined(() => {
        for (let above = dirname(path); above !== '.'; above = dirname(above)) rmdirSync(join(this.root, above));
      });
      return true;
    });
  }

  /** In one turn of the event loop, so only a kill leaves the draft, and the next export removes it. */
  #replace(file: string, text: string): void {
    const draft = draftIn(this.root);
    mkdirSync(dirname(file), { recursive: true });
    const old = lstatSync(file, { throwIfNoEntry: false });
    try {
      writeFileSync(draft, text, { mode: old?.isFile() ? old.mode : undefined });
      renameSync(draft, file);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  }

  #read(url: string): PageFile | undefined {
    return this.has(url) ? this.#guarded(() => readPageFile(readFileSync(this.#fileOf(url), 'utf8'))) : undefined;
  }

  #fileOf(url: string): string {
    return join(this.root, markdownPath(url));
  }

  #guarded<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw explained(error, this.root);
    }
  }
}
