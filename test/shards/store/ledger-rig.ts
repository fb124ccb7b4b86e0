// A ledger on a clock that moves only when told to.
import { setImmediate as settle } from 'node:timers/promises';
import { Ledger } from '../../../shards/store/ledger.js';
import { newMeta } from '../../../shards/store/meta.js';
import type { Clock } from '../../../src/ports/clock.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { MemoryStore } from '../../support/memory-store.js';

export async function ledgerRig() {
  let nowMs = 0;
  const timers = new Set<{ atMs: number; action(): void }>();
  const clock: Clock = {
    nowMs: () => nowMs,
    monotonicMs: () => nowMs,
    after(waitMs, action) {
      const timer = { atMs: nowMs + waitMs, action };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
  };
  async function advance(byMs: number): Promise<void> {
    nowMs += byMs;
    for (const timer of [...timers]) if (timer.atMs <= nowMs && timers.delete(timer)) timer.action();
    await settle();
  }
  const store = new MemoryStore();
  const files = new MemoryFiles();
  const warc = new WarcWriter(files, { prefix: 'disk', info: {}, newUuid: () => 'id' });
  const failures: unknown[] = [];
  const ledger = new Ledger(store, warc, newMeta(1, 'disk'), clock, (error) => failures.push(error));
  return { ledger, store, files, clock, advance, failures };
}
