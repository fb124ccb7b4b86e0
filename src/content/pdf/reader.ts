// Reads PDFs one at a time, on a thread that can be ended. Invariant: whatever a file holds, it costs only its own text.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf } from '../../base/errors.js';
import { packageFile } from '../../base/package-file.js';
import { serial } from '../../base/serial.js';
import type { Extracted } from './extract.js';

/** A thread that `isSpent` was stopped in the middle of a call, and must read nothing more. */
export type Reply = Extracted & Readonly<{ isSpent: boolean }>;

/** For one file: ample for a manual of thousands of pages. `heapMb` is for its lines, and `pdfiumMb` for the rest. */
export const PDF_LIMITS = { deadlineMs: 60_000, pdfiumMb: 512, heapMb: 256 };

// WebAssembly never gives memory back, so a thread without work is ended.
const IDLE_MS = 5000;
const TOO_COSTLY: Reply = { title: '', blocks: [], fault: 'pdf-costly', isSpent: true };

export function pdfReader({ deadlineMs, pdfiumMb, heapMb } = PDF_LIMITS): (body: Uint8Array) => Promise<Extracted> {
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  const inTurn = serial();

  function stop(): void {
    void worker?.terminate();
    worker = undefined;
  }

  async function read(body: Uint8Array): Promise<Extracted> {
    clearTimeout(idle);
    worker ??= new Worker(packageFile('dist/src/content/pdf/worker-main.js'), {
      workerData: pdfiumMb * 1024 * 1024,
      resourceLimits: { maxOldGenerationSizeMb: heapMb },
      // A program's own flags, such as --input-type, can keep a thread from starting.
      execArgv: [],
    }).on('error', () => {}); // It may still fail after its deadline, when nobody waits for it.
    worker.ref();
    worker.postMessage(body);
    const { isSpent, ...extracted } = await once(worker, 'message', { signal: AbortSignal.timeout(deadlineMs) }).then(
      ([reply]) => reply as Reply,
      (error) => {
        stop();
        if (codeOf(error) === 'ABORT_ERR' || codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') return TOO_COSTLY;
        throw error;
      },
    );
    if (isSpent) stop();
    worker?.unref();
    idle = setTimeout(stop, IDLE_MS).unref();
    return extracted;
  }

  return (body) => inTurn(() => read(body));
}
