import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { readCrawlInput } from '../../../bin/options/crawl-input.js';
import { all } from '../../support/all.js';
import { screen } from '../print/samples.js';

async function read(t: ExecutionContext, args: string[], fileText: string, scope = 'host') {
  const dir = mkdtempSync(join(tmpdir(), 'shoal-seeds-'));
  t.teardown(() => rmSync(dir, { recursive: true }));
  const path = join(dir, 'seeds.txt');
  writeFileSync(path, fileText);
  const { output, text } = screen();
  const input = await readCrawlInput({
    out: output,
    err: output,
    env: {},
    json: false,
    args,
    flags: { seeds: [path] },
  });
  const batches = await all(input.seeds!(scope));
  return { batches, notes: text().trimEnd().split('\n') };
}

for (const [scope, allowPrivate] of [
  ['host', true],
  ['web', false],
] as const) {
  test(`under scope ${scope}, a file's seeds ${allowPrivate ? 'may' : 'may not'} be private`, async (t) => {
    t.deepEqual((await read(t, ['a.test'], 'b.test\n', scope)).batches, [
      { urls: ['https://a.test/'], allowPrivate: true },
      { urls: ['https://b.test/'], allowPrivate },
    ]);
  });
}

test('twenty bad lines are reported by number, the rest counted, and the good ones kept', async (t) => {
  const { batches, notes } = await read(t, [], `a.test\n${'ftp://x.test/\n'.repeat(23)}b.test\n`);
  t.deepEqual(batches[0]?.urls, ['https://a.test/', 'https://b.test/']);
  t.is(notes.length, 21);
  t.regex(notes[0]!, /line 2: /);
  t.regex(notes[20]!, /3 more bad lines/);
});

test('a file without a valid seed is refused before the crawl is touched', async (t) => {
  await t.throwsAsync(read(t, [], 'ftp://x.test/\n'), { code: 'BAD_USAGE', message: /no valid seed/ });
});
