import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { packageFile } from '../../src/package-file.js';
import { VERSION } from '../../src/version.js';
import { scratchDir } from '../support/scratch.js';

const node = (...args: string[]) => spawnSync(process.execPath, args, { cwd: packageFile('.'), encoding: 'utf8' });

test('the Node that built the bundle takes its compiled code', (t) => {
  const script = `const cachedData = fs.readFileSync('dist/bundle/shoal.v8');
    new vm.Script(fs.readFileSync('dist/bundle/shoal.js', 'utf8'), { cachedData }).cachedDataRejected`;
  t.is(node('--print', script).stdout, 'false\n');
});

test('the command runs from another folder, with compiled code that V8 refuses', (t) => {
  const dir = scratchDir(t);
  for (const path of ['package.json', 'dist/bin/shoal.js', 'dist/bundle/shoal.js'])
    cpSync(packageFile(path), join(dir, path));
  writeFileSync(join(dir, 'dist/bundle/shoal.v8'), 'from another version of Node');
  t.is(node(join(dir, 'dist/bin/shoal.js'), 'version').stdout, `${VERSION}\n`);
});

test("a bundled package's licence goes with it", (t) => {
  const read = (path: string) => readFileSync(packageFile(path), 'utf8');
  t.true(read('dist/bundle/LICENSES.txt').includes(read('node_modules/undici/LICENSE').trim()));
});
