import type { Files } from '../../src/ports/files.js';

type File = { bytes: Buffer; size: number };

/** `Files` in memory. It outlives a shard, as a disk outlives a process, so a restarted shard can be given it again. */
export class MemoryFiles implements Files {
  /** Lower it to fill the disk: an append writes what fits and then fails with ENOSPC. */
  freeBytes = Number.POSITIVE_INFINITY;
  readonly #files = new Map<string, File>();

  async list(): Promise<string[]> {
    return [...this.#files.keys()].sort();
  }

  async size(name: string): Promise<number | undefined> {
    return this.#files.get(name)?.size;
  }

  async append(name: string, chunks: readonly Buffer[]): Promise<void> {
    const file = this.#files.get(name) ?? { bytes: Buffer.alloc(0), size: 0 };
    this.#files.set(name, file);
    const offered = Buffer.concat(chunks);
    const taken = offered.subarray(0, this.freeBytes);
    const size = file.size + taken.length;
    if (size > file.bytes.length) file.bytes = Buffer.concat([file.bytes], size * 2);
    file.size += taken.copy(file.bytes, file.size);
    this.freeBytes -= taken.length;
    if (taken.length < offered.length) throw systemError('ENOSPC', 'no space left on device');
  }

  async truncate(name: string, length: number): Promise<void> {
    const file = this.#existing(name);
    file.bytes = Buffer.concat([file.bytes.subarray(0, file.size)], length);
    file.size = length;
  }

  async read(name: string, offset: number, length: number): Promise<Buffer> {
    const { bytes, size } = this.#existing(name);
    return Buffer.from(bytes.subarray(offset, Math.min(offset + length, size)));
  }

  async remove(name: string): Promise<void> {
    this.#files.delete(name);
  }

  /** Another disk with what this one holds now. */
  clone(): MemoryFiles {
    const copy = new MemoryFiles();
    copy.freeBytes = this.freeBytes;
    for (const [name, { bytes, size }] of this.#files) {
      copy.#files.set(name, { bytes: Buffer.from(bytes.subarray(0, size)), size });
    }
    return copy;
  }

  #existing(name: string): File {
    const file = this.#files.get(name);
    if (!file) throw systemError('ENOENT', `no such file, '${name}'`);
    return file;
  }
}

function systemError(code: string, text: string): Error {
  return Object.assign(new Error(`${code}: ${text}`), { code });
}
