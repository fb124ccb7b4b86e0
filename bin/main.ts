// From the words of a command line to an exit code.
import { ShoalError } from '../src/base/errors.js';
import { traceOf } from '../src/base/trace.js';
import { shellQuote } from '../src/text/display.js';
import { COMMANDS, type CommandRow } from './command-table.js';
import { commandHelp, overallHelp } from './help.js';
import { EXIT, type Surroundings, usageError } from './terminal/command.js';
import type { Output } from './terminal/output.js';

export async function main(words: readonly string[], surroundings: Surroundings): Promise<number> {
  try {
    const code = await dispatch(words, surroundings);
    await surroundings.out.flush();
    return code;
  } catch (error) {
    await surroundings.out.flush().catch(() => undefined);
    return report(error, surroundings.err);
  }
}

/** Tells the user of an error, and gives its exit code. */
export function report(error: unknown, err: Output): number {
  if (error instanceof ShoalError) {
    err.note(error.message);
    return error.blame === 'input' ? EXIT.usage : EXIT.halted;
  }
  err.note(`This is a bug in shoal. Please report it with the lines below.\n${traceOf(error)}`);
  return EXIT.halted;
}

async function dispatch([first, ...rest]: readonly string[], surroundings: Surroundings): Promise<number> {
  const { out, err } = surroundings;
  if (first === undefined) {
    await err.lines(overallHelp(err));
    return EXIT.usage;
  }
  if (['--version', '-V', '-v', 'version'].includes(first)) {
    await out.lines([(await import('../src/base/version.js')).VERSION]);
    return EXIT.done;
  }
  if (first === 'help' || isHelpFlag(first)) {
    const topic = rest.find((word) => word !== 'help' && !word.startsWith('-'));
    if (topic !== undefined) return dispatch([(await commandNamed(topic)).name, '--help'], surroundings);
    await out.lines(overallHelp(out));
    return EXIT.done;
  }

  const row = await commandNamed(first);
  const { command } = await row.load();
  if (rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined).some(isHelpFlag)) {
    await out.lines(commandHelp(row, command, out));
    return EXIT.done;
  }
  const { parseArguments } = await import('./options/arguments.js');
  const { args, flags } = parseArguments(row.name, command, rest);
  return command.run({ ...surroundings, args, flags, json: flags.json === true });
}

const isHelpFlag = (word: string): boolean => word === '--help' || word === '-h';

async function commandNamed(word: string): Promise<CommandRow> {
  const row = COMMANDS.find(({ name }) => name === word);
  if (row !== undefined) return row;
  const { didYouMean } = await import('../src/text/nearest.js');
  if (word.startsWith('-')) {
    const [flag = ''] = word.split('=');
    const hint = didYouMean(flag, ['help', 'version'], '--') || ' Flags go after the command. See shoal --help.';
    throw usageError(`${flag} is no command.${hint}`);
  }
  if (/^https?:|^localhost\b|\w[.:]\w/i.test(word)) {
    const url = word.includes('@') ? 'URL' : shellQuote(word); // A login is not echoed.
    throw usageError(`A command comes first. Did you mean: shoal crawl ${url}`);
  }
  const names = [...COMMANDS.map(({ name }) => name), 'help'];
  const hint = didYouMean(word, names, 'shoal ');
  throw usageError(`"${word}" is no command.${hint || ' See shoal --help.'}`);
}
