import test from 'ava';
import type { UrlRecord } from '../../../shards/model/record.js';
import { decide, effectsOf, visitedBy } from '../../../shards/visit/decide.js';
import { rulesOf } from '../policy/rules-of.js';

const URL = 'http://a.test/page';
const rules = rulesOf({ retries: 1 });
const address = rules.addressOf(URL);
const capture = { atMs: 1, status: 200, file: 'disk-00000.warc.gz', offset: 0, length: 9, digest: 'old' };

const QUEUED: UrlRecord = { url: URL, claims: [{ role: 'PAGE', seed: URL, depth: 0 }], arrival: 1 };
const RETRIED = { retry: { attempts: 1, atMs: 0 } };
const RECHECKED: UrlRecord = {
  ...QUEUED,
  counted: true,
  verdict: { outcome: 'QUEUED', lane: 'later', order: '', again: true },
  captures: [capture],
  result: { outcome: 'FETCHED', stamp: [1, 1], atMs: 1, attempts: 1, status: 200, file: capture.file, warc: 'id' },
};

function visit(record: any, status: number, outcome: any, isTrial = false) {
  const ending: any = { response: { head: { status, headers: [] }, body: [] } };
  const conclusion = { observation: { outcome, status }, mayPass: status === 503 };
  const job = { rowKey: 'key', record, address, isPage: !record.counted };
  const visited = visitedBy(job, { startedAtMs: 5, ending, conclusion }, isTrial, [1, 2], rules.settings)!;
  const { fate, order } = decide(record, visited, 'disk', 6);
  const situation = {
    context: { address, rules, hostPages: 0 },
    host: {},
    nowMs: 6,
    areLinksLeft: false,
    areOffersStale: false,
  };
  return { fate, archived: order?.kind, ...effectsOf(fate, record, visited, situation) };
}

for (const [title, record, status, outcome, fate, archived] of [
  ['a page', QUEUED, 200, 'FETCHED', 'answered', 'capture'],
  ['a filtered page', QUEUED, 200, 'FILTERED', 'answered', undefined],
  ['a first 503', QUEUED, 503, 'HTTP_ERROR', 'retried', 'capture'],
  ['a last 503', { ...QUEUED, ...RETRIED }, 503, 'HTTP_ERROR', 'answered', 'capture'],
  ["a recrawl's 304", RECHECKED, 304, 'FETCHED', 'confirmed', 'not-modified'],
  ["a recrawl's 404", RECHECKED, 404, 'HTTP_ERROR', 'answered', 'capture'],
  ["a recrawl's first 503", RECHECKED, 503, 'HTTP_ERROR', 'retried', 'log'],
  ["a recrawl's last 503", { ...RECHECKED, ...RETRIED }, 503, 'HTTP_ERROR', 'outlasted', 'log'],
  ["a recrawl's filtered 503", RECHECKED, 503, 'FILTERED', 'retried', undefined],
] as const) {
  test(`${title} is ${fate}, and archived as ${archived ?? 'nothing'}`, (t) => {
    t.like(visit(record, status, outcome), { fate, archived });
  });
}

test('a page is charged to the quota once, however often it is asked for', (t) => {
  const first = visit(QUEUED, 503, 'HTTP_ERROR');
  t.is(first.counts?.pages, 1);
  t.is(visit(first.record, 200, 'FETCHED').counts?.pages, 0);
});

test("a circuit breaker's trial costs the URL no retry", (t) => {
  t.like(visit({ ...QUEUED, ...RETRIED }, 503, 'HTTP_ERROR', true), {
    fate: 'retried',
    record: { retry: { attempts: 1 } },
  });
});
