import { Writable } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import test from 'ava';
import { forTerminal } from '../../../bin/print/body.js';
import { PAGE_COLUMNS } from '../../../bin/print/page.js';
import { progressLine, timeLeftMs } from '../../../bin/print/progress.js';
import { Output } from '../../../bin/terminal/output.js';
import { printList } from '../../../bin/terminal/table.js';
import { captureAt } from '../../../cluster/client/find-page.js';
import { pageJson } from '../../../cluster/client/page-row.js';
import { statusJson } from '../../../cluster/client/status.js';
import { fit, jsonLine } from '../../../src/text/display.js';
import { aPage, aStatus, screen, streamOf } from './samples.js';

const ODD_TITLE = 'a\tb\nc\x1b[2J\u202ed\x9b\u2028e';
const pages = [aPage('http://a.test/', { status: 200, bytes: 5120, title: ODD_TITLE })];

test('a pipe gets one tab-separated line a row, without control characters', async (t) => {
  const { output, text } = screen(undefined, {});
  await printList({ out: output, json: false }, pages, PAGE_COLUMNS, pageJson);
  t.is(text(), 'FETCHED\t200\t5120\thttp://a.test/\ta b c\ufffd[2Jd\ufffd e\n');
});

test('a terminal gets a table with one heading, however long it is', async (t) => {
  const { output, text } = screen(100);
  await printList({ out: output, json: false }, Array(450).fill(pages[0]), PAGE_COLUMNS, pageJson);
  const [heading, ...rows] = text().trimEnd().split('\n');
  t.is(heading, 'OUTCOME  STATUS    SIZE  URL             TITLE OR REASON');
  t.deepEqual(rows, Array(450).fill('FETCHED     200  5.12kB  http://a.test/  a b c\ufffd[2Jd\ufffd e'));
});

test('only a terminal without NO_COLOR gets colour', (t) => {
  const outputs = [screen(80, {}), screen(80, { NO_COLOR: '1' }), screen(undefined, {})];
  const texts = outputs.map(({ output }) => output.paint('red', 'x'));
  t.deepEqual(texts, ['\x1b[31mx\x1b[0m', 'x', 'x']);
});

test('JSON escapes what a terminal would act on, and loses nothing', (t) => {
  t.regex(jsonLine(ODD_TITLE), /^[ -~]+\n$/);
  t.is(JSON.parse(jsonLine(ODD_TITLE)), ODD_TITLE);
});

test('JSON has the documented keys, null where absent', (t) => {
  const json = JSON.parse(jsonLine(pageJson(aPage('http://a.test/'))));
  const keys = 'url outcome reason status type charset depth via title bytes responseMs fetchedAt redirectTo';
  t.is(Object.keys(json).join(' '), `${keys} duplicateOf truncated noindex inSitemap lastmod reasonCode`);
  t.is(json.fetchedAt, null);
  t.is(statusJson(aStatus()).stopReason, null);
});

test('a crawl that has ended has no rate', (t) => {
  const rateWhen = (state: string) => statusJson(aStatus({ state, rate: 9 })).rate;
  t.deepEqual(['running', 'finished', 'stopped'].map(rateWhen), [9, 0, 0]);
});

test('a wide character takes two columns', (t) => t.is(fit('魚の群れです', 6), '魚の…'));

function numbers() {
  const source = { made: 0, lines: lines() };
  async function* lines() {
    while (source.made < 1000) yield `${++source.made}\n`;
  }
  return source;
}

test('a reader that does not read holds the writer back', async (t) => {
  const source = numbers();
  void new Output(new Writable({ highWaterMark: 4, write() {} }), {}).writeAll(source.lines);
  await turn();
  t.is(source.made, 2);
});

const failing = (code: string) =>
  new Output(new Writable({ write: (_chunk, _encoding, done) => done(Object.assign(new Error(code), { code })) }), {});

test('a reader that has left ends a list quietly', async (t) => {
  const source = numbers();
  await failing('EPIPE').writeAll(source.lines);
  t.true(source.made <= 2);
});

test('a full disk under the output is an error', async (t) => {
  await t.throwsAsync(failing('ENOSPC').writeAll(numbers().lines), { code: 'OUTPUT_FAILED' });
});

const running = aStatus({ state: 'running', fetched: 1200, pages: 1200, queued: 600, rate: 10 });

test('the progress line drops whole parts to fit', (t) => {
  t.is(progressLine(running, 5000, {}, 80), '1,200 fetched · 600 queued · 5kB · 10/s · 5s · about 1m left');
  t.is(progressLine(running, 5000, {}, 45), '1,200 fetched · 600 queued · about 1m left');
});

test('the time left ends at the nearest limit', (t) => {
  t.is(timeLeftMs(running, 5000, { maxPages: 1300 }), 10_000);
  t.is(timeLeftMs(running, 5000, { maxTimeMs: 8000 }), 3000);
  t.is(timeLeftMs({ ...running, rate: 0 }, 5000, {}), undefined);
});

async function shown(type: string, charset: string | undefined, latin1: string) {
  const { output, text } = screen(80);
  const body = streamOf([Buffer.from(latin1, 'latin1')]);
  await output.writeAll(forTerminal(aPage('http://a.test/', { type, charset }), body));
  return text();
}

test('a terminal gets a body as decoded text, and never binary', async (t) => {
  t.is(await shown('text/html', 'windows-1252', 'caf\xe9\r\n\x1b[2J'), 'café\n\ufffd[2J\n');
  await t.throwsAsync(shown('image/png', undefined, 'PNG'), { code: 'BINARY_BODY' });
  await t.throwsAsync(shown('application/wasm', undefined, '\0asm'), { code: 'BINARY_BODY' });
});

test('cat takes the last copy at or before the time, or says why there is none', (t) => {
  const history = [10, 20].map((atMs) => ({ atMs, file: 'f', offset: 0, length: 1, digest: 'd', status: 200 }));
  const page = aPage('http://a.test/', { history });
  t.deepEqual(
    [undefined, 20, 19].map((atMs) => captureAt(page, atMs).atMs),
    [20, 20, 10],
  );
  t.throws(() => captureAt(page, 9), { message: /no copy that old/ });
  const refused = aPage('http://a.test/', { outcome: 'BLOCKED', reason: 'The host is blocked.' });
  t.throws(() => captureAt(refused, undefined), { message: /BLOCKED: The host is blocked\.$/ });
});
