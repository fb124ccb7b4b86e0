// Calls one hook and checks what it gives, on the plugin's thread or in the caller's program.
import { messageOf } from '../base/errors.js';
import type { Plugin, PluginPage } from './hooks.js';
import type { Answer, HookOrder } from './orders.js';

// The data is part of the URL's record, which is read whenever a link to it is met.
const MAX_DATA_BYTES = 64_000;

/** Passed in, since only a plugin that extracts should load the parser. */
export type PageMaker = (order: HookOrder & { kind: 'extract' }, followed: Set<string>) => PluginPage;

/** It gives a promise only if the hook does, and neither throws nor rejects. */
export function callHook(hooks: Plugin, order: HookOrder, pageOf: PageMaker): Answer | Promise<Answer> {
  const followed = new Set<string>();
  const checked = (result: unknown): Answer => answerOf(order.kind, result, followed);
  const failed = (error: unknown): Answer => ({ fault: causeOf(error) });
  try {
    const result =
      order.kind === 'extract' ? hooks.extract?.(pageOf(order, followed)) : hooks[order.kind]?.(new URL(order.url));
    const isPromised = typeof (result as PromiseLike<unknown> | undefined)?.then === 'function';
    return isPromised ? Promise.resolve(result).then(checked).catch(failed) : checked(result);
  } catch (error) {
    return failed(error);
  }
}

function answerOf(hook: HookOrder['kind'], result: unknown, followed: Set<string>): Answer {
  switch (hook) {
    case 'admit':
      if (typeof result !== 'boolean') throw new Error(`It must return true or false, and returned ${typeof result}`);
      return { value: result };
    case 'priority': {
      const value = result ?? 0;
      if (typeof value !== 'number' || Number.isNaN(value)) throw new Error('It must return a number');
      return { value };
    }
    case 'extract': {
      const value: string | undefined = JSON.stringify(result ?? undefined);
      if (Buffer.byteLength(value ?? '') > MAX_DATA_BYTES)
        throw new Error(`Its data is over ${MAX_DATA_BYTES} bytes. Return less, or take the rows with export --each`);
      return { value, followed: [...followed] };
    }
  }
}

export function causeOf(error: unknown): string {
  const isPrintable = error instanceof Error || typeof error !== 'object';
  return isPrintable ? String(messageOf(error)).slice(0, 300).replace(/\.$/, '') : 'It threw an object';
}
