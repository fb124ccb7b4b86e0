import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { BlockList, readBlockList } from '../../../src/settings/block-list.js';
import { parseFilter } from '../../../src/settings/filter-file.js';
import { scratchDir } from '../../support/scratch.js';

async function listOf(t: ExecutionContext, content: string | Buffer) {
  const path = join(scratchDir(t), 'hosts');
  writeFileSync(path, content);
  return new BlockList(await readBlockList(path, 'The file'));
}

test('a block list is read in each usual form', async (t) => {
  const lines = [
    'Domain',
    '# ads',
    '127.0.0.1 localhost',
    '0.0.0.0\tA.test b.test # two',
    '*.c.test',
    '||d.test^',
    '"https://bücher.test/"',
  ];
  const list = await listOf(t, Buffer.from(`\ufeff${lines.join('\r\n')}`, 'utf16le'));
  const blocked = ['a.test', 'a.test.', 'b.test', 'c.test', 'x.y.c.test', 'x.d.test', 'xn--bcher-kva.test'];
  const free = ['localhost', '127.0.0.1', 'x.a.test', 'test', 'xc.test'];
  t.deepEqual(
    [...blocked, ...free].filter((host) => list.has(host)),
    blocked,
  );
});

test('a rule for less than a host does not block the host', async (t) => {
  for (const line of ['a.test/ads', 'a.test##.banner', '@@||a.test^', 'a.test:8080']) {
    await t.throwsAsync(listOf(t, `b.test\n${line}\n`), { message: /line 2: .* is not a host/ });
  }
});

test('a filter has one spelling, and a doubtful rule is refused', (t) => {
  t.is(parseFilter('# no\n Cheap\u00a0 Pills \n\n"Rating = Adult"\nre:\\bV1\n'), 'cheap pills\nrating=adult\nre:\\bV1');
  for (const text of ['re:(', 're:a*', 'rating=kids', 'one, two, three']) {
    t.throws(() => parseFilter(text), { message: /^Line 1/ });
  }
});

test('a block list with no host is refused', async (t) => {
  await t.throwsAsync(listOf(t, '# nothing\n'), { message: /names no host/ });
});
