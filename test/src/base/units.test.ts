import test from 'ava';
import * as units from '../../../src/base/units.js';
import { seededRandom } from '../../support/random.js';

const NOW_MS = Date.UTC(2026, 0, 31);

for (const { title, parse, good, bad } of [
  {
    title: 'counts',
    parse: units.parseCount,
    good: { '0': 0, '100,000': 1e5, '1_000': 1000, ' 5 ': 5 },
    bad: ['', '-1', '1.5', '1.000', '1,5', '0x10', '9'.repeat(20)],
  },
  {
    title: 'durations',
    parse: units.parseDuration,
    good: { '0': 0, '250ms': 250, '1.5s': 1500, '5m': 300_000, '1h 30m': 5_400_000, '7 Days': 604_800_000 },
    bad: ['', '5', '-1s', '1,5s', '1h30', '2 months', 'x1s', `${'9'.repeat(20)}d`],
  },
  {
    title: 'sizes',
    parse: units.parseSize,
    good: { '0': 0, '512': 512, '500kB': 5e5, '10 mb': 1e7, '1GiB': 2 ** 30, '1.5G': 1.5e9 },
    bad: ['', 'MB', '-1MB', '1,5GB', '10 pages'],
  },
  {
    title: 'times',
    parse: (text: string) => units.parseTime(text, NOW_MS),
    good: {
      '2026-01-31': NOW_MS,
      '2026-01-31 00:01': NOW_MS + 60_000,
      '2026-01-31T02:00:00.000+02:00': NOW_MS,
      '2h': NOW_MS - 7_200_000,
      '1 day ago': NOW_MS - 86_400_000,
    },
    bad: ['', '2026', '01/02/2026', '2026-02-30', '2026-13-01', '2026-01-31T25:00'],
  },
]) {
  test(`${title} are read, or refused with a remedy`, (t) => {
    for (const [text, value] of Object.entries(good)) t.is(parse(text), value, text);
    for (const text of bad) t.throws(() => parse(text), { name: 'ShoalError', message: /Write|such as/ }, text);
  });
}

test('amounts are rounded for people', (t) => {
  const durations = [0, 250, 999.7, 1540, 59_990, 90_400, 5_420_000, 90_000_000].map(units.formatDuration);
  t.deepEqual(durations, ['0', '250ms', '1s', '1.5s', '1m', '1m30s', '1h30m', '1d1h']);
  t.deepEqual([0, 999, 1234, 999_999, 2 ** 30].map(units.formatSize), ['0B', '999B', '1.23kB', '1MB', '1.07GB']);
});

test('exact amounts read back unchanged (seed 1)', (t) => {
  const random = seededRandom(1);
  for (let i = 0; i < 1000; i++) {
    const amount = random.below(5000) * random.pick([1, 1000, 1024, 60_000, 2 ** 20, 1e9]);
    t.is(units.parseDuration(units.exactDuration(amount)), amount);
    t.is(units.parseSize(units.exactSize(amount)), amount);
  }
  t.deepEqual([0, 5e8, 1e9, 2 ** 30].map(units.exactSize), ['0B', '500MB', '1GB', '1GiB']);
});
