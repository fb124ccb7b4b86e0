// Writes an answer: JSON, bytes of another type, a file as it is made, or a problem.
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Problem } from './problem.js';

const HEADERS = {
  'content-security-policy':
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** A response's event: its download has begun, or is refused with the problem given. */
export const BEGUN = 'shoal-begun';

export class RawReply {
  constructor(
    readonly type: string,
    readonly body: string | Uint8Array,
  ) {}
}

/**
 * `name` is the server's own word, never a user's. `chunks` is read as fast as the caller takes it.
 * `onClose` is for work that is long before its first chunk: it hears that the caller has gone, or has all.
 */
export class Download {
  constructor(
    readonly name: string,
    readonly type: string,
    readonly chunks: AsyncIterable<string | Uint8Array>,
    readonly onClose: () => void = () => {},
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
  if (response.headersSent) return void response.destroy();
  response.emit(BEGUN, problem);
  if (problem.status === 401) response.setHeader('www-authenticate', 'Bearer');
  sendRaw(response, problem.status, new RawReply('application/problem+json', JSON.stringify(problem)));
}

function sendRaw(response: ServerResponse, status: number, { type, body }: RawReply): void {
  response.writeHead(status, { ...HEADERS, 'content-type': type, 'content-length': Buffer.byteLength(body) });
  response.end(body);
}

/** The head waits for the first chunk, so that an early fault can still be a problem. */
async function sendDownload(response: ServerResponse, { name, type, chunks, onClose }: Download): Promise<void> {
  response.once('close', onClose);
  const rest = chunks[Symbol.asyncIterator]();
  try {
    const first = await rest.next();
    response.writeHead(200, {
      ...HEADERS,
      'content-type': type,
      'content-disposition': `attachment; filename="${name}"`,
    });
    response.emit(BEGUN);
    if (!first.done) response.write(first.value);
    await pipeline({ [Symbol.asyncIterator]: () => rest }, response);
  } catch (error) {
    // A caller who leaves is no fault.
    if (!response.destroyed || response.errored) throw error;
  } finally {
    await rest.return?.();
  }
}
