import test from 'ava';
import { FileTransfer } from '../../../shards/membership/file-transfer.js';
import { MemoryFiles } from '../../support/memory-files.js';

test('an heir that is sent a copy of its own file says that it has it, and leaves it as it is', async (t) => {
  const name = 'disk-00000.warc.gz';
  const files = new MemoryFiles();
  await files.append(name, [Buffer.from('whole')]);
  const fileTransfer = new FileTransfer(
    { meta: { now: { disk: 'disk' } } } as any,
    files,
    {} as any,
    () => undefined,
    () => {},
  );
  t.deepEqual(await fileTransfer.receive({ name, offset: 0, bytes: Buffer.alloc(0) }), { length: 5 });
  await t.throwsAsync(fileTransfer.receive({ name, offset: 5, bytes: Buffer.from('more') }), { code: 'FILE_REFUSED' });
  t.is(await files.size(name), 5);
});
