// A write buffer on a clock that moves only when told to.
import { setImmediate as settle } from 'node:timers/promises';
import { newMeta } from '../../../shards/model/meta.js';
import { WriteBuffer } from '../../../shards/store/write-buffer.js';
import type { Clock } from '../../../src/ports/clock.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { MemoryStore } from '../../support/memory-store.js';

export async function writeBufferRig() {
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
  const writeBuffer = new WriteBuffer(store, warc, newMeta(1, 'disk'), clock, (error) => failures.push(error));
  return { writeBuffer, store, files, clock, advance, failures };
}
