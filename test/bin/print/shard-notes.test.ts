import test from 'ava';
import { shardNoter } from '../../../bin/print/shard-notes.js';
import { aStatus, screen } from './samples.js';

test('a shard whose figures are old or absent is named once each time that it goes', (t) => {
  const { output, text } = screen();
  const note = shardNoter(output, (words) => `shoal ${words}`);
  const figures = { address: '', ranges: 1, fetched: 0, queued: 0, outbox: 0, rate: 0, memoryBytes: 0 };
  const looks = { up: 9, silent: 9, drained: 0, down: 0 };
  for (const state of ['up', 'silent', 'silent', 'up', 'silent', 'drained', 'down'] as const) {
    note(aStatus({ shards: [{ ...figures, id: 'a', state, diskBytes: looks[state] }] }));
  }
  const lines = text().trimEnd().split('\n');
  t.is(lines.length, 3);
  t.regex(lines[1]!, /Shard a is silent, and its figures are those it last gave.*shoal cluster forget a$/);
  t.regex(lines[2]!, /Shard a is missing from these figures/);
});
