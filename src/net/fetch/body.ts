// One response's body: keeps the bytes as they arrived, and hands them to the sink decoded, within the caps.
import { messageOf } from '../../base/errors.js';
import {
  type BodySink,
  type Cut,
  type Failure,
  type FetchRequest,
  lend,
  type Response,
  type ResponseHead,
} from '../../ports/fetcher.js';
import { type Coding, codingsOf, decodeSmall, decodeWhole, Undecodable } from '../../web/http/content-coding.js';
import { inflateStream, OverCap } from '../../web/http/inflate-stream.js';
import { MAX_SYNC_OUTPUT_BYTES, quickGunzip } from '../../web/http/quick-gunzip.js';
import type { ByteBudget, Holder } from './byte-budget.js';
import { corruptCoding, sinkFailed, tooLarge, undecodable } from './failures.js';

// Inflating a body in one call costs a fraction of streaming it. So a compressed body is streamed only once it has
// grown large, or has been slow to end.
const MAX_SMALL_BODY_BYTES = 256 * 1024;
const MAX_WAIT_FOR_END_MS = 500;
/** A Buffer costs far more than the one byte that a chunk may hold, so each run of this many is joined. */
const MAX_LOOSE_CHUNKS = 64;
/** zlib's words for a stream that decoded to its end, but has a wrong checksum or stray bytes after it. */
const BAD_TAIL = /^incorrect (data|length|header) check$/;

export type Ending = Readonly<{ cut?: Cut; failure?: Failure }>;

export interface BodyOwner {
  /** The connection may go on after `write` gave false. */
  resume(): void;
  /** Called once, unless the body is discarded. */
  settle(response: Response, failure: Failure | undefined): void;
}

export class Body implements Holder {
  heldBytes = 0;
  readonly wire: Buffer[] = [];
  readonly #codings: readonly Coding[];
  #wireBytes = 0;
  #looseChunks = 0;
  #decodedBytes = 0;
  #shortStream = false;
  /** Set once no more bytes will come from the wire. */
  #ending: Ending | undefined;
  #closed = false;
  /** The budget's `backlogMs` when the present wait began, and how much of it earlier waits have seen. */
  #waitsFromMs: number | undefined;
  #excusedMs = 0;

  #undecoded: Buffer[] = [];
  #streamStart: NodeJS.Timeout | undefined;
  #streaming = false;
  #wakeStream: (() => void) | undefined;

  constructor(
    readonly head: ResponseHead,
    private readonly sink: BodySink,
    private readonly request: FetchRequest,
    private readonly budget: ByteBudget,
    private readonly owner: BodyOwner,
  ) {
    this.#codings = codingsOf(head.headers);
  }

  /** Shows the head to the sink. */
  open(): void {
    try {
      this.sink.head(this.head);
    } catch (error) {
      this.stop({ cut: 'unspecified', failure: sinkFailed(error) });
    }
  }

  /** Takes the next bytes from the wire. Gives false if the connection should pause. */
  write(arrived: Buffer): boolean {
    if (this.#closed || this.#ending !== undefined) return false;
    const roomBytes = this.request.maxBytes - this.#wireBytes;
    const chunk = arrived.length > roomBytes ? arrived.subarray(0, roomBytes) : arrived;
    if (chunk.length > 0) {
      this.#keep(chunk);
      if (this.#codings.length === 0) this.#deliver(chunk);
      else this.#queue(chunk);
    }
    if (chunk !== arrived) this.end(this.#overCap());
    return !this.#closed && this.#ending === undefined && this.#mayRead();
  }

  /** No more bytes will come. Settles once those that came are decoded. */
  end(ending: Ending): void {
    if (this.#closed || this.#ending !== undefined) return;
    this.#ending = ending;
    if (this.#streaming) this.#wakeStream?.();
    else if (this.#undecoded.length === 0 || this.#deliverSmall()) this.stop(ending);
    else void this.#stream();
  }

  /** Settles now, with what can be decoded at once. */
  stop({ cut, failure }: Ending): void {
    if (!this.#closed && !this.#streaming && this.#undecoded.length > 0) {
      const maxBytes = Math.min(this.request.maxBytes, MAX_SYNC_OUTPUT_BYTES);
      this.#deliver(decodeWhole(this.head.headers, join(this.#undecoded.splice(0)), maxBytes));
    }
    if (this.#closed) return;
    this.discard();
    const response: { -readonly [Key in keyof Response]: Response[Key] } = {
      head: this.head,
      body: this.wire,
      decodedBytes: this.#decodedBytes,
    };
    if (cut !== undefined) response.cut = cut;
    else if (this.#shortStream) response.shortStream = true;
    this.owner.settle(response, failure);
  }

  discard(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#streamStart);
    this.#wakeStream?.();
    this.budget.release(this, this.request.heldUntil);
  }

  /** The time that it has waited for other bodies to be stored, since this was last asked. */
  takeExcusedMs(): number {
    const nowMs = this.budget.backlogMs;
    const excusedMs = this.#excusedMs + nowMs - (this.#waitsFromMs ?? nowMs);
    this.#excusedMs = 0;
    if (this.#waitsFromMs !== undefined) this.#waitsFromMs = nowMs;
    return excusedMs;
  }

  wake(): void {
    this.#excusedMs = this.takeExcusedMs();
    this.#waitsFromMs = undefined;
    this.#wakeStream?.();
    // Deferred, because this is called from inside another connection's parser, and undici's is not re-entrant.
    queueMicrotask(() => this.owner.resume());
  }

  #mayRead(): boolean {
    if (this.budget.mayRead(this)) return true;
    this.#waitsFromMs ??= this.budget.backlogMs;
    return false;
  }

  #keep(chunk: Buffer): void {
    this.wire.push(chunk);
    this.#wireBytes += chunk.length;
    this.budget.charge(this, chunk.length);
    if (++this.#looseChunks < MAX_LOOSE_CHUNKS) return;
    this.wire.push(Buffer.concat(this.wire.splice(-MAX_LOOSE_CHUNKS)));
    this.#looseChunks = 0;
  }

  #deliver(decoded: Buffer, isLent = false): void {
    if (this.#closed) return;
    const roomBytes = this.request.maxBytes - this.#decodedBytes;
    const chunk = decoded.length > roomBytes ? decoded.subarray(0, roomBytes) : decoded;
    this.#decodedBytes += chunk.length;
    let wanted: boolean;
    try {
      wanted = chunk.length === 0 || (isLent ? lend(this.sink, chunk) : this.sink.write(chunk));
    } catch (error) {
      this.stop({ cut: 'unspecified', failure: sinkFailed(error) });
      return;
    }
    if (!wanted) this.stop({ cut: 'unspecified' });
    else if (chunk !== decoded) this.stop(this.#overCap());
  }

  #deliverSmall(): boolean {
    if (this.#wireBytes > MAX_SMALL_BODY_BYTES) return false;
    const body = join(this.#undecoded);
    const isGzip = this.#codings.length === 1 && this.#codings[0] === 'gzip';
    const maxBytes = Math.min(this.request.maxBytes, this.budget.roomBytes);
    const lent = isGzip ? quickGunzip(body, maxBytes) : undefined;
    const decoded = lent ?? decodeSmall(this.#codings, body, maxBytes);
    if (decoded === undefined) return false;
    this.budget.charge(this, decoded.length);
    this.#undecoded = [];
    this.#deliver(decoded, lent !== undefined);
    return true;
  }

  #queue(chunk: Buffer): void {
    this.#undecoded.push(chunk);
    if (this.#streaming) this.#wakeStream?.();
    else if (this.#wireBytes > MAX_SMALL_BODY_BYTES) void this.#stream();
    else this.#streamStart ??= setTimeout(() => this.#stream(), MAX_WAIT_FOR_END_MS);
  }

  async #stream(): Promise<void> {
    clearTimeout(this.#streamStart);
    this.#streaming = true;
    const options = { maxBytes: this.request.maxBytes, onShortStream: () => (this.#shortStream = true) };
    try {
      for await (const decoded of inflateStream(this.#codings, this.#arrivals(), options)) {
        if (this.#closed) return;
        this.budget.charge(this, decoded.length); // The sink may keep it.
        this.#deliver(decoded);
        while (!this.#closed && !this.#mayRead()) await this.#nextWake();
      }
    } catch (error) {
      if (error instanceof OverCap) this.stop(this.#overCap());
      else if (error instanceof Undecodable) this.stop({ cut: this.#ending?.cut, failure: undecodable(error.reason) });
      else if (BAD_TAIL.test(messageOf(error))) await this.#deliverDespiteTail();
      else this.stop({ cut: this.#ending ? this.#ending.cut : 'disconnect', failure: corruptCoding(error) });
    }
    this.stop(this.#ending ?? {});
  }

  /** Browsers ignore a bad tail. zlib withholds its last output over one, so that part is decoded again. */
  async #deliverDespiteTail(): Promise<void> {
    for await (const _ of this.#arrivals()); // The stored copy needs the rest of the message.
    if (this.#closed) return;
    const decoded = decodeWhole(this.head.headers, join(this.wire), this.request.maxBytes + 1);
    this.#deliver(decoded.subarray(this.#decodedBytes));
  }

  async *#arrivals(): AsyncGenerator<Buffer> {
    while (!this.#closed) {
      if (this.#undecoded.length > 0) yield join(this.#undecoded.splice(0));
      else if (this.#ending !== undefined) return;
      else await this.#nextWake();
    }
  }

  #nextWake(): Promise<void> {
    return new Promise((resolve) => (this.#wakeStream = resolve));
  }

  #overCap(): Ending {
    return { cut: 'length', failure: tooLarge(this.request.maxBytes) };
  }
}

function join(chunks: readonly Buffer[]): Buffer {
  return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
}
