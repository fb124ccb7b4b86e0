import test from 'ava';
import { isEndless } from '../../../shards/learning/lessons.js';
import { suggestedFamily } from '../../../shards/learning/limits.js';
import {
  afterFault,
  type Breaker,
  type Circumstances,
  type Fault,
  givenUp,
} from '../../../shards/model/circuit-breaker.js';
import { addressRangeOf, type Estimate, learnedTimeoutMs, withTime } from '../../../shards/model/response-times.js';
import { countSize, learnedSizeBytes, type Sizes } from '../../../shards/model/sizes.js';
import { seededRandom } from '../../support/random.js';

const CEILING = 10e6;
for (const [title, bodies, limit] of [
  ['starts at the ceiling', [[499, 30e3]], CEILING],
  ['stops at the floor', [[500, 30e3]], 2e6],
  [
    'leaves room above the large ones',
    [
      [990, 30e3],
      [10, 1e6],
    ],
    4 * 2 ** 20,
  ],
  [
    'ignores one giant',
    [
      [1000, 30e3],
      [1, 9e6],
    ],
    2e6,
  ],
  [
    'rises again when it cuts too many',
    [
      [1000, 30e3],
      [3, Infinity],
    ],
    CEILING,
  ],
  [
    'forgets',
    [
      [1000, 5e6],
      [100_000, 30e3],
    ],
    2e6,
  ],
] as const)
  test(`a size limit ${title}`, (t) => {
    const sizes: Sizes = [];
    for (const [count, bytes] of bodies) for (let n = 0; n < count; n++) countSize(sizes, bytes);
    t.is(learnedSizeBytes(sizes, CEILING), limit);
  });

test('a size limit keeps over 99% of bodies with a long tail', (t) => {
  const random = seededRandom(1);
  const sizes: Sizes = [];
  let cut = 0;
  for (let n = 0; n < 30_000; n++) {
    const bytes = Math.min(CEILING, 3e10 / (1 + random.below(1e6)));
    const isCut = bytes > learnedSizeBytes(sizes, CEILING);
    cut += Number(isCut);
    countSize(sizes, isCut ? Infinity : bytes);
  }
  t.true(cut < 300, `${cut} were cut`);
});

const steady = (ms: number, count = 100) =>
  Array.from({ length: count }).reduce<Estimate | undefined>((estimate) => withTime(estimate, ms), undefined);
const none = undefined;
for (const [title, host, range, type, fromMs, toMs] of [
  ['is the ceiling at first', steady(50, 3), none, steady(50), 60e3, 60e3],
  ['is the ceiling for a new type', steady(50), none, none, 60e3, 60e3],
  ['stops at the floor', steady(50), steady(9000), steady(50), 10e3, 10e3],
  ['follows a slow host', steady(5000), none, steady(50), 20e3, 20.1e3],
  ['follows the neighbours of a new host', none, steady(4000), steady(50), 16e3, 16.1e3],
  ['follows a slow type', steady(50), none, steady(8000), 32e3, 32.1e3],
  ['stays under the ceiling', steady(50_000), none, steady(50), 60e3, 60e3],
] as const)
  test(`a timeout ${title}`, (t) => {
    const ms = learnedTimeoutMs(host, range, type, 60_000);
    t.true(ms >= fromMs && ms <= toMs, `${ms}`);
  });

test('addresses fall into ranges, and paths suggest types', (t) => {
  t.deepEqual(['192.0.2.7', '2001:db8:1:2::3'].map(addressRangeOf), ['192.0.2.0/24', '2001:db8:1::/48']);
  const urls = ['/', '/a.PDF', '/a.zip?v=1.html', '/v1.2/a', '/a?f=b.mp4'].map((path) => `http://a.zip${path}`);
  t.deepEqual(urls.map(suggestedFamily), ['html', 'pdf', 'archive', 'html', 'html']);
});

const answer = (status: number, askedMs = 0): Fault => ({
  kind: 'serverErrors',
  outcome: 'HTTP_ERROR',
  cause: ['http-status', 503, ''],
  status,
  askedMs,
});
const TIMEOUT: Fault = { kind: 'timeouts', outcome: 'TIMEOUT', cause: ['timeout', 'wait', 1000], askedMs: 0 };
const cases: [
  string,
  Fault,
  Partial<Circumstances>,
  parkedAt: number | undefined,
  givenUpAt: number | undefined,
  seconds: number,
][] = [
  ['never answers well', answer(503), { isProven: false }, 5, 8, 15],
  ['goes down', answer(503), {}, 5, 10, 63],
  ['goes down with much queued', answer(503), { queued: 5000 }, 5, 15, 1111],
  ['stalls', TIMEOUT, { request: 'retry' }, 3, 8, 63],
  ['has a broken folder', answer(500), {}, 50, 55, 74],
  ['has a few broken URLs that are retried', answer(503), { request: 'retry' }, none, none, 0],
  ['asks for ten minutes from the start', answer(503, 600e3), { isProven: false, request: 'robots' }, none, 1, 0],
  ['keeps asking for two minutes', answer(503, 120e3), { isProven: false, request: 'robots' }, none, 2, 120],
  ['asks for ten minutes in mid-crawl, twice', answer(429, 600e3), {}, none, 2, 600],
];
for (const [title, fault, given, parkedAt, givenUpAt, seconds] of cases)
  test(`a host that ${title}`, (t) => {
    const base: Circumstances = { nowMs: 0, request: 'first', isProven: true, queued: 20, retries: 3, sweepVersion: 1 };
    const seen: (number | undefined)[] = [none, none];
    let sickness: Breaker | undefined;
    let nowMs = 0;
    for (let faults = 1; faults <= 100 && !seen[1]; faults++) {
      nowMs = sickness?.untilMs ?? 0;
      sickness = afterFault(sickness, fault, { ...base, ...given, nowMs });
      if (sickness.parks > 0) seen[0] ??= faults;
      if (givenUp(sickness, nowMs, 1)) seen[1] = faults;
    }
    t.deepEqual([...seen, Math.round(nowMs / 1000)], [parkedAt, givenUpAt, seconds]);
    t.is(givenUp(sickness, sickness!.untilMs, 2), undefined, 'a new run gives it a new chance');
  });

for (const { title, receiveMs, decodedBytes, endless } of [
  { title: 'flows until --timeout is endless', receiveMs: 59_990, decodedBytes: 600_000, endless: true },
  { title: 'a learned timeout cuts gets its retry', receiveMs: 10_000, decodedBytes: 600_000, endless: false },
  { title: 'stalls at its start gets its retry', receiveMs: 59_990, decodedBytes: 100, endless: false },
]) {
  test(`a body that ${title}`, (t) => {
    const exchange = { failure: { code: 'TIMEOUT' }, response: { decodedBytes }, timings: { waitMs: 5, receiveMs } };
    t.is(isEndless(exchange as never, 60_000), endless);
  });
}
