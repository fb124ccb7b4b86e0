// Hooks that run on the caller's own thread. Invariant: every promise of theirs is answered by its deadline.
import { callHook, type PageMaker } from './call-hook.js';
import type { Plugin } from './hooks.js';
import { type Answer, HOOKS, type Hook, type HookOrder, type HookRunner } from './orders.js';
import { pluginPage } from './plugin-page.js';

// Longer than on a plugin's thread: these wait side by side, often for the program's own database or service.
const DEADLINE_MS = 60_000;

const pageOf: PageMaker = (order, followed) => pluginPage(order, order.body, followed, (parse) => parse());

export class ProgramHooks implements HookRunner {
  readonly hooks: readonly Hook[];
  readonly #open = new Set<(answer?: Answer) => void>();
  #isClosed = false;

  constructor(
    readonly source: string,
    private readonly plugin: Plugin,
    private readonly deadlineMs = DEADLINE_MS,
  ) {
    this.hooks = HOOKS.filter((name) => plugin[name]);
  }

  ask(order: HookOrder): Promise<Answer | undefined> {
    return new Promise((settle) => this.askNow(order, settle));
  }

  askNow(order: HookOrder, settle: (answer?: Answer) => void): void {
    const answer = this.#isClosed ? undefined : callHook(this.plugin, order, pageOf);
    if (!(answer instanceof Promise)) {
      settle(answer);
      return;
    }
    const end = (last?: Answer): void => {
      clearTimeout(timer);
      if (this.#open.delete(end)) settle(last);
    };
    const timer = setTimeout(end, this.deadlineMs, { fault: `It was still running after ${this.deadlineMs / 1000}s` });
    this.#open.add(end);
    // By way of the event loop: a long queue whose answers are all at hand must not keep sockets and timers waiting.
    void answer.then((last) => setImmediate(end, last));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const end of this.#open) end();
  }
}
