// The flags with which `cat` and `export` choose a format, and the part of a page to take.
import { messageOf } from '../../src/base/errors.js';
import type { Choice } from '../../src/content/dom/selector.js';
import { didYouMean } from '../../src/text/nearest.js';
import { type Flag, type Flags, listOf, textOf, usageError } from '../terminal/command.js';

export const CHOICE_FLAGS: readonly Flag[] = [
  { name: 'select', value: 'CSS', repeatable: true, help: "Take these elements as a page's main content" },
  { name: 'remove', value: 'CSS', repeatable: true, help: 'Leave these elements out of the main content' },
];

export const LINKS_FLAG: Flag = {
  name: 'links',
  help: "Give links' addresses in Markdown; --no-links leaves only their words (default: on)",
};

export function oneOf<const Name extends string>(flags: Flags, flag: string, names: readonly Name[]): Name | undefined {
  const typed = textOf(flags, flag)?.toLowerCase();
  return typed === undefined ? undefined : chosen(flag, typed, names);
}

export function chosen<const Name extends string>(flag: string, typed: string, names: readonly Name[]): Name {
  if (names.includes(typed as Name)) return typed as Name;
  throw usageError(`--${flag}: "${typed}" is not one of ${names.join(', ')}.${didYouMean(typed, names)}`);
}

export function refuseFlags(flags: Flags, names: readonly string[], needed: string): void {
  const stray = names.find((name) => name in flags);
  if (stray !== undefined)
    throw usageError(`--${flags[stray] === false ? 'no-' : ''}${stray} goes only with ${needed}.`);
}

/** Each value of a repeatable flag, as `parse` reads it. A refusal names the flag. */
export function parsedListOf<Value>(flags: Flags, name: string, parse: (text: string) => Value): Value[] {
  try {
    return listOf(flags, name).map(parse);
  } catch (error) {
    throw usageError(`--${name}: ${messageOf(error)}`);
  }
}

export async function choiceOf(flags: Flags): Promise<Choice> {
  if (!('select' in flags || 'remove' in flags)) return {};
  const { compileChoice, compileSelector } = await import('../../src/content/dom/selector.js');
  for (const name of ['select', 'remove']) parsedListOf(flags, name, compileSelector);
  return compileChoice(listOf(flags, 'select'), listOf(flags, 'remove'));
}
