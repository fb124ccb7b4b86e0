// A shard's ShardTables service. Nothing is loaded, read or written until the first call.
import { createReadStream } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reading, ShardTables, TablesOrder, TablesProgress } from '../../proto/generated/shoal/v1/tables.js';
import { codeOf, diskFull, isDiskFull, messageOf, ShoalError } from '../../src/base/errors.js';
import { serial } from '../../src/base/serial.js';
import { type TemporaryFolder, temporaryFolder } from '../../src/base/temporary.js';
import type { Files } from '../../src/ports/files.js';
import type { Store } from '../../src/ports/store.js';
import { isFileName, tablesFolderIn } from './manifest.js';
import { MarkingStore } from './marks.js';

// Often enough for a progress line. It also shows the asker that a long call is alive.
const REPORT_MS = 250;
const FILE_PART_BYTES = 1024 * 1024;
const COPIES_A_JOB = 16;
const REREADS_A_JOB = 8;
const REREAD_JOB = { path: 'dist/shards/tables/reread-job.js', load: () => import('./reread-job.js') };
// A message must fit gRPC's limit, and a page's row can be large.
const READING_BYTES_A_MESSAGE = 4 * 1024 * 1024;

export type OpenTables = Readonly<{ service: ShardTables; close(): Promise<void> }>;

/** The store of a running shard is a `MarkingStore`. */
export function shardTables(shardFolder: string, store: Store, files: Files): OpenTables {
  const marking = store instanceof MarkingStore ? store : undefined;
  const shelf = { folder: shardFolder, files, isRunning: marking !== undefined };
  const own = resolve(tablesFolderIn(shardFolder));
  const closing = new AbortController();
  const inTurn = serial();
  let spare: TemporaryFolder | undefined;

  async function update(order: TablesOrder, progress: TablesProgress, signal: AbortSignal): Promise<TablesProgress> {
    const { currentIn, prepare, updateIn } = await import('./update.js');
    signal.throwIfAborted();
    await marking?.startMarking();
    let manifest = await currentIn(spare?.path ?? own, store, order);
    if (!manifest) {
      if (!spare && !(await prepare(own))) spare = temporaryFolder('shoal-tables-');
      if (spare) await prepare(spare.path);
      manifest = await updateIn(spare?.path ?? own, order, { store, shelf, progress, signal });
    }
    if (marking) marking.usedUpTo = manifest.commit;
    return { ...progress, manifest, folder: spare?.path ?? own };
  }

  const service: ShardTables = {
    async *updateTables(order) {
      const progress = { urls: 0, total: 0, parsed: 0 };
      const left = new AbortController();
      const signal = AbortSignal.any([left.signal, closing.signal]);
      const result = inTurn(() => update(order, progress, signal));
      try {
        while (await isPending(result)) yield { ...progress };
        yield await result;
      } catch (error) {
        throw closing.signal.aborted ? closing.signal.reason : explained(error, spare?.path ?? own);
      } finally {
        left.abort();
      }
    },

    async *readTableFile({ name }) {
      if (!isFileName(name)) throw new ShoalError('BAD_FILE_NAME', 'input', 'Name a file that the manifest lists.');
      try {
        const stream = createReadStream(join(spare?.path ?? own, name), { highWaterMark: FILE_PART_BYTES });
        for await (const bytes of stream) yield { bytes };
      } catch (error) {
        throw explained(error, spare?.path ?? own);
      }
    },

    async *reread({ job, pages }) {
      const { runJobs } = await import('./pool.js');
      const orders = slicesOf(pages, REREADS_A_JOB).map((slice) => ({ job, pages: slice }));
      for await (const readings of runJobs(shelf, REREAD_JOB, orders)) yield* readings;
    },

    async *readCopies({ rules, copies }) {
      const [{ keyRulesOf, READ_JOB }, { runJobs }] = [await import('./update.js'), await import('./pool.js')];
      const orders = slicesOf(copies, COPIES_A_JOB).map((slice) => ({
        rules: keyRulesOf(rules),
        tasks: [],
        copies: slice,
      }));
      const jobs = runJobs(shelf, READ_JOB, orders);
      try {
        for (;;) {
          const next = jobs.next();
          while (await isPending(next)) yield { readings: [] };
          const { done, value } = await next;
          if (done) return;
          for (const readings of inMessages(value.readings, READING_BYTES_A_MESSAGE)) yield { readings };
        }
      } finally {
        await jobs.return(undefined);
      }
    },
  };

  return {
    service,
    async close() {
      closing.abort(new ShoalError('STORE_CLOSED', 'halted', 'The shard is stopping. Ask again.'));
      await inTurn(() => spare?.remove());
    },
  };
}

function slicesOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function* inMessages(readings: readonly Reading[], maxBytes: number): Iterable<Reading[]> {
  let [message, bytes]: [Reading[], number] = [[], 0];
  for (const reading of readings) {
    const size = ((reading.content ?? reading.declared)?.length ?? 0) + reading.headers.join().length;
    if (message.length > 0 && bytes + size > maxBytes) {
      yield message;
      [message, bytes] = [[], 0];
    }
    message.push(reading);
    bytes += size;
  }
  if (message.length > 0) yield message;
}

/** Waits for `work`, but for no longer than REPORT_MS. */
async function isPending(work: Promise<unknown>): Promise<boolean> {
  const settled = new AbortController();
  const stop = (): void => settled.abort();
  work.then(stop, stop);
  return sleep(REPORT_MS, true, { signal: settled.signal }).catch(() => false);
}

function explained(cause: unknown, folder: string): unknown {
  if (cause instanceof ShoalError) return cause;
  if (isDiskFull(cause) || /No space left on device/.test(messageOf(cause))) return diskFull(folder, cause);
  const remedy =
    codeOf(cause) === 'ENOENT' ? 'Ask again.' : 'Delete that folder, and the next question builds them again.';
  const message = `The tables in ${folder} cannot be used (${messageOf(cause)}). ${remedy}`;
  return new ShoalError('TABLES_FAILED', 'halted', message, { cause });
}
