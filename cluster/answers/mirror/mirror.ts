// A copy of a crawl that a browser opens from disk. Every file is named first, so that a page can link to one that is
// written after it. Invariant: once an export ends, each relative link in the files that it wrote leads to a file.
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../src/base/errors.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { type Narrowing, withChosenPages } from '../export/chosen-pages.js';
import type { ZipFile } from '../export/zip.js';
import { contentsOf } from './contents.js';
import { type WriteFile, withFolder } from './folder.js';
import { Linker } from './linker.js';
import { type MirrorFile, Places } from './places.js';

/** What became of a file that the user would not expect from the counts alone. */
export type Remark = 'kept' | 'blocked' | 'unreadable' | 'too-large';
type OnRemark = (remark: Remark, file: string, cause?: string) => void;

/** `open` is the file to start from, and is absent where the mirror has no page. */
export type Mirrored = Readonly<{
  written: number;
  kept: number;
  leftOut: number;
  absentPictures: number;
  open?: string;
}>;

const UNREADABLE = new Set(['WARC_DAMAGED', 'WARC_LOST', 'UNDECODABLE_BODY']);

export async function writeMirror(
  client: Client,
  narrowing: Narrowing,
  root: string,
  onRemark: OnRemark,
): Promise<Mirrored> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const places = new Places(urls);

  async function writeAll(write: WriteFile, remark: OnRemark): Promise<Mirrored> {
    const linker = new Linker(urls, places);
    const counts = { written: 0, kept: 0, leftOut: 0 };
    for await (const file of places.files()) {
      const shown = join(root, file.path);
      const contents = contentsOf(client, linker, file, () => remark('too-large', shown));
      const result = await write(file.path, contents).catch((error: unknown) => {
        if (!UNREADABLE.has(codeOf(error) ?? '')) throw error;
        remark('unreadable', shown, messageOf(error));
      });
      if (result === 'kept' || result === 'blocked') remark(result, shown);
      if (result === 'written' || result === 'kept') counts[result]++;
      else {
        counts.leftOut++;
        places.lose(file.path);
      }
    }
    const first = places.firstPage();
    return { ...counts, absentPictures: linker.absentPictures, open: first && join(root, first) };
  }

  try {
    return await withFolder(root, async (write) => {
      await nameFiles(client, narrowing, places);
      const mirrored = await writeAll(write, onRemark);
      if (mirrored.leftOut === 0) return mirrored;
      // Earlier files may link to those that were left out.
      const again = await writeAll(write, () => {});
      return { ...again, leftOut: mirrored.leftOut + again.leftOut };
    });
  } finally {
    places.close();
  }
}

/**
 * The same files, for a reader that takes each once and in turn. Earlier files may link to one that cannot be read, so
 * that one stays, and ends with a note. The client's `onDamage` hears of it.
 */
export async function withMirrorFiles(
  client: Client,
  narrowing: Narrowing,
  use: (files: AsyncIterable<ZipFile>) => Promise<void>,
): Promise<void> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const places = new Places(urls);
  const linker = new Linker(urls, places);
  async function* readable(file: MirrorFile): AsyncIterable<Buffer> {
    try {
      yield* contentsOf(client, linker, file, () => {});
    } catch (error) {
      if (!UNREADABLE.has(codeOf(error) ?? '')) throw error;
      client.onDamage(`${file.path}: ${messageOf(error)}`);
      yield Buffer.from('\nThe stored copy of this file could not be read.\n');
    }
  }
  async function* files(): AsyncIterable<ZipFile> {
    for await (const file of places.files()) yield { path: file.path, contents: readable(file) };
  }
  try {
    await nameFiles(client, narrowing, places);
    await use(files());
  } finally {
    places.close();
  }
}

async function nameFiles(client: Client, narrowing: Narrowing, places: Places): Promise<void> {
  await withChosenPages(client, narrowing, async (pages) => {
    for await (const page of pages) places.addCopy(page);
  });
  // Whatever the filters: a redirect has no file, but may lead to one.
  for await (const page of client.pages({ ...EVERY_PAGE, outcomes: ['REDIRECTED'] })) places.addRedirect(page);
  await places.settle(narrowing.signal);
}
