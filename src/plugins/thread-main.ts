// The plugin's thread. Invariant: whatever the plugin throws or rejects, now or later, the thread goes on.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import { messageOf } from '../base/errors.js';
import type { Plugin } from './hooks.js';
import { importHooks } from './import-hooks.js';
import { type Answer, CELL, type Channel, HOOKS, type Order, PHASE, type Value } from './orders.js';

// The data is part of the URL's record, which is read whenever a link to it is met.
const MAX_DATA_BYTES = 64_000;
// A timer may throw for as long as the crawl runs.
const MAX_WARNINGS = 10;

type Call = { url: string; isOpen: boolean; fault?: string };

const { port, cells } = workerData as Channel;
const calls = new AsyncLocalStorage<Call>();
let hooks: Plugin = {};
let pages: typeof import('./plugin-page.js');
let warnings = 0;

process.on('uncaughtException', onStray).on('unhandledRejection', onStray);
port.on('message', async (order: Order | undefined) => {
  if (order === undefined) return leave();
  Atomics.store(cells, CELL.phase, PHASE.running);
  port.postMessage(await (order.kind === 'load' ? load(order.source) : call(order)));
  Atomics.add(cells, CELL.answers, 1);
  Atomics.notify(cells, CELL.answers);
});

async function load(source: string): Promise<Answer> {
  try {
    hooks = await importHooks(source);
    if (hooks.extract) pages = await import('./plugin-page.js');
    return { value: HOOKS.filter((name) => name in hooks) };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}

async function call(order: Exclude<Order, { kind: 'load' }>): Promise<Answer> {
  const current: Call = { url: order.url, isOpen: true };
  let value: Value;
  try {
    value = calls.run(current, () => valueFor(order));
  } catch (error) {
    current.fault = causeOf(error);
  }
  // By the next turn, Node has reported any promise that the hook left rejected.
  await nextTurn();
  current.isOpen = false;
  return current.fault === undefined ? { value } : { fault: current.fault };
}

function valueFor(order: Exclude<Order, { kind: 'load' }>): Value {
  switch (order.kind) {
    case 'admit': {
      const answer = synchronous(hooks.admit?.(new URL(order.url)));
      if (typeof answer !== 'boolean') throw new Error(`It must return true or false, and returned ${typeof answer}`);
      return answer;
    }
    case 'priority': {
      const priority = synchronous(hooks.priority?.(new URL(order.url))) ?? 0;
      if (typeof priority !== 'number' || Number.isNaN(priority)) throw new Error('It must return a number');
      return priority;
    }
    case 'extract': {
      const value = synchronous(hooks.extract?.(pages.pluginPage(order, order.body, parsing)));
      const data: string | undefined = JSON.stringify(value ?? undefined);
      if (Buffer.byteLength(data ?? '') > MAX_DATA_BYTES) throw new Error(`Its data is over ${MAX_DATA_BYTES} bytes`);
      return data;
    }
  }
}

function parsing<Tree>(parse: () => Tree): Tree {
  Atomics.store(cells, CELL.phase, PHASE.parsing);
  try {
    return parse();
  } finally {
    Atomics.store(cells, CELL.phase, PHASE.running);
  }
}

function synchronous<Result>(result: Result): Result {
  if (result instanceof Promise) throw new Error('It returned a promise, and hooks cannot be async');
  return result;
}

/** A fault that comes after its URL's answer can no longer be that URL's reason. */
function onStray(error: unknown): void {
  const origin = calls.getStore();
  if (origin?.isOpen) origin.fault ??= causeOf(error);
  else if (warnings++ < MAX_WARNINGS) {
    const work = origin ? `work that it began for ${origin.url}` : 'work of its own';
    const cause = causeOf(error).replace(/\p{Cc}/gu, ' ');
    process.stderr.write(`shoal: The plugin failed in ${work}: ${cause}. The crawl goes on; catch the error there.\n`);
  }
}

function causeOf(error: unknown): string {
  const isPrintable = error instanceof Error || typeof error !== 'object';
  return isPrintable ? String(messageOf(error)).slice(0, 300).replace(/\.$/, '') : 'It threw an object';
}

/** What the plugin has printed is passed on first, and its `exit` listeners run. */
async function leave(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit();
}
