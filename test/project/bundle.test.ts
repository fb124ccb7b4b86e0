import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { compiledName } from '../../bin/compiled-name.js';
import { packageFile } from '../../src/base/package-file.js';
import { IS_TESTED_NODE } from '../../src/base/tested-node.js';
import { VERSION } from '../../src/base/version.js';
import { scratchDir } from '../support/scratch.js';
import { SHOAL } from '../support/shoal.js';

const node = (...args: string[]) => spawnSync(process.execPath, args, { cwd: packageFile('.'), encoding: 'utf8' });

const preload = (code: string): string => `--import=data:text/javascript,${encodeURIComponent(code)}`;

/** Prints, as the command ends, whether V8 refused the compiled code: `undefined` if it was given none. */
const WATCH_V8 = `import vm from 'node:vm';
  vm.Script = class extends vm.Script {
    constructor(...args) { super(...args); process.on('exit', () => console.log(this.cachedDataRejected)); }
  };`;
const pretend = (name: string, value: string): string =>
  `Object.defineProperty(process, '${name}', { value: ${value} });`;

(IS_TESTED_NODE ? test : test.skip)('the Node that built the bundle takes its compiled code', (t) => {
  t.is(node(preload(WATCH_V8), SHOAL, 'version').stdout, `${VERSION}\nfalse\n`);
});

for (const [other, change] of Object.entries({
  release: pretend('version', `'${process.version}1'`),
  processor: pretend('arch', "'s390x'"),
  'build of the same release': pretend('execPath', "'/bin/sh'"),
})) {
  test(`the Node of another ${other} is given no compiled code`, (t) => {
    t.is(node(preload(WATCH_V8 + change), SHOAL, 'version').stdout, `${VERSION}\nundefined\n`);
  });
}

test('the command runs from another folder, with compiled code that V8 refuses', (t) => {
  const dir = scratchDir(t);
  for (const path of ['package.json', 'dist/bin/shoal.js', 'dist/bin/compiled-name.js', 'dist/bundle/shoal.js'])
    cpSync(packageFile(path), join(dir, path));
  writeFileSync(join(dir, 'dist/bundle', compiledName()), 'not compiled code');
  t.is(node(preload(WATCH_V8), join(dir, 'dist/bin/shoal.js'), 'version').stdout, `${VERSION}\ntrue\n`);
});

for (const [how, change] of Object.entries({ with: '', without: pretend('arch', "'s390x'") })) {
  test(`a bug's trace names source files and lines, ${how} compiled code`, (t) => {
    const fault = 'Object.defineProperty(process, "argv", { value: { 2: "version", slice: () => null } });';
    const { stderr } = node(preload(change + fault), SHOAL);
    t.regex(stderr, /This is a bug in shoal/);
    t.notRegex(stderr, /evalmachine|bundle\/shoal\.js/);
    const line = Number(/at dispatch\d* \(bin\/main\.ts:(\d+)\)/.exec(stderr)?.[1]);
    t.regex(readFileSync(packageFile('bin/main.ts'), 'utf8').split('\n')[line - 1] ?? stderr, /function dispatch/);
  });
}

test("a bundled package's licence goes with it", (t) => {
  const read = (path: string) => readFileSync(packageFile(path), 'utf8');
  t.true(read('dist/bundle/LICENSES.txt').includes(read('node_modules/undici/LICENSE').trim()));
});
