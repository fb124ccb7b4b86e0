import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { packageFile } from '../../src/base/package-file.js';
import { scratchDir } from '../support/scratch.js';

const awk = (script: string, input: string, ...args: string[]) =>
  spawnSync('awk', [...args, '-f', packageFile(script)], { input, encoding: 'utf8' });

for (const [title, log, status, line] of [
  ['a clean run', '  ✔ 3 tests failed\n  ─\n\n  12 tests passed\n  1 test skipped', 0, '12 passed, 0 failed'],
  ['failures', '  2 tests failed\n  1 test passed\n  1 uncaught exception', 2, '1 passed, 3 failed'],
  ['a timeout', '  5 tests passed\n  2 tests remained pending after a timeout', 2, '5 passed, 2 failed'],
  ['two runs', '  ✔ a\n  1 test passed\nTesting on Node 24…\n  ✔ a\n  ✔ b\n  2 tests passed', 0, '3 passed, 0 failed'],
  [
    'a failed first run',
    '  ✔ a\n  1 test failed\nTesting on Node 24…\n  ✔ a\n  1 test passed',
    1,
    '2 passed, 1 failed',
  ],
  ['a failed second run', '  5 tests passed\nTesting on Node 24…\n  ✔ a\n  1 test failed', 1, '6 passed, 1 failed'],
  ['a second run that never starts', '  5 tests passed\nTesting on Node 24…\nnpm error', 1, '5 passed, 1 failed'],
  ['a failed build', 'error TS2304', 2, '0 passed, 1 failed'],
  ['no tests', '', 0, '0 passed, 1 failed'],
] as const) {
  test(`CI counts ${title}`, (t) => {
    const run = awk('.ci/count.awk', log, '-v', `status=${status}`);
    t.deepEqual([run.stdout, run.status], [`${line}\n`, line.endsWith(' 0 failed') ? 0 : 1]);
  });
}

test("the benchmark's table holds medians, and the ratio of shoal on each Node to each peer", (t) => {
  const shoal = (rate: number) => `shoal@20 pages 7 pages_per_cpu_s ${rate} store_bytes 70 warc_bytes 1400`;
  const figures = [...[900, 1000, 80].map(shoal), 'shoal@24 pages_per_cpu_s 1200', 'wget pages_per_cpu_s 300'];
  const { stdout } = awk('bench/table.awk', figures.join('\n'));
  t.regex(stdout, /\| shoal, Node 20 +\| +3 \| +7 \|.* 900 \|/);
  t.regex(stdout, /\| wget .* 300 \| +3\.00 \| +4\.00 \|\n/);
  t.regex(stdout, /10 in the store, 200 in WARC/);
});

test('make crawl hands over a URL untouched', (t) => {
  const dir = scratchDir(t);
  copyFileSync(packageFile('Makefile'), join(dir, 'Makefile'));
  mkdirSync(join(dir, 'dist/bin'), { recursive: true });
  writeFileSync(join(dir, 'dist/bin/shoal.js'), 'console.log(JSON.stringify(process.argv.slice(2)))');
  const url = 'http://a.test/o\'hara?a=1&b="2"&$top=$(x)`y` z;#f';
  const args = ['-s', '--old-file=build', 'crawl', `URL=${url}`, "ARGS=--exclude 're:a b$'"];
  const { stdout } = spawnSync('make', args, { cwd: dir, encoding: 'utf8' });
  t.deepEqual(JSON.parse(stdout), ['crawl', url, '--exclude', 're:a b$']);
});

test('too old a Node is named', (t) => {
  const dir = scratchDir(t);
  writeFileSync(join(dir, 'node'), '#!/bin/sh\necho v20.9.0', { mode: 0o755 });
  const env = { PATH: `${dir}:${process.env.PATH}` };
  const run = spawnSync(packageFile('scripts/check-node'), { env, encoding: 'utf8' });
  t.is(run.status, 1);
  t.regex(run.stderr, /or newer.*this is 20\.9\.0/);
  t.is(spawnSync(packageFile('scripts/check-node')).status, 0);
});
