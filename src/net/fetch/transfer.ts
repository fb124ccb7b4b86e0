// One request from its start to its Exchange, under one deadline.
//
// It may be sent more than once: on a new connection when a kept-alive one turns out closed, and once in each other
// dialect that the server turns out to need. The sink sees one response all the same. A POST takes a new connection, and
// is repeated only where the server has said that it did not understand it.
import { MAX_TIMER_MS } from '../../ports/clock.js';
import type {
  BodySink,
  Exchange,
  Failure,
  FetchRequest,
  OpenRequest,
  Pacer,
  Response,
  ResponseHead,
} from '../../ports/fetcher.js';
import { codingsOf } from '../../web/http/content-coding.js';
import { Body, type BodyOwner } from './body.js';
import type { ByteBudget } from './byte-budget.js';
import { type Break, type Connection, Http2Required, type Receiver } from './connection.js';
import type { Connections, Dialect } from './connections.js';
import {
  changedOnRepeat,
  closedEarly,
  connectFailed,
  FailureError,
  notHttp,
  proxyRefused,
  timedOut,
  unsendable,
} from './failures.js';
import { type Outgoing, showHttp1 } from './outgoing.js';
import { Stopwatch } from './stopwatch.js';
import type { Target } from './target.js';

/** What a fetcher's transfers share. A transfer is in `open` until it has finished. */
export type Shared = Readonly<{ connections: Connections; budget: ByteBudget; open: Set<Transfer> }>;

export class Transfer implements OpenRequest, Receiver, BodyOwner {
  readonly done: Promise<Exchange | undefined>;
  readonly stopwatch = new Stopwatch();
  #resolve: ((exchange: Exchange | undefined) => void) | undefined;
  #deadline: NodeJS.Timeout;
  #hasAskedForTurn = false;
  /** Set while the request waits for its turn. */
  #stopWaiting: (() => void) | undefined;
  /** Set while reading pauses for the pacer. */
  #throttle: NodeJS.Timeout | undefined;

  #dialect: Dialect;
  readonly #earlierDialects: Dialect[] = [];
  #dialing: AbortController | undefined;
  #connection: Connection | undefined;
  #reused = false;
  #requestHead: string | undefined;
  #address: string | undefined;

  /** Kept from the sink until the body starts, so that a response refused at its first chunk leaves no trace. */
  #head: ResponseHead | undefined;
  #body: Body | undefined;
  /** What the sink has had of a refused response, and its repeat has yet to match. */
  #unmatched: Buffer | undefined;

  constructor(
    private readonly shared: Shared,
    private readonly request: FetchRequest,
    private readonly target: Target,
    private readonly outgoing: Outgoing,
    private readonly sink: BodySink,
    private readonly pacer?: Pacer,
  ) {
    this.done = new Promise((resolve) => (this.#resolve = resolve));
    this.#deadline = this.#expireIn(request.timeoutMs);
    this.#dialect = shared.connections.dialects.get(target.origin) ?? 'strict';
    shared.open.add(this);
  }

  start(): void {
    if (this.outgoing.fault !== undefined) {
      this.#fail(unsendable(this.outgoing.fault));
      return;
    }
    const { idle } = this.shared.connections;
    const mayReuse = this.#dialect !== 'lenient' && !this.request.body;
    const kept = mayReuse ? idle.take(this.target, this.request.allowPrivate) : undefined;
    this.#reused = kept !== undefined;
    if (kept === undefined) void this.#dial();
    else if (!this.#mustWait(kept.transport.pacedAs, () => this.start())) this.#send(kept);
    else idle.put(kept); // The server may close it meanwhile, which the pool notices.
  }

  get awaitsTurn(): boolean {
    return this.#stopWaiting !== undefined;
  }

  abort(): void {
    this.#body?.discard();
    this.#finish(undefined);
  }

  onHead(head: ResponseHead): void {
    const { forwardedBy } = this.outgoing;
    if (head.status === 407 && forwardedBy !== undefined) this.#fail(proxyRefused(forwardedBy, head.status));
    else if (this.#demandsHttp2(head) && this.#switchTo('http2Offered')) return;
    else if (this.#body !== undefined && !isAlike(head, this.#body.head)) this.#fail(changedOnRepeat());
    else {
      this.#head = head;
      this.stopwatch.enter('receive');
    }
  }

  onData(chunk: Buffer): boolean {
    const pauseMs = this.pacer?.received(chunk.length) ?? 0;
    if (pauseMs > 0) this.#pauseReading(pauseMs);
    return this.#take(chunk) && this.#throttle === undefined;
  }

  #take(chunk: Buffer): boolean {
    const body = this.#openBody();
    if (this.#unmatched === undefined) return body?.write(chunk) ?? false;

    const overlap = Math.min(chunk.length, this.#unmatched.length);
    if (chunk.compare(this.#unmatched, 0, overlap, 0, overlap) !== 0) {
      this.#fail(changedOnRepeat());
      return false;
    }
    this.#unmatched = overlap < this.#unmatched.length ? this.#unmatched.subarray(overlap) : undefined;
    return body?.write(chunk.subarray(overlap)) ?? false;
  }

  onEnd(): void {
    if (this.#connection !== undefined) this.shared.connections.idle.put(this.#connection);
    this.#connection = undefined;
    if (this.#unmatched === undefined) this.#openBody()?.end({});
    else this.#fail(changedOnRepeat());
  }

  onBreak(broken: Break): void {
    switch (broken.kind) {
      case 'closed':
        // The server closed an idle connection as the request set out, which is no fault (RFC 9112 §9.3.1).
        if (broken.silent && this.#reused) void this.#dial();
        else this.#fail(this.#head === undefined && this.#body === undefined ? closedEarly(broken.cause) : undefined);
        return;
      case 'refused':
        if (this.request.body || !this.#switchTo('lenient')) this.#fail(notHttp('it could not be parsed'));
        return;
      case 'speaksHttp2':
        if (!this.#switchTo('http2')) this.#fail(notHttp('it mixes HTTP/2 and HTTP/1.1'));
        return;
      case 'invalid':
        this.#fail(notHttp(broken.fault));
    }
  }

  resume(): void {
    if (this.#throttle === undefined) this.#connection?.resume();
  }

  settle(response: Response | undefined, failure: Failure | undefined): void {
    const requestHead = this.#requestHead ?? showHttp1(this.outgoing, 'keep-alive');
    this.#finish({ requestHead, address: this.#address, timings: this.stopwatch.read(), response, failure });
  }

  async #dial(): Promise<void> {
    this.#hangUp();
    this.#reused = false;
    this.#dialing = new AbortController();
    const { signal } = this.#dialing;
    const dial = {
      target: this.target,
      allowPrivate: this.request.allowPrivate,
      signal,
      enter: this.stopwatch.enter.bind(this.stopwatch),
      turn: (address: string | undefined) => (signal.aborted ? undefined : this.#turn(address)),
      reached: (address: string) => (this.#address = address),
    };
    try {
      const connection = await this.shared.connections.open(dial, this.#dialect);
      if (signal.aborted) return connection.destroy();
      this.#dialing = undefined;
      this.stopwatch.enter('wait');
      this.#send(connection);
    } catch (error) {
      if (signal.aborted || (error instanceof Http2Required && this.#switchTo('http2Offered'))) return;
      this.#fail(error instanceof FailureError ? error.failure : connectFailed(this.target.authority, error));
    }
  }

  /** If the transfer ends first, this never resolves, and the dial is dropped with nothing open. */
  #turn(address: string | undefined): Promise<void> {
    return new Promise((go) => this.#mustWait(address, go) || go());
  }

  /** A repeat of the request takes no second turn. */
  #mustWait(address: string | undefined, go: () => void): boolean {
    if (this.#hasAskedForTurn) return false;
    this.#hasAskedForTurn = true;
    this.#stopWaiting = this.pacer?.awaitTurn(address, () => {
      this.#stopWaiting = undefined;
      this.#restartClocks();
      go();
    });
    if (this.awaitsTurn) this.#stopClocks();
    return this.awaitsTurn;
  }

  #pauseReading(forMs: number): void {
    this.#stopClocks();
    clearTimeout(this.#throttle);
    const readOn = (): void => {
      this.#throttle = undefined;
      this.#restartClocks();
      this.resume();
    };
    this.#throttle = setTimeout(readOn, Math.min(forMs, MAX_TIMER_MS));
  }

  #stopClocks(): void {
    this.stopwatch.stop();
    clearTimeout(this.#deadline);
  }

  #restartClocks(): void {
    this.stopwatch.restart();
    this.#deadline = this.#expireIn(Math.max(0, this.request.timeoutMs - this.stopwatch.totalMs));
  }

  #expireIn(waitMs: number): NodeJS.Timeout {
    return setTimeout(() => this.#expire(), Math.min(waitMs, MAX_TIMER_MS));
  }

  #send(connection: Connection): void {
    this.#connection = connection;
    this.#address = connection.transport.address;
    this.#requestHead = connection.show(this.outgoing);
    connection.send(this.outgoing, this);
  }

  /** 505 is "HTTP Version Not Supported" and 426 "Upgrade Required". */
  #demandsHttp2({ status, httpVersion }: ResponseHead): boolean {
    return (status === 505 || status === 426) && httpVersion !== '2' && this.target.secure;
  }

  /** Asks again in `dialect`, unless that has been tried. */
  #switchTo(dialect: Dialect): boolean {
    if (dialect === this.#dialect || this.#earlierDialects.includes(dialect)) return false;
    this.#earlierDialects.push(this.#dialect);
    this.#dialect = dialect;
    this.shared.connections.dialects.set(this.target.origin, dialect);
    this.#head = undefined;
    this.#unmatched = this.#body && Buffer.concat(this.#body.wire);
    void this.#dial();
    return true;
  }

  /** Gives `undefined` while no head has come. */
  #openBody(): Body | undefined {
    if (this.#body === undefined && this.#head !== undefined) {
      this.#body = new Body(this.#head, this.sink, this.request, this.shared.budget, this);
      this.#body.open();
    }
    return this.#body;
  }

  /** Nothing more will arrive. What has arrived is still decoded. */
  #fail(failure: Failure | undefined): void {
    this.#hangUp();
    const body = this.#openBody();
    if (body === undefined) this.settle(undefined, failure);
    else body.end({ cut: 'disconnect', failure });
  }

  #expire(): void {
    const excusedMs = this.#body?.takeExcusedMs() ?? 0;
    if (excusedMs > 0) {
      this.#deadline = this.#expireIn(excusedMs);
      return;
    }
    const failure = timedOut(this.stopwatch.phase, this.request.timeoutMs);
    const body = this.#openBody();
    if (body === undefined) this.settle(undefined, failure);
    else body.stop({ cut: 'time', failure });
  }

  #hangUp(): void {
    this.#dialing?.abort();
    this.#dialing = undefined;
    this.#connection?.destroy();
    this.#connection = undefined;
  }

  #finish(exchange: Exchange | undefined): void {
    if (!this.shared.open.delete(this)) return;
    clearTimeout(this.#deadline);
    clearTimeout(this.#throttle);
    this.#stopWaiting?.();
    this.#hangUp();
    this.#resolve?.(exchange);
  }
}

function isAlike(a: ResponseHead, b: ResponseHead): boolean {
  return a.status === b.status && codingsOf(a.headers).join() === codingsOf(b.headers).join();
}
