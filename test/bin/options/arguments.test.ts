import test from 'ava';
import { COMMANDS } from '../../../bin/command-table.js';
import { main } from '../../../bin/main.js';
import { parseArguments } from '../../../bin/options/arguments.js';
import { pageFilterOf } from '../../../bin/options/page-filter.js';
import { suggester, targetOf } from '../../../bin/options/target.js';
import { screen } from '../print/samples.js';

const syntax = {
  args: ['[URL…]'],
  flags: [
    { name: 'json', help: '' },
    { name: 'dir', value: 'DIR', help: '' },
    { name: 'header', value: 'NAME:VALUE', repeatable: true, clearable: true, help: '' },
  ],
};

for (const { line, args = [], flags } of [
  { line: 'a --dir d b', args: ['a', 'b'], flags: { dir: 'd' } },
  { line: '--dir=x=y --json', flags: { dir: 'x=y', json: true } },
  { line: '--json --no-json', flags: { json: false } },
  { line: '--json=false --dir -', flags: { json: false, dir: '-' } },
  { line: '--header a --header=b', flags: { header: ['a', 'b'] } },
  { line: '--header a --no-header', flags: { header: false } },
  { line: '--dir -x - --header 007', args: ['-'], flags: { dir: '-x', header: ['007'] } },
  { line: '--note\nSELECT\t1 --header=a\nb', args: ['--note\nSELECT\t1'], flags: { header: ['a\nb'] } },
  { line: '-- --json', args: ['--json'], flags: {} },
]) {
  test(`parses ${line}`, (t) => t.deepEqual(parseArguments('x', syntax, line.split(' ')), { args, flags }));
}

async function shoal(line: string) {
  const [out, err] = [screen(), screen()];
  const code = await main(line.split(' '), { out: out.output, err: err.output, env: {} });
  return { code, out: out.text(), err: err.text() };
}

for (const [line, message] of [
  ['crwal', 'Did you mean shoal crawl?'],
  ['https://a.test/?q', "shoal crawl 'https://a.test/?q'"],
  ['help stauts', 'Did you mean shoal status?'],
  ['--dir x status', 'Flags go after the command'],
  ['crawl --max-page 3', 'Did you mean --max-pages?'],
  ['crawl --catalog a.test:1', '--catalog is no flag of shoal crawl'],
  ['crawl --dir --json', '--dir needs a value'],
  ['crawl -json', 'Did you mean --json?'],
  ['crawl --dir=', '--dir needs a value'],
  ['crawl --json=perhaps', '--json is a switch'],
  ['show', 'URL is missing'],
  ['show a.test b.test', '"b.test" is one argument too many'],
  ['show ftp://a.test/', 'is no URL'],
  ['cat a.test --at soon', '--at: "soon" is not a time'],
  ['cat a.test --format markdwon', 'markdown'],
  ['pages --outcome fetchd', 'Did you mean FETCHED?'],
  ['pages --status 40', 'no HTTP status'],
  ['policy a.test', 'A host and a policy go together'],
  ['policy a.test blok', 'Did you mean block?'],
  ['add', 'nothing to add'],
  ['status --dir d --catalog a.test:1', 'Keep one'],
  ['status --catalog a.test', 'Write HOST:PORT'],
  ['status --catalog a.test:1', 'Set SHOAL_TOKEN'],
] as const) {
  test(`refuses shoal ${line}`, async (t) => {
    const { code, out, err } = await shoal(line);
    t.deepEqual({ code, out }, { code: 2, out: '' });
    t.true(err.startsWith('shoal: ') && err.includes(message), err);
  });
}

test("a misspelt flag's value is not echoed", async (t) => {
  for (const flag of ['--basic-aut=me:secret', '-ume:secret']) t.notRegex((await shoal(`crawl ${flag}`)).err, /secret/);
});

for (const { name, load } of COMMANDS) {
  test(`the help of ${name} names every flag, and its examples parse`, async (t) => {
    const { command } = await load();
    const { out } = await shoal(`${name} --help`);
    t.is((await shoal(`help ${name}`)).out, out);
    for (const flag of command.flags) t.true(out.includes(`--${flag.name}`));
    t.is(new Set(command.flags.map((flag) => flag.name)).size, command.flags.length);
    for (const [line] of command.examples) {
      t.notThrows(() =>
        parseArguments(
          name,
          command,
          line
            .split(/ [|>&]/)[0]!
            .match(/'[^']*'|\S+/g)!
            .slice(2),
        ),
      );
    }
  });
}

test('filters take lists in any case', (t) => {
  const flags = { outcome: ['fetched,http-error', 'Trap'], status: ['404,5XX'], host: ['https://Bücher.test/x'] };
  t.like(pageFilterOf(flags), {
    outcomes: ['FETCHED', 'HTTP_ERROR', 'TRAP'],
    statuses: ['404', '5xx'],
    hosts: ['xn--bcher-kva.test'],
  });
});

test('a flag names the crawl before a variable does', async (t) => {
  const call = { out: screen().output, err: screen().output, args: [], json: false };
  const env = { SHOAL_DIR: 'e', SHOAL_CATALOG: 'a.test:1', SHOAL_TOKEN: 't' };
  t.deepEqual(await targetOf({ ...call, env, flags: { dir: 'f' } }), { dir: 'f' });
  t.like(await targetOf({ ...call, env, flags: {} }), { catalog: 'a.test:1', token: 't' });
  t.deepEqual(await targetOf({ ...call, env: { SHOAL_DIR: 'e' }, flags: {} }), { dir: 'e' });
});

test('a suggested command carries a directory that is not the default', (t) => {
  const call = { flags: {}, env: {} };
  t.is(suggester({ dir: 'shoal-data' }, call)('pages'), 'shoal pages');
  t.is(suggester({ dir: "Ann's site" }, call)('pages'), `shoal pages --dir 'Ann'\\''s site'`);
});
