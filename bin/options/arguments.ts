// Sorts the words after a command's name into arguments and flags. A flag's value may be secret, so no refusal has one.
import { parseArgs } from 'node:util';
import { didYouMean } from '../../src/text/nearest.js';
import { type Command, type Flag, type Flags, listOf, usageError } from '../terminal/command.js';

type Syntax = Pick<Command, 'args' | 'flags'>;

// A query from a file often starts with a comment. No flag has a line break, except in its value.
const COMMENTED_SQL = /^--(?![\w-]+=)[^\n]*\n/;

export function parseArguments(
  name: string,
  syntax: Syntax,
  words: readonly string[],
): { args: string[]; flags: Flags } {
  const args: string[] = [];
  const flags: Record<string, Flags[string]> = {};
  const valued = syntax.flags.filter(({ value }) => value !== undefined);
  const options = Object.fromEntries(valued.map(({ name }) => [name, { type: 'string' as const }]));
  // Not strict: Node's own refusals name no nearest flag, and it takes no --json=false.
  for (const token of parseArgs({ args: [...words], options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') args.push(token.value);
    if (token.kind !== 'option') continue;
    const { value, inlineValue, index } = token;
    const word = words[index] as string;
    if (COMMENTED_SQL.test(word)) {
      args.push(word);
      continue;
    }
    // The whole word, since -json is a slip for --json, and not four letters.
    const [typed = ''] = word.split('=');
    const { flag, negated } = flagFor(typed, name, syntax.flags);
    if (negated) {
      if (value !== undefined) throw usageError(`${typed} takes no value.`);
      flags[flag.name] = false;
    } else if (flag.value === undefined) {
      flags[flag.name] = value === undefined || switchValue(typed, value);
    } else {
      // An empty value is mostly a shell variable that was not set.
      if (!value || (!inlineValue && value.startsWith('--'))) {
        throw usageError(`${typed} needs a value. Write ${typed} ${flag.value}.`);
      }
      flags[flag.name] = flag.repeatable ? [...listOf(flags, flag.name), value] : value;
    }
  }
  checkCount(name, syntax.args ?? [], args);
  return { args, flags };
}

function flagFor(typed: string, command: string, known: readonly Flag[]): { flag: Flag; negated: boolean } {
  for (const flag of known) {
    if (typed === `--${flag.name}`) return { flag, negated: false };
    if (typed === `--no-${flag.name}` && (flag.value === undefined || flag.clearable)) return { flag, negated: true };
  }
  const hint = didYouMean(typed, [...known.map(({ name }) => name), 'help'], '--');
  // What follows a single letter may be its value, as in curl's -uname:password.
  const shown = hint === '' && !typed.startsWith('--') ? typed.slice(0, 2) : typed;
  throw usageError(`${shown} is no flag of shoal ${command}.${hint || ` See shoal ${command} --help.`}`);
}

function switchValue(typed: string, text: string): boolean {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw usageError(`${typed} is a switch. Write ${typed} or --no-${typed.slice(2)}.`);
}

function checkCount(command: string, wanted: readonly string[], args: readonly string[]): void {
  const usage = ['Usage: shoal', command, ...wanted].join(' ');
  const missing = wanted[args.length];
  if (missing !== undefined && !missing.startsWith('[')) throw usageError(`${missing} is missing. ${usage}`);
  if (args.length > wanted.length && !wanted.at(-1)?.includes('…')) {
    throw usageError(`"${args[wanted.length]}" is one argument too many. ${usage} [flags]`);
  }
}
