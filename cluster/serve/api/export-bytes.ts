// Any export as one stream of bytes. A format that is a folder comes as a zip.
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { temporaryFolder } from '../../../src/base/temporary.js';
import { withChosenPages } from '../../answers/export/chosen-pages.js';
import { publishToFolder } from '../../answers/export/data-set.js';
import { markdownPath } from '../../answers/export/file-name.js';
import { markdownPages } from '../../answers/export/markdown-pages.js';
import { withChecksum } from '../../answers/export/page-file.js';
import type { Plan } from '../../answers/export/plan.js';
import { writeExport } from '../../answers/export/write.js';
import { type ZipFile, zipOf } from '../../answers/export/zip.js';
import { withMirrorFiles } from '../../answers/mirror/mirror.js';
import type { Client } from '../../client/client.js';

// Past this many, a zip's note of its damage only counts.
const MAX_NOTED = 1000;

const unheard = (): void => {};

/** A reader that leaves early ends the export. Before its first byte, the plan's `signal` does. */
export async function* bytesOf(client: Client, plan: Plan): AsyncIterable<Uint8Array> {
  const pipe = new PassThrough();
  const writing = write(client, plan, pipe).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  try {
    yield* pipe;
  } finally {
    await writing;
  }
}

function write(asker: Client, plan: Plan, out: Writable): Promise<void> {
  const damage: string[] = [];
  let damaged = 0;
  const client = asker.withListeners(unheard, (message) => ++damaged <= MAX_NOTED && damage.push(message));
  async function* withNote(files: AsyncIterable<ZipFile>): AsyncIterable<ZipFile> {
    yield* files;
    if (damaged > MAX_NOTED) damage.push(`And ${damaged - MAX_NOTED} more.`);
    if (damaged > 0) yield { path: 'LEFT OUT.txt', contents: [Buffer.from(`${damage.join('\n')}\n`)] };
  }
  const zip = (files: AsyncIterable<ZipFile>): Promise<void> => pipeline(zipOf(withNote(files)), out, { end: false });

  if (plan.format === 'mirror') return withMirrorFiles(client, plan, zip);
  if (plan.format === 'markdown') return withChosenPages(client, plan, (pages) => zip(markdown(client, pages, plan)));
  if (plan.format === 'tables') return zip(dataSet(client, plan));
  return writeExport(client, plan, out, unheard);
}

async function* markdown(client: Client, pages: AsyncIterable<Page>, plan: Plan): AsyncIterable<ZipFile> {
  for await (const { url, markdown } of markdownPages(client, pages, plan, unheard))
    yield { path: markdownPath(url), contents: [Buffer.from(withChecksum(markdown).text)] };
}

/** DuckDB writes only files, so these few pass through a temporary folder. */
async function* dataSet(client: Client, plan: Plan): AsyncIterable<ZipFile> {
  const folder = temporaryFolder('shoal-download-');
  try {
    await publishToFolder(client, folder.path, plan);
    for (const entry of await readdir(folder.path, { recursive: true, withFileTypes: true })) {
      const file = join(entry.parentPath, entry.name);
      if (entry.isFile()) yield { path: relative(folder.path, file).replaceAll(sep, '/'), contents: contentsOf(file) };
    }
  } finally {
    folder.remove();
  }
}

/** The file is opened only once it is read. */
async function* contentsOf(file: string): AsyncIterable<Buffer> {
  yield* createReadStream(file);
}
