// Times short runs of the command from start to exit, beside a Node that does nothing. Runs inside bench/serve.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../src/base/package-file.js';

const RUNS = 11;
const SHOAL = packageFile('dist/bin/shoal.js');

if (!process.env.SEEDS)
  throw new Error('There is no site to crawl. Run this through: make bench ONLY=shoal SITES=manuals');
const [seed = ''] = readFileSync(process.env.SEEDS, 'utf8').split('\n');
const dir = mkdtempSync(join(tmpdir(), 'shoal-start-up-'));

const cases = [
  { name: '10-page crawl', args: [SHOAL, 'crawl', seed, '--max-pages', '10', '--dir', dir], targetS: 0.5 },
  { name: '--help', args: [SHOAL, '--help'], targetS: 0.15 },
  { name: 'Node alone', args: ['--eval', ''] },
].map((row) => ({ ...row, seconds: [] as number[] }));

for (let run = 0; run < RUNS; run++) {
  for (const { args, seconds } of cases) {
    const startedMs = performance.now();
    execFileSync(process.execPath, args, { stdio: 'pipe' });
    seconds.push((performance.now() - startedMs) / 1000);
    rmSync(dir, { recursive: true, force: true });
  }
}

console.log('| Start to exit | Runs | Wall s | Target       |');
console.log('| ------------- | ---: | -----: | ------------ |');
for (const { name, seconds, targetS } of cases) {
  const median = seconds.sort((a, b) => a - b)[RUNS >> 1] as number;
  const target = targetS === undefined ? '' : `${targetS}, ${median < targetS ? 'met' : 'missed'}`;
  console.log(
    `| ${name.padEnd(13)} | ${`${RUNS}`.padStart(4)} | ${median.toFixed(3).padStart(6)} | ${target.padEnd(12)} |`,
  );
}
if (process.env.NODE_EXTRA_CA_CERTS)
  console.log('\nNODE_EXTRA_CA_CERTS is set, which makes Node itself slower to start. Unset it to leave that out.');
