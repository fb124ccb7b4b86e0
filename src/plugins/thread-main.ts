// The plugin's thread. Invariant: whatever the plugin throws or rejects, now or later, the thread goes on.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import { messageOf } from '../base/errors.js';
import { callHook, causeOf, type PageMaker } from './call-hook.js';
import type { Plugin } from './hooks.js';
import { importHooks } from './import-hooks.js';
import { type Answer, CELL, type Channel, HOOKS, type HookOrder, type Order, PHASE } from './orders.js';

// A timer may throw for as long as the crawl runs.
const MAX_WARNINGS = 10;

type Call = { url: string; isOpen: boolean; fault?: string };

const { port, cells } = workerData as Channel;
const calls = new AsyncLocalStorage<Call>();
let hooks: Plugin = {};
let pages: typeof import('./plugin-page.js');
let warnings = 0;
const pageOf: PageMaker = (order, followed) => pages.pluginPage(order, order.body, followed, parsing);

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

async function call(order: HookOrder): Promise<Answer> {
  const current: Call = { url: order.url, isOpen: true };
  const answer = await calls.run(current, () => callHook(hooks, order, pageOf));
  // By the next turn, Node has reported any promise that the hook left rejected.
  await nextTurn();
  current.isOpen = false;
  return current.fault === undefined ? answer : { fault: current.fault };
}

function parsing<Tree>(parse: () => Tree): Tree {
  Atomics.store(cells, CELL.phase, PHASE.parsing);
  try {
    return parse();
  } finally {
    Atomics.store(cells, CELL.phase, PHASE.running);
  }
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

/** What the plugin has printed is passed on first, and its `exit` listeners run. */
async function leave(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit();
}
