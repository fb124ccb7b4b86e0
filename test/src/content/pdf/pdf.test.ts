import test from 'ava';
import { PDF_LIMITS, pdfReader } from '../../../../src/content/pdf/reader.js';
import { readContent } from '../../../../src/content/read/content.js';
import { drawn, LOCKED_PDF, pdfOf } from '../../../support/pdf.js';

const read = (body: Buffer) => readContent(body, { url: 'http://a.test/a.pdf', type: 'application/pdf' });
const WHOLE = pdfOf([drawn(['Herring'])]);

for (const [title, pages, paragraphs] of [
  [
    'a broken word is joined',
    [drawn(['The boats leave the har-', 'bour at dawn.'])],
    ['The boats leave the harbour at dawn.'],
  ],
  [
    'a hyphen stays where the file spells the word so',
    [drawn(['A deep-sea net takes deep-', 'sea fish.'])],
    ['A deep-sea net takes deep-sea fish.'],
  ],
  ['a ligature is its letters', [drawn(['A \x01ne \x01sh'])], ['A fine fish']],
  [
    'a gap parts paragraphs',
    [drawn(['One fish and', 'then another', 'and a third', '', 'Two boats'])],
    ['One fish and then another and a third', 'Two boats'],
  ],
  [
    'columns are read in turn',
    [drawn(['The left side', 'runs on into']) + drawn(['the right side', 'and ends.'], { x: 320 })],
    ['The left side runs on into the right side and ends.'],
  ],
  [
    'a sentence runs over a page',
    [drawn(['It starts here and']), drawn(['ends there.'])],
    ['It starts here and ends there.'],
  ],
  ['markup stays text', [drawn(['<script>a &amp; b</script>'])], ['<script>a &amp; b</script>']],
] as const) {
  test(`in a PDF, ${title}`, async (t) => {
    t.deepEqual((await read(pdfOf(pages))).text?.split(/\n+/), [...paragraphs]);
  });
}

test('a PDF has a title, headings and code', async (t) => {
  const page =
    drawn(['Nets'], { size: 20, y: 740 }) +
    drawn(['A net is mended on the quay.']) +
    drawn(['mend(net)', 'cast(net)'], { y: 660, font: 'Code' });
  const content = await read(pdfOf([page], { title: 'The </title> manual' }));
  t.is(content.title, 'The </title> manual');
  t.true(content.markdown(0)?.endsWith('# Nets\n\nA net is mended on the quay.\n\n```\nmend(net)\ncast(net)\n```\n'));
  t.is((await read(pdfOf([page], { title: 'nets.dvi' }))).title, 'Nets');
});

for (const [fault, body] of [
  ['pdf-scanned', pdfOf(['q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q'])],
  ['pdf-locked', LOCKED_PDF],
  ['pdf-damaged', Buffer.from('%PDF-1.4\nnothing of the kind\n%%EOF\n')],
  ['pdf-cut', WHOLE.subarray(0, WHOLE.length / 2)],
] as const) {
  test(`a PDF without text says ${fault}`, async (t) => {
    t.like(await read(body), { text: '', fault: [fault] });
  });
}

test('a PDF that unpacks past the limit of memory costs only itself', async (t) => {
  const bomb = pdfOf([Buffer.concat([Buffer.alloc(40_000_000, ' '), Buffer.from(drawn(['Late']))])]);
  const readPdf = pdfReader({ ...PDF_LIMITS, pdfiumMb: 32 });
  const [first, second] = await Promise.all([readPdf(bomb), readPdf(WHOLE)]);
  t.is(first.fault, 'pdf-costly');
  t.deepEqual(second.blocks, [{ tag: 'p', text: 'Herring' }]);
});

test('a PDF is given up at its deadline', async (t) => {
  t.is((await pdfReader({ ...PDF_LIMITS, deadlineMs: 0 })(WHOLE)).fault, 'pdf-costly');
});
