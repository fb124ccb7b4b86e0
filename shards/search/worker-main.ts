import { parentPort, workerData } from 'node:worker_threads';
import type { ShoalError } from '../../src/base/errors.js';
import { indexIn } from './index-file.js';
import type { Order, Reply } from './worker.js';

const index = indexIn(workerData);

parentPort?.on('message', async ({ id, name, request }: Order) => {
  const reply: Reply = await index.call(name, request).then(
    (result) => ({ id, result }),
    ({ code, blame, message }: ShoalError) => ({ id, failure: { code, blame, message } }),
  );
  parentPort?.postMessage(reply);
});
