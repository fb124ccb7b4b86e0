import { wrap } from '../src/text/display.js';
import { COMMANDS, type CommandRow } from './command-table.js';
import type { Command, Flag } from './terminal/command.js';
import type { Style } from './terminal/style.js';

type Pair = readonly [term: string, meaning: string];

// A longer term gets a line to itself, so that it does not push every meaning to the right.
const MAX_TERM_WIDTH = 28;
const MAX_HELP_WIDTH = 120;

const FIRST_STEPS: Command['examples'] = [
  ['shoal crawl example.com', 'Crawl one site into ./shoal-data'],
  ['shoal pages --status 404', 'List what is missing there'],
  ['shoal cat example.com', 'Print a page as it was fetched'],
];

const EXIT_CODES: readonly Pair[] = [
  ['0', 'Done, however many URLs failed'],
  ['1', 'Faults were found, or no seed could be fetched'],
  ['2', 'Wrong usage or input'],
  ['3', 'shoal could not go on'],
  ['130', 'Interrupted; the crawl can be resumed'],
];

export function overallHelp(style: Style): string[] {
  const termWidth = Math.max(...COMMANDS.map(({ name }) => name.length));
  return [
    'shoal: a fast, polite web crawler that keeps a true copy and loses nothing',
    '',
    `${style.paint('bold', 'Usage:')} shoal COMMAND [arguments] [flags]`,
    ...grouped(COMMANDS).flatMap(([group, rows]) => {
      const pairs = rows.map(({ name, summary }): Pair => [name.padEnd(termWidth), summary]);
      return section(group, pairs, style);
    }),
    ...examples(FIRST_STEPS, style),
    ...section('Exit codes', EXIT_CODES, style),
    '',
    'Every command takes --dir DIR and --json. For more, run shoal COMMAND --help.',
    'For the version, run shoal --version.',
  ];
}

export function commandHelp(row: CommandRow, command: Command, style: Style): string[] {
  const about = command.about === undefined ? [] : ['', ...wrap(command.about, widthOf(style))];
  return [
    `${row.summary}.`,
    '',
    [style.paint('bold', 'Usage:'), 'shoal', row.name, ...(command.args ?? []), '[flags]'].join(' '),
    ...about,
    ...examples(command.examples, style),
    ...grouped(command.flags).flatMap(([group, flags]) => section(group, flags.map(flagPair), style)),
  ];
}

const widthOf = (style: Style): number => Math.min(style.width, MAX_HELP_WIDTH);

function flagPair({ name, value, repeatable, help }: Flag): Pair {
  return [value === undefined ? `--${name}` : `--${name} ${value}`, repeatable ? `${help}; repeatable` : help];
}

function grouped<Item extends { group?: string }>(items: readonly Item[]): [string, Item[]][] {
  const groups = [...new Set(items.map(({ group }) => group))];
  return groups.map((group) => [group ?? 'Flags', items.filter((item) => item.group === group)]);
}

function examples(pairs: Command['examples'], style: Style): string[] {
  const lines = pairs.flatMap(([line, meaning]) => [style.paint('dim', `  # ${meaning}`), `  ${line}`]);
  return ['', style.paint('bold', 'Examples:'), ...lines];
}

function section(title: string, pairs: readonly Pair[], style: Style): string[] {
  const termWidth = Math.max(0, ...pairs.map(([term]) => term.length).filter((width) => width <= MAX_TERM_WIDTH));
  const indent = ' '.repeat(termWidth + 4);
  const lines = pairs.flatMap(([term, meaning]) => {
    const [first = '', ...more] = wrap(meaning, Math.max(30, widthOf(style) - indent.length));
    const lead = `  ${style.paint('cyan', term.padEnd(termWidth))}`;
    const head = term.length > termWidth ? [lead, indent + first] : [`${lead}  ${first}`];
    return [...head, ...more.map((line) => indent + line)];
  });
  return ['', style.paint('bold', `${title}:`), ...lines];
}
