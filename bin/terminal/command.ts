// What a command is. To add one, write commands/NAME.ts, which exports `command`, and a row in command-table.ts.
// A command of several files is a folder, with NAME/command.ts.
import { ShoalError, usageError } from '../../src/base/errors.js';
import type { Output } from './output.js';

export { usageError };

export const EXIT = { done: 0, faults: 1, usage: 2, halted: 3, interrupted: 130 } as const;

export type Flag = Readonly<{
  /** Without its dashes. */
  name: string;
  /** What stands for the value in help. A switch has none. */
  value?: string;
  repeatable?: boolean;
  /** `--no-NAME` is taken although the flag has a value, as it is for every switch. */
  clearable?: boolean;
  /** The heading it stands under in help. */
  group?: string;
  help: string;
}>;

export type Flags = Readonly<Record<string, string | boolean | readonly string[]>>;
export type Surroundings = Readonly<{ out: Output; err: Output; env: NodeJS.ProcessEnv }>;
export type Call = Surroundings & Readonly<{ args: readonly string[]; flags: Flags; json: boolean }>;

export type Command = Readonly<{
  /** As help shows them, and as they are checked: `URL` is needed, `[URL]` is not, `[URL…]` is any number. */
  args?: readonly string[];
  flags: readonly Flag[];
  /** What help says below the summary. */
  about?: string;
  examples: readonly (readonly [line: string, meaning: string])[];
  /** Resolves with the exit code. */
  run(call: Call): Promise<number>;
}>;

export function textOf(flags: Flags, name: string): string | undefined {
  const value = flags[name];
  return typeof value === 'string' ? value : undefined;
}

export function listOf(flags: Flags, name: string): readonly string[] {
  const value = flags[name];
  return typeof value === 'object' ? value : [];
}

/** The flag's value as `parse` reads it. A refusal names the flag. */
export function parsedOf<Value>(flags: Flags, name: string, parse: (text: string) => Value): Value | undefined {
  const text = textOf(flags, name);
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw error instanceof ShoalError ? usageError(`--${name}: ${error.message}`) : error;
  }
}

/** Writes a command that the user can paste, about the same crawl. */
export type Suggest = (words: string) => string;
