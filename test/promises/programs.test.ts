// A program that was written against a release works with every later one.
// data.test.ts holds the JSON fields of the commands that read.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { tsImport } from 'tsx/esm/api';
import { losses } from './losses.js';
import { type Answer, FIXTURES, kept, RELEASES, ROOT, Shoal, scratch, unpack } from './outside.js';
import { runSteps } from './steps.js';
import { at, NET, startWeb } from './web.js';

const shoal = new Shoal();

/** What a tool of the project has to complain of. */
const complaintsOf = (tool: string, ...args: string[]) =>
  new Promise<string>((resolve) => {
    execFile(join(ROOT, 'node_modules/.bin', tool), args, { cwd: ROOT }, (error, stdout) => {
      resolve(error ? stdout + error.message : '');
    });
  });

/** A description without its prose, and with its references written out, since a program sees neither. */
function contractOf(part: any, whole: any, isNames = false): unknown {
  if (Array.isArray(part)) return part.map((item) => contractOf(item, whole));
  if (typeof part !== 'object' || part === null) return part;
  if (part.$ref) return contractOf(whole.components.schemas[part.$ref.split('/').at(-1)], whole);
  const entries = Object.entries(part).filter(([key]) => isNames || !['description', 'summary'].includes(key));
  return Object.fromEntries(entries.map(([key, value]) => [key, contractOf(value, whole, key === 'properties')]));
}

for (const release of RELEASES) {
  test(`${release}: every command takes the flags that it took`, async (t) => {
    for (const { name, valued, switches } of kept(release, 'commands.json')) {
      const flags = [
        ...valued.map((flag: string) => `--${flag}=value`),
        ...switches.flatMap((flag: string) => [`--${flag}`, `--no-${flag}`]),
      ];
      // The first fault is the one that is named, so the command does not run.
      const { code, stderr } = await shoal.run(name, ...flags, '--never-a-flag');
      t.regex(stderr, /--never-a-flag/, name);
      t.is(code, 2);
    }
  });

  test(`${release}: the commands that act end as they did, and print the fields that they printed`, async (t) => {
    const present = await runSteps(shoal, t);
    for (const { ask, code, value } of kept(release, 'steps.json') as Answer[]) {
      const name = ask.join(' ');
      const answer = present.find((each) => each.ask.join(' ') === name)!;
      t.is(answer.code, code, name);
      t.true(answer.value.length > 0 || value.length === 0, name);
      t.deepEqual(losses({ value }, answer, ['value'], name), []);
    }
  });

  test(`${release}: every route takes and gives what it did`, async (t) => {
    const { call } = await shoal.serve(t, unpack(t, release, 'cluster'));
    const [released, present] = [kept(release, 'openapi.json'), (await call('GET', '/openapi.json')).value];
    t.deepEqual(losses(contractOf(released.paths, released), contractOf(present.paths, present)), []);
  });

  test(`${release}: buf finds no breaking change in the protos`, async (t) => {
    // PACKAGE lets a message move to another file.
    const config = JSON.stringify({ version: 'v2', modules: [{ path: 'proto' }], breaking: { use: ['PACKAGE'] } });
    const image = join(FIXTURES, release, 'protos.binpb');
    t.is(await complaintsOf('buf', 'breaking', '--config', config, '--against', image), '');
  });

  test(`${release}: a program that uses the whole library compiles and runs`, async (t) => {
    const program = join(FIXTURES, release, 'program.ts');
    const options = '--noEmit --strict --module nodenext --target es2022 --skipLibCheck --typeRoots none'.split(' ');
    t.is(await complaintsOf('tsc', ...options, program), '');

    const { run } = await tsImport(pathToFileURL(program).href, import.meta.url);
    const { dns } = await startWeb(t, 2);
    const stored = unpack(t, release, 'embedded');
    t.deepEqual(
      await run({ stored, dir: scratch(t), seed: at('blog'), known: at('shop', '/herring'), dns, net: NET }),
      {
        crawled: ['The blog', 'Post 1 of the blog', 'Post 2 of the blog'],
        forbidden: [at('shop', '/secret/plans')],
        known: { title: 'Herring', data: { heading: 'Herring' }, links: [at('shop')], hasPrice: true },
        found: true,
        shards: ['shard-1'],
        refusal: 'BAD_SETTING',
      },
    );
  });
}
