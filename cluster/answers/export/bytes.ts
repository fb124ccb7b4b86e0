// Any export as one stream of bytes. A format that is a folder is written to a temporary one, and zipped from there.
import { createReadStream } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { makeZip } from 'client-zip';
import { temporaryFolder } from '../../../src/base/temporary.js';
import type { Client } from '../../client/client.js';
import { writeMirror } from '../mirror/mirror.js';
import { withChosenPages } from './chosen-pages.js';
import { publishToFolder } from './data-set.js';
import { Folder } from './folder.js';
import { markdownPages } from './markdown-pages.js';
import type { Plan } from './plan.js';
import { writeExport } from './write.js';

type Fill = (client: Client, plan: Plan, root: string, signal: AbortSignal) => Promise<unknown>;

const unheard = (): void => {};

const FOLDERS: Partial<Record<Plan['format'], Fill>> = {
  mirror: (client, plan, root, signal) => writeMirror(client, plan, root, unheard, signal),
  tables: (client, plan, root) => publishToFolder(client, root, plan),
  markdown: (client, plan, root, signal) =>
    withChosenPages(client, plan, async (pages) => {
      const folder = new Folder(root, unheard);
      for await (const { url, markdown } of markdownPages(client, pages, plan, unheard)) {
        signal.throwIfAborted();
        folder.write(url, markdown);
      }
    }),
};

/** A reader that leaves early ends the export. `signal` ends it before its first byte, between two files of a folder. */
export function bytesOf(client: Client, plan: Plan, signal: AbortSignal): AsyncIterable<Uint8Array> {
  const fill = FOLDERS[plan.format];
  return fill ? zipped((root) => fill(client, plan, root, signal)) : streamed(client, plan);
}

async function* streamed(client: Client, plan: Plan): AsyncIterable<Uint8Array> {
  const pipe = new PassThrough();
  const writing = writeExport(client, plan, pipe, unheard).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  try {
    yield* pipe;
  } finally {
    await writing;
  }
}

async function* zipped(fill: (root: string) => Promise<unknown>): AsyncIterable<Uint8Array> {
  const folder = temporaryFolder('shoal-download-');
  const leaving = new AbortController();
  try {
    await fill(folder.path);
    yield* makeZip(filesIn(folder.path, '', leaving.signal));
  } finally {
    leaving.abort();
    folder.remove();
  }
}

type Entry = { name: string; input: AsyncIterable<Uint8Array> };

async function* filesIn(root: string, under: string, signal: AbortSignal): AsyncIterable<Entry> {
  for await (const entry of await opendir(join(root, under))) {
    const name = under + entry.name;
    if (entry.isDirectory()) yield* filesIn(root, `${name}/`, signal);
    else yield { name, input: createReadStream(join(root, name), { signal }).on('error', unheard) };
  }
}
