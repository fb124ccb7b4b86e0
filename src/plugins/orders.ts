// What passes between a plugin's thread and its owner. One order is open at a time, and each gets one answer.
import type { MessagePort } from 'node:worker_threads';
import type { Source } from '../content/dom/tree.js';

export const HOOKS = ['admit', 'priority', 'extract'] as const;
export type Hook = (typeof HOOKS)[number];

/** As it arrived: the thread undoes the content coding if the hook asks for the body. */
export type Body = Readonly<{ headers: readonly string[]; bytes: Uint8Array; decodedBytes: number }>;

export type Order = Readonly<{ kind: 'load'; source: string }> | HookOrder;
export type HookOrder =
  Readonly<{ kind: 'admit' | 'priority'; url: string }> | (Readonly<{ kind: 'extract'; body: Body }> & Source);

/** The hooks' names for `load`, a boolean for `admit`, a number for `priority`, and any JSON text for `extract`. */
export type Value = readonly Hook[] | boolean | number | string | undefined;
/** `refusal` is a whole message on a file that is no plugin. `fault` is a cause, with no full stop. `followed` is what `extract` added. */
export type Answer = Readonly<{ value?: Value; followed?: readonly string[]; fault?: string; refusal?: string }>;

/** Where a plugin's hooks run. An answer is `undefined` where it was closed first. */
export interface HookRunner {
  /** The value of the `plugin` setting. */
  readonly source: string;
  readonly hooks: readonly Hook[];
  ask(order: HookOrder): Promise<Answer | undefined>;
  /** Calls `settle` before it returns, if the answer can be had that soon. */
  askNow(order: HookOrder, settle: (answer?: Answer) => void): void;
  close(): Promise<void>;
}

/** `cells` is shared memory, which can be read while the thread is busy and waited on without the event loop. */
export type Channel = Readonly<{ port: MessagePort; cells: Int32Array }>;
export const CELL = { answers: 0, phase: 1 } as const;
export const PHASE = { sent: 0, running: 1, parsing: 2 } as const;

export const cannotLoad = (cause: string): string => `The plugin cannot be loaded: ${cause}.`;
