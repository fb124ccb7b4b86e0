// Settings that are too large to write with every change of the catalog's state, such as a block list. Each is a file
// that is named by its digest, and catalog.json has the digest in its place.
//
// Invariant: a file is whole before catalog.json names it. None is removed, since a reader may hold an older name.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Given } from '../../src/settings/settings.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { lostForGood } from '../catalog/state.js';
import { LARGE_SETTINGS } from './layout.js';
import { OWNER_ONLY, readText, replaceFile } from './safe-files.js';

const MAX_INLINE_CHARS = 64 * 1024;

type Stored = Readonly<{ text: string; sha256: string }>;

export class LargeSettings {
  /** By setting, the last value that was read or written. */
  readonly #known = new Map<string, Stored>();

  constructor(private readonly folder: string) {}

  async putAside(given: Given): Promise<Given> {
    const small = { ...given };
    for (const [name, text] of Object.entries(given)) {
      if (typeof text !== 'string' || text.length <= MAX_INLINE_CHARS) continue;
      const known = this.#known.get(name);
      const sha256 = known?.text === text ? known.sha256 : await this.#write(text);
      this.#known.set(name, { text, sha256 });
      small[name] = { sha256 };
    }
    return small;
  }

  bringBack(small: Given): Given {
    const given = { ...small };
    for (const [name, value] of Object.entries(small)) {
      const sha256 = (value as Partial<Stored> | null)?.sha256;
      if (typeof sha256 !== 'string') continue;
      const known = this.#known.get(name);
      const text = known?.sha256 === sha256 ? known.text : this.#read(name, sha256);
      this.#known.set(name, { text, sha256 });
      given[name] = text;
    }
    return given;
  }

  async #write(text: string): Promise<string> {
    const sha256 = hash('sha256', text);
    if (await mkdir(join(this.folder, LARGE_SETTINGS), { recursive: true })) await syncFolder(this.folder);
    const path = join(this.folder, LARGE_SETTINGS, sha256);
    if (!existsSync(path)) await replaceFile(path, text, OWNER_ONLY);
    return sha256;
  }

  #read(name: string, sha256: string): string {
    const path = join(this.folder, LARGE_SETTINGS, sha256);
    const text = readText(path);
    if (text !== undefined && hash('sha256', text) === sha256) return text;
    throw lostForGood(`${path}, which holds --${name},`, 'is missing or damaged');
  }
}
