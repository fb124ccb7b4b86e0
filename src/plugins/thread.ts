// A plugin on a thread of its own, which is the only way to end a loop that never yields.
// Invariant: every order is answered by its deadline. A thread that misses one is ended, and a new one loads the plugin.
import { once } from 'node:events';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { messageOf } from '../base/errors.js';
import { packageFile } from '../base/package-file.js';
import { badSetting } from '../base/refusal.js';
import {
  type Answer,
  CELL,
  type Channel,
  cannotLoad,
  type Hook,
  type HookRunner,
  type Order,
  PHASE,
} from './orders.js';

const DEADLINE_MS = { load: 10_000, admit: 3000, priority: 3000, extract: 10_000 };
// Time is counted in ticks, so that a machine that slept or a process that was frozen is not held against a hook.
const TICK_MS = 100;
// Parsing a page for `select` is shoal's work, and counts for this share of its time.
const PARSING_SHARE = 0.1;
// A hook that hoards ends its thread before the machine runs short. The tree of a 10 MB page fits.
const MAX_HEAP_MB = 1024;
// How long one turn of the event loop may wait for slow answers, which are those that take over SLOW_MS.
const PATIENCE_MS = 1000;
const SLOW_MS = 10;
const LEAVE_MS = 1000;

/** `settle` is given nothing if the thread is closed first. */
type Call = { order: Order; settle(answer?: Answer): void; spentMs: number; wasPutBack?: boolean };

export class PluginThread implements HookRunner {
  hooks: readonly Hook[] = [];
  #thread?: Channel & Readonly<{ worker: Worker }>;
  #open?: Call;
  readonly #waiting: Call[] = [];
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  #patienceMs = PATIENCE_MS;
  #isClosed = false;

  /** Throws BAD_SETTING for a text that is no plugin. */
  static async start(source: string): Promise<PluginThread> {
    const thread = new PluginThread(source);
    const { value, refusal, fault } = (await thread.ask({ kind: 'load', source })) ?? {};
    if (Array.isArray(value)) return Object.assign(thread, { hooks: value });
    thread.abandon();
    throw badSetting(refusal ?? `${cannotLoad(fault ?? '')} Mend it, or use --plugin none.`);
  }

  private constructor(readonly source: string) {}

  ask(order: Order): Promise<Answer | undefined> {
    return new Promise((settle) => {
      if (this.#isClosed) return settle(undefined);
      this.#waiting.push({ order, settle, spentMs: 0 });
      this.#sendNext();
    });
  }

  /** Goes before the waiting orders, and blocks. If patience ends first, `settle` is called after this has returned. */
  askNow(order: Order, settle: Call['settle']): void {
    const call: Call = { order, settle, spentMs: 0 };
    if (this.#isClosed) settle();
    else this.#waiting.unshift(call);
    this.#sendNext();
    const startedAtMs = performance.now();
    const waitedMs = (): number => performance.now() - startedAtMs;
    while (this.#thread && (this.#open === call || this.#waiting.includes(call)) && waitedMs() < this.#patienceMs) {
      const { port, cells } = this.#thread;
      const answers = Atomics.load(cells, CELL.answers);
      const received = receiveMessageOnPort(port);
      if (received) this.#answered(received.message);
      else Atomics.wait(cells, CELL.answers, answers, this.#patienceMs - waitedMs());
    }
    if (waitedMs() < SLOW_MS) return;
    this.#patienceMs -= waitedMs();
    setImmediate(() => {
      this.#patienceMs = PATIENCE_MS;
    });
  }

  /** Lets an idle thread leave by itself. */
  async close(): Promise<void> {
    if (this.#thread && !this.#open && !this.#isClosed) {
      this.#isClosed = true;
      this.#thread.port.postMessage(undefined);
      await once(this.#thread.worker, 'exit', { signal: AbortSignal.timeout(LEAVE_MS) }).catch(() => {});
    }
    this.abandon();
  }

  abandon(): void {
    this.#isClosed = true;
    clearInterval(this.#ticker);
    this.#endThread();
    for (const call of [this.#open, ...this.#waiting.splice(0)]) call?.settle();
    this.#open = undefined;
  }

  #sendNext(): void {
    const [next] = this.#waiting;
    if (this.#open || !next) return;
    if (!this.#thread && next.order.kind !== 'load') this.#waiting.unshift(this.#reload());
    this.#thread ??= this.#startThread();
    this.#open = this.#waiting.shift();
    Atomics.store(this.#thread.cells, CELL.phase, PHASE.sent);
    this.#thread.port.postMessage(this.#open?.order);
  }

  #reload(): Call {
    const settle = (answer?: Answer): void => {
      if (!answer || answer.value) return;
      this.#endThread();
      this.#waiting.shift()?.settle({ fault: 'The plugin had to be loaded anew, and that failed' });
    };
    return { order: { kind: 'load', source: this.source }, settle, spentMs: 0 };
  }

  #answered(answer: Answer): void {
    const call = this.#open;
    this.#open = undefined;
    call?.settle(answer);
    this.#sendNext();
  }

  #tick(): void {
    if (!this.#open || !this.#thread) return;
    const isParsing = Atomics.load(this.#thread.cells, CELL.phase) === PHASE.parsing;
    const deadlineMs = DEADLINE_MS[this.#open.order.kind];
    this.#open.spentMs += TICK_MS * (isParsing ? PARSING_SHARE : 1);
    if (this.#open.spentMs >= deadlineMs) this.#lose(`It was still running after ${deadlineMs / 1000}s`);
  }

  /** An order that the thread never took up is not to blame: a timer of an earlier one is. It gets one more try. */
  #lose(fault: string): void {
    const call = this.#open;
    const wasTakenUp = this.#thread && Atomics.load(this.#thread.cells, CELL.phase) !== PHASE.sent;
    this.#endThread();
    if (call && !wasTakenUp && !call.wasPutBack) {
      this.#open = undefined;
      this.#waiting.unshift(Object.assign(call, { spentMs: 0, wasPutBack: true }));
    }
    this.#answered({ fault });
  }

  #startThread(): Channel & { worker: Worker } {
    const { port1: port, port2 } = new MessageChannel();
    const cells = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
    const worker = new Worker(packageFile('dist/src/plugins/thread-main.js'), {
      workerData: { port: port2, cells } satisfies Channel,
      transferList: [port2],
      // A host program's own flags, such as --input-type, can keep a thread from starting.
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    });
    let fault = 'It called process.exit';
    worker.on('error', (error) => {
      fault = messageOf(error);
    });
    worker.on('exit', () => this.#thread?.worker === worker && this.#lose(fault));
    port.on('message', (answer: Answer) => this.#thread?.worker === worker && this.#answered(answer));
    return { worker, port, cells };
  }

  #endThread(): void {
    this.#thread?.port.close();
    void this.#thread?.worker.terminate();
    this.#thread = undefined;
  }
}
