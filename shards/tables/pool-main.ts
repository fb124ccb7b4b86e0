// One of the reader's threads. It runs one job at a time.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { orUndefined } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';
import type { Files } from '../../src/ports/files.js';
import { type FileAsk, type Order, type Settled, settle, unsettle } from './pool.js';

const port = parentPort as MessagePort;
const asked = new Map<number, (reply: Settled) => void>();
let lastAsk = 0;

// The crawl goes first. Only on Linux has a thread a priority of its own.
if (workerData && process.platform === 'linux')
  orUndefined(() => setPriority(constants.priority.PRIORITY_BELOW_NORMAL));

port.on('message', async (message: Order | (Settled & { ask: number })) => {
  if ('ask' in message) asked.get(message.ask)?.(message);
  else port.postMessage(await settle(run(message)));
});

async function run({ path, folder, input }: Order): Promise<unknown> {
  return (await import(pathToFileURL(packageFile(path)).href)).run(input, filesIn(join(folder, 'warc')));
}

/** Reads the disk itself. What it does not find there, the shard may find elsewhere, or knows what to say of. */
function filesIn(folder: string): Files {
  const sizeOnDisk = (name: string) =>
    basename(name) === name ? statSync(join(folder, name), { throwIfNoEntry: false })?.size : undefined;
  const reading: Pick<Files, 'size' | 'read'> = {
    size: async (name) => sizeOnDisk(name) ?? ((await askShard({ name })) as number | undefined),
    async read(name, offset, length) {
      const size = sizeOnDisk(name);
      const file = size === undefined ? undefined : orUndefined(() => openSync(join(folder, name), 'r'));
      if (size === undefined || file === undefined)
        return Buffer.from((await askShard({ name, span: [offset, length] })) as Uint8Array);
      try {
        const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
        return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset));
      } finally {
        closeSync(file);
      }
    },
  };
  return reading as Files;
}

async function askShard(question: Omit<FileAsk, 'ask'>): Promise<unknown> {
  const ask = ++lastAsk;
  port.postMessage({ ask, ...question } satisfies FileAsk);
  const reply = await new Promise<Settled>((resolve) => asked.set(ask, resolve));
  asked.delete(ask);
  return unsettle(reply);
}
