// The reader's threads: they run jobs on stored bodies, for the tables and for whatever else must parse pages.
// A process has one pool for all its shards. A thread starts when there is work for it, and ends when it has had none.
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { messageOf, ShoalError } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';
import { serial } from '../../src/base/serial.js';
import type { Files } from '../../src/ports/files.js';

/**
 * A module that exports `run(input, files)`. A thread loads it from `path`, as in `dist/shards/tables/read-job.js`,
 * and this thread with `load`. Input and output are copied between threads, so a Buffer arrives as a Uint8Array.
 */
export type Job<Input, Output> = Readonly<{
  path: string;
  load(): Promise<{ run(input: Input, files: Files): Promise<Output> }>;
}>;

/** A shard's folder and its WARC files. `isRunning` says that this process is crawling. */
export type Shelf = Readonly<{ folder: string; files: Files; isRunning: boolean }>;

export type Failure = Readonly<{ code?: string; blame?: ShoalError['blame']; message: string }>;
export type Settled = Readonly<{ value?: unknown; failure?: Failure }>;
export type Order = Readonly<{ path: string; folder: string; input: unknown }>;
/** A thread asks for what is not on its disk. */
export type FileAsk = Readonly<{ ask: number; name: string; span?: readonly [offset: number, length: number] }>;

// Each thread takes about 150 MB.
const MAX_THREADS = 4;
// About what threads cost to start and warm up. A stopped crawl's first work is done without them, as it may be all.
const OWN_THREAD_MS = 600;
const IDLE_MS = 5000;
// Room for most pages' trees to die young.
const YOUNG_GENERATION_MB = 64;

/** Gives the outputs in the order of the inputs, and works a few inputs ahead. An input should be some ms of work. */
export async function* runJobs<Input, Output>(
  shelf: Shelf,
  job: Job<Input, Output>,
  inputs: AsyncIterable<Input> | Iterable<Input>,
): AsyncGenerator<Output> {
  const pool = shelf.isRunning ? besideCrawl : alone;
  const ahead: Promise<Output>[] = [];
  try {
    for await (const input of inputs) {
      const output = pool.run(shelf, job, input);
      output.catch(() => {});
      if (ahead.push(output) > 3 * pool.size) yield await (ahead.shift() as Promise<Output>);
    }
    while (ahead.length > 0) yield await (ahead.shift() as Promise<Output>);
  } finally {
    await Promise.allSettled(ahead);
  }
}

export const settle = (work: Promise<unknown>): Promise<Settled> =>
  work.then(
    (value) => ({ value }),
    (error) => ({ failure: { code: error?.code, blame: error?.blame, message: messageOf(error) } }),
  );

export function unsettle({ value, failure }: Settled): unknown {
  if (!failure) return value;
  const { code, blame, message } = failure;
  throw code && blame ? new ShoalError(code, blame, message) : Object.assign(new Error(message), { code });
}

class Pool {
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  readonly #inTurn = serial();
  #busy = 0;
  #ownMs: number;

  constructor(
    readonly size: number,
    private readonly isBesideCrawl: boolean,
  ) {
    this.#ownMs = isBesideCrawl ? 0 : OWN_THREAD_MS;
  }

  async run<Input, Output>(shelf: Shelf, job: Job<Input, Output>, input: Input): Promise<Output> {
    const here = await this.#inTurn(async () => {
      if (this.#ownMs <= 0) return undefined;
      const { run } = await job.load();
      const startMs = performance.now();
      const output = await run(input, shelf.files);
      this.#ownMs -= performance.now() - startMs;
      return { output };
    });
    if (here) return here.output;
    if (this.#busy < this.size) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return unsettle(await this.#onThread({ path: job.path, folder: shelf.folder, input }, shelf.files)) as Output;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  #onThread(order: Order, files: Files): Promise<Settled> {
    const [worker = this.#start()] = this.#idle.keys();
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    worker.ref();
    return new Promise((resolve, reject) => {
      const onError = (cause: unknown): void => {
        const message = `A thread that reads pages stopped (${messageOf(cause)}). Free some memory, and ask again.`;
        reject(new ShoalError('READER_FAILED', 'halted', message, { cause }));
      };
      const onMessage = async (message: Settled | FileAsk): Promise<void> => {
        if ('ask' in message) {
          const { ask, name, span } = message;
          return worker.postMessage({ ask, ...(await settle(span ? files.read(name, ...span) : files.size(name))) });
        }
        worker.off('message', onMessage).off('error', onError).unref();
        this.#idle.set(worker, setTimeout(() => this.#end(worker), IDLE_MS).unref());
        resolve(message);
      };
      worker.on('message', onMessage).once('error', onError).postMessage(order);
    });
  }

  #start(): Worker {
    const worker: Worker = new Worker(packageFile('dist/shards/tables/pool-main.js'), {
      workerData: this.isBesideCrawl,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
      // A program's own flags, such as --input-type, can keep a thread from starting.
      execArgv: [],
    }).on('error', () => this.#end(worker));
    return worker;
  }

  #end(worker: Worker): void {
    this.#idle.delete(worker);
    void worker.terminate();
  }
}

const alone = new Pool(Math.min(MAX_THREADS, availableParallelism()), false);
// One core is left to the fetching thread.
const besideCrawl = new Pool(Math.min(MAX_THREADS, availableParallelism() - 1) || 1, true);
