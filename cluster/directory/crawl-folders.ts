// The crawls that a server keeps beside the directory's own, each a whole crawl's directory in DIR/crawls/ID.
//
// Invariant: one rename makes a crawl appear, and one makes it go. What a kill leaves has a name that `sweep` removes.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { orUndefined } from '../../src/base/errors.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { Directory } from './directory.js';
import { CRAWLS, isTemporary, LABEL, temporaryName } from './layout.js';
import { explainFileError, parseObject, readText, replaceFile } from './safe-files.js';

export type Label = Readonly<{ name?: string; createdAtMs: number }>;

const ID = /^[\da-f]{12}$/;
const WHOLE = { recursive: true, force: true, maxRetries: 3 };

export class CrawlFolders {
  readonly #parent: string;

  constructor(dir: string) {
    this.#parent = resolve(dir, CRAWLS);
  }

  pathOf(id: string): string {
    return join(this.#parent, id);
  }

  /** A folder without a label is someone else's. */
  has(id: string): boolean {
    return ID.test(id) && existsSync(join(this.pathOf(id), LABEL));
  }

  /** The oldest first. */
  ids(): string[] {
    const ids = this.#names().filter((name) => this.has(name));
    const times = new Map(ids.map((id) => [id, this.labelOf(id).createdAtMs]));
    return ids.sort((a, b) => (times.get(a) ?? 0) - (times.get(b) ?? 0));
  }

  /** A damaged label costs the name, and not the crawl. */
  labelOf(id: string): Label {
    const { name, createdAtMs } = parseObject<Label>(orUndefined(() => readText(this.#labelPath(id))) ?? '') ?? {};
    return {
      name: typeof name === 'string' ? name : undefined,
      createdAtMs: typeof createdAtMs === 'number' ? createdAtMs : 0,
    };
  }

  /** `prepare` is given the new crawl's directory before anyone else can see it. */
  async create(name: string | undefined, prepare: (dir: string) => Promise<void>): Promise<string> {
    const id = randomBytes(6).toString('hex');
    const draft = temporaryName(this.pathOf(id));
    try {
      await (await Directory.lock(draft, { create: true })).release();
      await prepare(draft);
      await replaceFile(join(draft, LABEL), JSON.stringify({ name, createdAtMs: Date.now() }));
      await rename(draft, this.pathOf(id));
      await syncFolder(this.#parent);
      return id;
    } catch (error) {
      await rm(draft, WHOLE).catch(() => {});
      throw explainFileError(error, this.#parent);
    }
  }

  rename(id: string, name: string): Promise<void> {
    return replaceFile(this.#labelPath(id), JSON.stringify({ ...this.labelOf(id), name }));
  }

  async delete(id: string): Promise<void> {
    if (!existsSync(this.pathOf(id))) return;
    const doomed = temporaryName(this.pathOf(id));
    try {
      await rename(this.pathOf(id), doomed);
      await syncFolder(this.#parent);
      await rm(doomed, WHOLE);
    } catch (error) {
      throw explainFileError(error, this.#parent);
    }
  }

  /** Removes the crawls that were half made or half deleted. */
  async sweep(): Promise<void> {
    const left = this.#names().filter((name) => isTemporary(name) && ID.test(name.split('.')[0] ?? ''));
    for (const name of left) await rm(join(this.#parent, name), WHOLE);
  }

  #names(): string[] {
    return orUndefined(() => readdirSync(this.#parent)) ?? [];
  }

  #labelPath(id: string): string {
    return join(this.pathOf(id), LABEL);
  }
}
