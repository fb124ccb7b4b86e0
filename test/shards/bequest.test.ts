import test from 'ava';
import { Bequest } from '../../shards/upkeep/bequest.js';
import { MemoryFiles } from '../support/memory-files.js';

test('an heir that is sent a copy of its own file says that it has it, and leaves it as it is', async (t) => {
  const name = 'disk-00000.warc.gz';
  const files = new MemoryFiles();
  await files.append(name, [Buffer.from('whole')]);
  const bequest = new Bequest(
    { meta: { disk: 'disk' } } as any,
    files,
    {} as any,
    () => undefined,
    () => {},
  );
  t.deepEqual(await bequest.receive({ name, offset: 0, bytes: Buffer.alloc(0) }), { length: 5 });
  await t.throwsAsync(bequest.receive({ name, offset: 5, bytes: Buffer.from('more') }), { code: 'FILE_REFUSED' });
  t.is(await files.size(name), 5);
});
