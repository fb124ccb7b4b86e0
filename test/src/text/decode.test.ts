import { Readable } from 'node:stream';
import test from 'ava';
import iconv from 'iconv-lite';
import { splitLines } from '../../../src/text/lines.js';
import { nearest } from '../../../src/text/nearest.js';
import { textOf } from '../../../src/text/text-file.js';

function inChunks(bytes: Buffer, size: number) {
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, i) => bytes.subarray(i * size, (i + 1) * size)));
}

async function decoded(bytes: Buffer, size = 1000) {
  let text = '';
  for await (const piece of textOf(inChunks(bytes, size), 'The file')) text += piece;
  return text;
}

const TEXT = 'https://example.com/café – 5 €\n'.repeat(40);

for (const encoding of ['utf-8', 'utf-16le', 'utf-16be', 'utf-32le', 'utf-32be', 'windows-1252']) {
  test(`${encoding} is decoded however it is split`, async (t) => {
    const marks = encoding === 'utf-8' ? [true, false] : [true];
    for (const addBOM of marks) {
      for (const size of [1, 7, 10_000]) t.is(await decoded(iconv.encode(TEXT, encoding, { addBOM }), size), TEXT);
    }
  });
}

test('UTF-8 is read after any length of ASCII', async (t) => {
  const text = `${'https://example.com/\n'.repeat(20_000)}café`;
  t.true((await decoded(Buffer.from(text), 65_536)) === text);
});

test('UTF-16 without its mark is refused, not misread', async (t) => {
  await t.throwsAsync(decoded(Buffer.from(TEXT, 'utf16le')), { code: 'NOT_TEXT', message: /UTF-8/ });
});

test('a long run without ASCII is not cut inside a character', async (t) => {
  t.is(await decoded(Buffer.from('魚'.repeat(9000))), '魚'.repeat(9000));
});

for (const [title, start, message] of [
  ['a spreadsheet', 'PK\x03\x04', /spreadsheet.*CSV/],
  ['gzip', '\x1f\x8b', /gunzip/],
  ['an unknown binary file', '\x7fELF', /binary/],
] as const) {
  test(`${title} is refused from its first bytes`, async (t) => {
    async function* endless() {
      yield Buffer.from(start, 'latin1');
      for (;;) yield Buffer.alloc(10_000);
    }
    await t.throwsAsync(textOf(endless(), 'The file')[Symbol.asyncIterator]().next(), {
      code: 'NOT_TEXT',
      message,
    });
  });
}

test('lines are the same however the text is split, and long ones are cut', async (t) => {
  const text = 'a\r\nb\rc\n\nd\r\r\n0123456789\r\re';
  for (const pieces of [[text], [...text]]) {
    const lines: string[] = [];
    for await (const batch of splitLines(Readable.from(pieces), 5)) {
      lines.push(...batch.map((line) => `${line.number}:${line.text}${line.tooLong ? '…' : ''}`));
    }
    t.deepEqual(lines, ['1:a', '2:b', '3:c', '4:', '5:d', '6:01234…', '7:', '8:e']);
  }
});

for (const [typed, meant] of [
  ['max-page', 'max-pages'],
  ['MaxPages', 'max-pages'],
  ['dealy', 'delay'],
  ['depth', 'max-depth'],
  ['colour', undefined],
  ['x', undefined],
] as const) {
  test(`the name nearest to ${typed} is ${meant}`, (t) => {
    t.is(nearest(typed, ['max-pages-per-host', 'max-pages', 'max-depth', 'delay', 'ca']), meant);
  });
}
