import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { packageFile } from '../../src/base/package-file.js';
import { scratchDir } from '../support/scratch.js';

function lint(t: ExecutionContext, file: string, source: string) {
  const root = scratchDir(t);
  for (const folder of ['src', 'shards', 'cluster', 'bin', dirname(file)])
    mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, file), source);
  return spawnSync(process.execPath, ['--import=tsx', packageFile('scripts/layers.ts'), root], { encoding: 'utf8' });
}

for (const [title, file, source, fault] of [
  [
    'a type from a higher folder',
    'shards/model/a.ts',
    "import type { B } from '../visit/b.js';",
    /above shards\/model\//,
  ],
  ['a higher top folder', 'src/warc/a.ts', "export {\n  b,\n} from '../../shards/model/b.js';", /above src\/warc\//],
  ['a late import', 'cluster/client/a.ts', "await import('../answers/rank/b.js');", /above cluster\/client\//],
  ['a folder that has no layer', 'shards/new/a.ts', '', /is in no layer/],
] as const) {
  test(`the linter refuses ${title}`, (t) => {
    const { status, stderr } = lint(t, file, source);
    t.is(status, 1);
    t.regex(stderr, fault);
  });
}

test('the linter lets an import go down', (t) => {
  t.like(lint(t, 'shards/visit/a.ts', "import { b } from '../model/b.js';"), { status: 0, stderr: '' });
});

test("each step of a URL's way is a function of the file that the architecture names", (t) => {
  const steps = [
    ...readFileSync(packageFile('docs/architecture.md'), 'utf8').matchAll(/^\| \d+\. \w+ \| `(\w+)` \| `(.+?)`/gm),
  ];
  t.true(steps.length > 10);
  for (const [, name, file] of steps) {
    t.regex(
      readFileSync(packageFile(file!), 'utf8'),
      new RegExp(`(function\\*? |^  (async )?#?)${name}\\(`, 'm'),
      name,
    );
  }
});
