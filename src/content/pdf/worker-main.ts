import { parentPort, workerData } from 'node:worker_threads';
import { extract } from './extract.js';
import { loadPdfium, OverLimit } from './pdfium.js';
import type { Reply } from './reader.js';

const pdfium = await loadPdfium(workerData);

function replyTo(body: Uint8Array): Reply {
  try {
    return { ...extract(pdfium, body), isSpent: false };
  } catch (error) {
    return { title: '', blocks: [], fault: error instanceof OverLimit ? 'pdf-costly' : 'pdf-damaged', isSpent: true };
  }
}

parentPort?.on('message', (body: Uint8Array) => parentPort?.postMessage(replyTo(body)));
