import test from 'ava';
import { charsetOf, decodeText } from '../../../../src/text/charset.js';
import { type ContentType, contentTypeOf, parseMimeType } from '../../../../src/web/http/content-type.js';
import { conformanceJson, conformanceTest } from '../../../support/conformance.js';

const charsetIn = (type: ContentType | undefined) => charsetOf(type?.label ?? '');

conformanceTest('a MIME type parses as web-platform-tests expect', (t) => {
  const cases = conformanceJson('sniff/mime-types.json').filter((entry: unknown) => typeof entry !== 'string');
  for (const { input, output, encoding } of cases) {
    const type = parseMimeType(input);
    t.is(type?.essence, output?.split(';')[0], input);
    if (encoding !== undefined) t.is(charsetIn(type), encoding?.toLowerCase(), input);
  }
});

conformanceTest('repeated Content-Type headers combine as web-platform-tests expect', (t) => {
  for (const { contentType, documentContentType, encoding } of conformanceJson('sniff/content-types.json')) {
    const type = contentTypeOf(contentType);
    t.deepEqual([type?.essence, charsetIn(type)], [documentContentType, encoding?.toLowerCase()], `${contentType}`);
  }
});

for (const [charset, bytes, text] of [
  ['utf-8', '\xEF\xBB\xBFcaf\xC3\xA9\xFF', 'café\ufffd'],
  ['latin1', '\x80\x81\xE9', '€\x81é'],
  ['utf-16be', '\xFE\xFF\x04\x14', 'Д'],
  ['shift_jis', '\x95\x5C', '表'],
  ['euc-kr', '\x81\x41', '갂'],
  ['gb2312', '\xD6\xD0\x81\x30\x81\x30', '中\x80'],
  ['iso-2022-jp', '\x1B$B$"\x1B(Ba', 'あa'],
  ['iso-8859-8-i', '\xE0', 'א'],
  ['iso-8859-16', '\xAA', 'Ș'],
  ['koi8-u', '\xAE', 'ў'],
  ['x-mac-cyrillic', '\x80', 'А'],
  ['x-user-defined', '\x80', '\uf780'],
  ['nonsense', '\xC3\xA9', 'é'],
] as const) {
  test(`text in ${charset} is decoded`, (t) => t.is(decodeText(Buffer.from(bytes, 'latin1'), charset), text));
}

test('every legacy charset has a decoder', (t) => {
  const labels = [
    ...[2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15].map((part) => `iso-8859-${part}`),
    ...[874, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
    ...['ibm866', 'koi8-r', 'macintosh', 'big5', 'euc-jp', 'gb18030'],
  ];
  for (const label of labels) t.notRegex(decodeText(Buffer.of(0xe1, 0xe1), label), /\ufffd/, label);
});
