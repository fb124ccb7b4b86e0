// Writes an answer: JSON, bytes of another type, a file as it is made, or a problem.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Problem } from './problem.js';

const HEADERS = {
  'content-security-policy':
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

// A download that moves no byte for this long is ended, and frees what it holds.
const STALL_MS = 10 * 60_000;

/** `damaged` counts the stored copies that a download had to go without. */
export type Progress = Readonly<{
  state: 'preparing' | 'sending' | 'done' | 'failed';
  detail?: string;
  damaged?: number;
}>;

/** A response's event, with the `Progress` of its download. */
export const PROGRESS = 'shoal-progress';

export class RawReply {
  constructor(
    readonly type: string,
    readonly body: string | Uint8Array,
  ) {}
}

/** `name` is the server's own word, never a user's. `chunks` is read as fast as the caller takes it. */
export class Download {
  /** For work that is long before its first chunk: it hears that the caller has gone. */
  readonly leaving = new AbortController();
  damaged = 0;

  constructor(
    readonly name: string,
    readonly type: string,
    readonly chunks: AsyncIterable<string | Uint8Array> | readonly string[],
  ) {}
}

export async function send(response: ServerResponse, result: object): Promise<void> {
  if (result instanceof Download) return sendDownload(response, result);
  sendRaw(
    response,
    200,
    result instanceof RawReply ? result : new RawReply('application/json', JSON.stringify(result)),
  );
}

/** A download that has begun is cut off, so that no caller takes a part for the whole. */
export function sendProblem(response: ServerResponse, problem: Problem): void {
  tell(response, { state: 'failed', detail: problem.detail });
  if (response.headersSent) return void response.destroy();
  if (problem.status === 401) response.setHeader('www-authenticate', 'Bearer');
  sendRaw(response, problem.status, new RawReply('application/problem+json', JSON.stringify(problem)));
}

function sendRaw(response: ServerResponse, status: number, { type, body }: RawReply): void {
  response.writeHead(status, { ...HEADERS, 'content-type': type, 'content-length': Buffer.byteLength(body) });
  response.end(body);
}

const tell = (response: ServerResponse, progress: Progress): void => void response.emit(PROGRESS, progress);

/** The head waits for the first chunk, so that an early fault can still be a problem. */
async function sendDownload(response: ServerResponse, download: Download): Promise<void> {
  const { name, type, chunks, leaving } = download;
  if (response.destroyed) return;
  response.once('close', () => leaving.abort());
  const { signal } = leaving;
  function begin(): void {
    if (response.headersSent) return;
    const disposition = `attachment; filename="${name}"`;
    response.writeHead(200, { ...HEADERS, 'content-type': type, 'content-disposition': disposition });
    response.setTimeout(STALL_MS);
    tell(response, { state: 'sending' });
  }
  try {
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      begin();
      if (response.req.method === 'HEAD') break;
      if (chunk.length > 0 && !response.write(chunk)) await once(response, 'drain', { signal });
    }
    begin();
    response.end(() => tell(response, { state: 'done', damaged: download.damaged }));
  } catch (error) {
    // A caller who leaves is no fault.
    if (!signal.aborted) throw error;
  }
}
