// How much of each WARC file is known to be in the archive. What is owed follows from this and the files themselves,
// so there is no queue to lose. Without its receipts a shard only has to ask the bucket again.
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Uploads } from '../../proto/generated/shoal/v1/catalog.js';
import { ignoring } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';

export type Owed = Readonly<{ name: string; length: number }>;

type Saved = { archive: string; lengths: Record<string, number> };

export class Receipts {
  private constructor(
    private readonly path: string,
    private readonly saved: Saved,
  ) {}

  /** Receipts from another archive count for nothing. */
  static async open(folder: string, archive: string): Promise<Receipts> {
    const path = join(folder, 'uploaded.json');
    const saved: Partial<Saved> | undefined = await readFile(path, 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    return new Receipts(path, { archive, lengths: { ...(saved?.archive === archive ? saved.lengths : {}) } });
  }

  async owed(files: Files): Promise<Owed[]> {
    const owed: Owed[] = [];
    for (const name of await files.list()) {
      const length = name.endsWith('.warc.gz')
        ? await files.size(name).catch(ignoring('DROP_NOTE_DAMAGED'))
        : undefined;
      if (length && !this.covers({ name, length })) owed.push({ name, length });
    }
    return owed;
  }

  covers({ name, length }: Owed): boolean {
    return (this.saved.lengths[name] ?? 0) >= length;
  }

  async add({ name, length }: Owed): Promise<void> {
    this.saved.lengths[name] = length;
    await writeFile(`${this.path}.new`, JSON.stringify(this.saved));
    await rename(`${this.path}.new`, this.path);
  }
}

export function uploadsOf(owed: readonly Owed[], fault?: string): Uploads {
  return { files: owed.length, bytes: owed.reduce((sum, { length }) => sum + length, 0), fault };
}

/** What a shard that is not running has yet to upload, if the crawl has an archive. */
export async function uploadsIn(folder: string, files: Files, archive: unknown): Promise<Uploads | undefined> {
  return typeof archive === 'string' ? uploadsOf(await (await Receipts.open(folder, archive)).owed(files)) : undefined;
}
