import { gzipSync } from 'node:zlib';
import anyTest from 'ava';
import { IS_TESTED_NODE } from '../../../../src/base/tested-node.js';
import { MAX_SYNC_OUTPUT_BYTES, quickGunzip } from '../../../../src/web/http/quick-gunzip.js';

const test = IS_TESTED_NODE ? anyTest : anyTest.skip;

const TEXT = Buffer.from('<p>A page.</p>'.repeat(500));
const PACKED = gzipSync(TEXT);
const CAP = 10_000_000;

function withSize(size: number): Buffer {
  const body = Buffer.from(PACKED);
  body.writeUInt32LE(size, body.length - 4);
  return body;
}

// Fails on a Node whose zlib handle has changed. Crawls would still be right there, only slower.
test('a well-formed body is unpacked, with or without a file name', (t) => {
  const named = Buffer.concat([PACKED.subarray(0, 10), Buffer.from('a.html\0'), PACKED.subarray(10)]);
  named[3] = 0x08;
  for (const body of [PACKED, named]) t.deepEqual(quickGunzip(body, CAP), TEXT);
});

for (const [title, body, cap = CAP] of [
  ['text', TEXT],
  ['a cut body', PACKED.subarray(0, -12)],
  ['two members', Buffer.concat([PACKED, PACKED])],
  ['a corrupt stream', Buffer.concat([PACKED.subarray(0, 10), Buffer.alloc(20, 0xff), PACKED.subarray(-8)])],
  ['a size that is too small', withSize(10)],
  ['a size that is too large', withSize(TEXT.length + 1)],
  ['a body over the cap', PACKED, TEXT.length - 1],
  ['a body that would block for long', gzipSync(Buffer.alloc(MAX_SYNC_OUTPUT_BYTES + 1))],
] as const) {
  test(`it declines ${title}, and unpacks the next body`, (t) => {
    t.is(quickGunzip(body, cap), undefined);
    t.deepEqual(quickGunzip(PACKED, CAP), TEXT);
  });
}
