// The index on a thread of its own, so that parsing and SQLite never hold up the fetch loop.
import { Worker } from 'node:worker_threads';
import { messageOf, ShoalError } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';
import type { CallName, Index } from './index-file.js';

export type Order = Readonly<{ id: number; name: CallName; request: object }>;
export type Reply = Readonly<{
  id: number;
  result?: unknown;
  failure?: Pick<ShoalError, 'code' | 'blame' | 'message'>;
}>;

// Calls that wait for the thread. Past this one is refused, since it would not be answered within its deadline.
const MAX_WAITING = 1000;
// Room for most pages' trees to die young.
const YOUNG_GENERATION_MB = 96;

export function indexInWorker(shardFolder: string): Index {
  const waiting = new Map<number, (reply: Reply) => void>();
  let worker: Worker | undefined;
  let lastId = 0;

  function start(): Worker {
    let why = 'the shard is stopping';
    return new Worker(packageFile('dist/shards/search/worker-main.js'), {
      workerData: shardFolder,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    })
      .on('message', (reply: Reply) => waiting.get(reply.id)?.(reply))
      .on('error', (error) => {
        why = messageOf(error);
      })
      .on('exit', () => {
        worker = undefined;
        const message = `The search index stopped (${why}). Search again.`;
        for (const [id, settle] of waiting) settle({ id, failure: { code: 'INDEX_FAILED', blame: 'halted', message } });
      });
  }

  return {
    async call(name, request) {
      if (waiting.size >= MAX_WAITING)
        throw new ShoalError('INDEX_BUSY', 'halted', 'Too many searches wait. Ask later.');
      const id = ++lastId;
      worker ??= start();
      worker.postMessage({ id, name, request } satisfies Order);
      const { result, failure } = await new Promise<Reply>((settle) => waiting.set(id, settle));
      waiting.delete(id);
      if (failure) throw new ShoalError(failure.code, failure.blame, failure.message);
      return result;
    },
    async close() {
      await worker?.terminate();
    },
  };
}
