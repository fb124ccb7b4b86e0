// `Files` on a real folder. No file stays open between calls: appends come in groups, a few times a second.
import { existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ignoring, ShoalError } from '../base/errors.js';
import type { Files } from '../ports/files.js';

export class DiskFiles implements Files {
  readonly #folder: string;
  readonly #hadParent: boolean;

  constructor(folder: string) {
    this.#folder = resolve(folder);
    this.#hadParent = existsSync(dirname(this.#folder));
  }

  async list(): Promise<string[]> {
    const entries = (await readdir(this.#folder, { withFileTypes: true }).catch(ignoring('ENOENT'))) ?? [];
    const names = entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
    return names.sort();
  }

  async size(name: string): Promise<number | undefined> {
    return (await stat(this.pathOf(name)).catch(ignoring('ENOENT')))?.size;
  }

  async append(name: string, chunks: readonly Buffer[]): Promise<void> {
    const isNew = !(await this.size(name));
    if (isNew) await this.createFolder();
    await withFile(this.pathOf(name), 'a', async (file) => {
      await writeFully(file, chunks);
      await file.datasync();
    });
    if (isNew) await syncFolder(this.#folder);
  }

  async truncate(name: string, length: number): Promise<void> {
    await withFile(this.pathOf(name), 'r+', async (file) => {
      await file.truncate(length);
      await file.datasync();
    });
  }

  /** Only a repair changes bytes in place. */
  async overwrite(name: string, offset: number, chunks: Iterable<Buffer>): Promise<void> {
    await withFile(this.pathOf(name), 'r+', async (file) => {
      let at = offset;
      const writev = async (buffers: Buffer[]) => {
        const written = await file.writev(buffers, at);
        at += written.bytesWritten;
        return written;
      };
      for (const chunk of chunks) await writeFully({ writev }, [chunk]);
      await file.datasync();
    });
  }

  async read(name: string, offset: number, length: number): Promise<Buffer> {
    return withFile(this.pathOf(name), 'r', async (file) => {
      const { size } = await file.stat();
      const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
      let filled = 0;
      while (filled < bytes.length) {
        const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, offset + filled);
        if (bytesRead === 0) break;
        filled += bytesRead;
      }
      return bytes.subarray(0, filled);
    });
  }

  async remove(name: string): Promise<void> {
    await rm(this.pathOf(name), { force: true });
  }

  // Names come from stored records and from other shards, and none may lead out of the folder.
  protected pathOf(name: string): string {
    if (/^\.{0,2}$|[/\\\0]/.test(name)) {
      const message = `${JSON.stringify(name)} is not a plain file name. Name a file directly inside ${this.#folder}.`;
      throw new ShoalError('BAD_FILE_NAME', 'input', message);
    }
    return join(this.#folder, name);
  }

  protected async createFolder(): Promise<void> {
    // The store would go on in the folder that was moved, and point to records that are not there.
    if (this.#hadParent && !existsSync(dirname(this.#folder))) {
      const message = `${dirname(this.#folder)} has been moved or deleted. Start again where it is now.`;
      throw new ShoalError('STORE_GONE', 'halted', message);
    }
    const topmostCreated = await mkdir(this.#folder, { recursive: true });
    if (topmostCreated === undefined) return;
    for (let folder = this.#folder; folder.length >= topmostCreated.length; folder = dirname(folder)) {
      await syncFolder(dirname(folder));
    }
  }
}

type VectorWriter = { writev(chunks: Buffer[]): Promise<{ bytesWritten: number }> };

/** A write may take only some of the bytes, as when the disk fills. The error then comes from the next one. */
export async function writeFully(file: VectorWriter, chunks: readonly Buffer[]): Promise<void> {
  let left = chunks.filter((chunk) => chunk.length > 0);
  while (left.length > 0) {
    let { bytesWritten } = await file.writev(left);
    left = left.flatMap((chunk) => {
      const taken = Math.min(bytesWritten, chunk.length);
      bytesWritten -= taken;
      return taken === chunk.length ? [] : [chunk.subarray(taken)];
    });
  }
}

async function withFile<T>(path: string, flags: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Syncing a file saves its bytes; only this saves its name. Windows has no way to do it. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(path, 'r', (folder) => folder.sync());
}
