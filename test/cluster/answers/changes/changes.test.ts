import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { changesOf, tellChanges } from '../../../../cluster/answers/changes/changes.js';
import { Cursor } from '../../../../cluster/answers/changes/cursor.js';
import { compileIgnored, withoutNoise } from '../../../../cluster/answers/changes/noise.js';
import { textDiff } from '../../../../cluster/answers/changes/text-diff.js';
import { Webhook } from '../../../../cluster/answers/changes/webhook.js';
import { openClient } from '../../../../cluster/client/open.js';
import { Sqlite } from '../../../../src/base/sqlite.js';
import { compileSelector } from '../../../../src/content/dom/selector.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal } from '../../../support/shoal.js';
import { startSite } from '../../../support/site.js';

for (const [before, after, isChange] of [
  ['Last updated: 2026-01-01T10:00:00Z', 'Last updated: 2026-02-03T11:12:13Z', false],
  ['Last updated on Feb 08, 2023.', 'Last updated on March 9th, 2024.', false],
  ['Last modified Mon, 05 Jan 2026 10:00:00 GMT', 'Last modified Tue, 06 Jan 2026 11:00:01 GMT', false],
  ['This page last modified on 2022-01-08 05:02:57 UTC', 'This page last modified on 2023-11-18 15:02:50 UTC', false],
  ['Page generated in 0.031 seconds', 'Page generated in 0.2 seconds', false],
  ['Updated 5 minutes ago', 'Updated an hour ago', false],
  ['csrf_token=abcd', 'csrf_token=x9y8', false],
  ['Ref 9f86d081884c7d659a2f', 'Ref 60303ae22b998861bce3', false],
  ['Key dGhpcyBpcyBhIHRva2VuIDE5', 'Key Zm9vYmFyIGJheiBxdXV4IDQy', false],
  ['123e4567-e89b-12d3-a456-426614174000', '00000000-e89b-12d3-a456-426614174999', false],
  ['Price: $10', 'Price: $12', true],
  ['Last updated 2026-01-01 10 EUR', 'Last updated 2026-01-02 12 EUR', true],
  ['The fair opens on 3 May 2026', 'The fair opens on 4 May 2026', true],
  ['The house was built in May 1990', 'The house was built in May 1991', true],
  ['Token: 10.50', 'Token: 11.50', true],
  ['Get shoal-1.2.3-linux-x86_64-gnu-build7', 'Get shoal-1.2.3-linux-x86_64-gnu-build8', true],
  ['SHA-256 9f86d081884c7d659a2f', 'SHA-256 60303ae22b998861bce3', true],
] as const) {
  test(`"${before}" to "${after}" is ${isChange ? 'a' : 'no'} change`, (t) => {
    t.is(withoutNoise(before) !== withoutNoise(after), isChange);
  });
}

test('a diff past its limits is one replacement, cut to size', (t) => {
  const lines = (word) => ['same', ...Array.from({ length: 9000 }, (_, at) => `${word} ${at}`)];
  const [before, after] = ['old', 'new'].map((word) => lines(word).map((shown) => ({ shown, compared: shown })));
  const diff = textDiff(before, after);
  t.true(diff.startsWith('@@ -2,9000 +2,9000 @@\n-old 0\n'));
  t.true(diff.endsWith('The rest is cut\n'));
});

test('a cursor refuses a newer format, and leaves other files alone', (t) => {
  const path = join(scratchDir(t), 'told.db');
  new Cursor(path).close();
  const database = new Sqlite(path);
  database.exec('PRAGMA user_version = 2');
  database.close();
  t.throws(() => new Cursor(path), { code: 'NEWER_FORMAT' });
  writeFileSync(`${path}.txt`, 'notes');
  t.throws(() => new Cursor(`${path}.txt`), { code: 'BAD_CURSOR' });
  t.is(readFileSync(`${path}.txt`, 'utf8'), 'notes');
});

// A page's answers on three days: a body, a status, or nothing.
const HISTORIES = {
  price: ['<p class=price>$10<p>Tea', '<p class=price>$10<p>Tea', '<p class=price>$12<p>Tea'],
  views: ['<p>1 views', '<p>2 views', '<p>3 views'],
  token: ['a', 'b', 'c'].map((token, day) => `<input value=${token}><p>Hi<p>Last updated 2026-01-0${day + 1}`),
  title: ['<title>A</title><p>Hi', '<title>A</title><p>Hi', '<title>B</title><p>Hi'],
  undone: ['<p>A', '<p>B', '<p>A'],
  failing: ['<p>A', '<p>A', 503],
  recovered: ['<p>A', 500, '<p>A'],
  removed: ['<p>A', '<p>A', 410],
  back: ['<p>A', 404, '<p>A'],
  broken: [404, 404, 404],
  new: [undefined, undefined, '<p>New'],
};

function warcRecord(name, answer, day) {
  const [status, body] = typeof answer === 'number' ? [answer, 'No'] : [200, answer];
  const block = `HTTP/1.1 ${status} X\r\nContent-Type: text/html\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const head = `WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:x:${name}${day}>\r\nWARC-Date: 2026-01-0${day + 1}T00:00:00Z\r\nWARC-Target-URI: http://a.test/${name}\r\nContent-Type: application/http; msgtype=response`;
  return `${head}\r\nContent-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`;
}

test('changes are listed, narrowed, and delivered at least once', async (t) => {
  const scratch = scratchDir(t);
  const dir = join(scratch, 'crawl');
  const records = Object.entries(HISTORIES).flatMap(([name, answers]) =>
    answers.flatMap((answer, day) => (answer === undefined ? [] : warcRecord(name, answer, day))),
  );
  writeFileSync(join(scratch, 'days.warc'), records.join(''));
  t.like(await shoal('import', join(scratch, 'days.warc'), '--dir', dir), { code: 0 });
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  const short = ({ change, url }) => `${change} ${url.split('/').at(-1)}`;
  const listed = async (query) => {
    const found: string[] = [];
    for await (const change of changesOf(client, query)) found.push(short(change));
    return found.sort();
  };
  const always = ['added back', 'added new', 'changed price'];
  t.deepEqual(await listed({}), [...always, 'changed title', 'changed undone', 'changed views', 'gone removed']);
  t.deepEqual(await listed({ select: compileSelector('.price') }), [...always, 'gone removed']);
  const query = {
    sinceMs: Date.parse('2026-01-02'),
    ignoreText: [compileIgnored('\\d+ views')],
    remove: compileSelector('title'),
  };
  t.deepEqual(await listed(query), ['added new', 'changed price', 'gone removed']);

  const statuses = [500, 503, 429];
  const posts = [];
  const receiver = await startSite(t, {
    '/SECRET': async (request) => {
      posts.push(JSON.parse(await text(request)).changes);
      return { status: statuses.shift() ?? 204 };
    },
  });
  const webhook = new Webhook(receiver.url('/SECRET'), [0]);
  const cursor = new Cursor(join(scratch, 'told.db'));
  t.teardown(() => cursor.close());
  const tell = () => tellChanges(client, cursor, query, (changes) => webhook.deliver(changes));
  t.notRegex((await t.throwsAsync(tell, { code: 'WEBHOOK_FAILED' })).message, /SECRET/);
  t.deepEqual([await tell(), await tell(), posts.length], [7, 0, 4]);
  t.deepEqual(posts[3], posts[0]);
  t.is(new Set(posts[3].map(({ id }) => id)).size, 7);

  const args = ['--dir', dir, '--include', '/price', '--diff', '--exit-code', '--webhook', receiver.url('/SECRET')];
  const stdout = 'changed\t2026-01-03T00:00:00.000Z\thttp://a.test/price\n@@ -1,2 +1,2 @@\n-$10\n+$12\n Tea\n\n';
  t.deepEqual(await shoal('changes', ...args), { code: 1, stdout, stderr: '' });
  t.deepEqual(await shoal('changes', ...args), { code: 0, stdout: '', stderr: '' });
});
