// Undoes content codings while a body arrives. Nothing is inflated until the consumer pulls, so a consumer that
// waits or stops holds a compression bomb to one buffer of output.
import type { Transform } from 'node:stream';
import { codeOf } from '../../base/errors.js';
import { type Coding, FORMAT_LEAD_BYTES, formatOf, inflateLongestPrefix, isStreamed } from './content-coding.js';

/** Each buffer costs a trip to the thread pool, so they are larger than zlib's 16 KiB. */
const OUTPUT_CHUNK_BYTES = 64 * 1024;

/** A layer gave more than the cap. Inner layers are capped too, since gigabytes of them can decode to nothing. */
export class OverCap extends Error {}

export type InflateOptions = Readonly<{ maxBytes: number; onShortStream(): void }>;

/** Throws `OverCap`, `Undecodable`, or zlib's error for corrupt data. */
export function inflateStream(
  codings: readonly Coding[],
  source: AsyncIterable<Buffer>,
  options: InflateOptions,
): AsyncIterable<Buffer> {
  return codings.reduce(
    (outer, coding) => capped((isStreamed(coding) ? undo : undoAtEnd)(coding, outer, options), options.maxBytes),
    source,
  );
}

async function* capped(source: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of source) {
    yield chunk;
    bytes += chunk.length;
    if (bytes > maxBytes) throw new OverCap();
  }
}

async function* undo(coding: Coding, source: AsyncIterable<Buffer>, options: InflateOptions): AsyncGenerator<Buffer> {
  let inflater: Inflater | undefined;
  let sniffed = false;
  try {
    for await (const chunk of withLead(source)) {
      if (!sniffed) {
        const format = formatOf(coding, chunk);
        inflater = format?.createStream && new Inflater(format.createStream({ chunkSize: OUTPUT_CHUNK_BYTES }));
        sniffed = true;
      }
      if (inflater === undefined) yield chunk;
      else yield* inflater.feed(chunk);
    }
    if (inflater !== undefined) yield* inflater.feed(undefined);
  } catch (error) {
    if (codeOf(error) !== 'Z_BUF_ERROR') throw error;
    options.onShortStream();
  } finally {
    inflater?.close();
  }
}

async function* undoAtEnd(
  coding: Coding,
  source: AsyncIterable<Buffer>,
  options: InflateOptions,
): AsyncGenerator<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source) chunks.push(chunk);
  const body = Buffer.concat(chunks);
  const format = formatOf(coding, body);
  if (format === undefined) return yield body;
  try {
    yield format.inflate(body, { maxOutputLength: Math.min(options.maxBytes, 2 ** 32) });
  } catch (error) {
    // If it was too large, the consumer stops here.
    yield inflateLongestPrefix(format, body, options.maxBytes + 1);
    if (codeOf(error) !== 'Z_BUF_ERROR') throw error;
    options.onShortStream();
  }
}

/** The same bytes, with a first chunk that is long enough to tell the format. */
async function* withLead(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let lead: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of source) {
    const joined: Buffer = lead?.length ? Buffer.concat([lead, chunk]) : chunk;
    lead = lead !== undefined && joined.length < FORMAT_LEAD_BYTES ? joined : undefined;
    if (lead === undefined) yield joined;
  }
  if (lead?.length) yield lead;
}

// A zlib stream that fails drops the output not yet read. Reading all the output of one input before giving it the
// next means that a stream which ends early loses nothing.
class Inflater {
  #wake: () => void = () => {};

  constructor(private readonly stream: Transform) {
    for (const event of ['readable', 'end', 'error']) stream.on(event, () => this.#wake());
  }

  /** Gives the output of `chunk`; `undefined` ends the input. Bytes after the compressed stream's end are ignored. */
  async *feed(chunk: Buffer | undefined): AsyncGenerator<Buffer> {
    const { stream } = this;
    if (stream.readableEnded) return;
    let consumed = false;
    if (chunk === undefined) stream.end();
    else {
      stream.write(chunk, () => {
        consumed = true;
        this.#wake();
      });
    }
    for (;;) {
      const output: Buffer | null = stream.read();
      if (output !== null) yield output;
      else if (stream.errored) throw stream.errored;
      else if (consumed || stream.readableEnded) return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  close(): void {
    this.stream.destroy();
  }
}
