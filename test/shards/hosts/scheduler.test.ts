import { setImmediate as settle } from 'node:timers/promises';
import test from 'ava';
import { Scheduler } from '../../../shards/hosts/scheduler.js';
import { scheduleKey } from '../../../shards/model/host-row.js';
import { SCHEDULE_PREFIX } from '../../../shards/model/keys.js';
import { Life } from '../../../src/base/life.js';
import { writeBufferRig } from '../store/write-buffer-rig.js';

test('due hosts start eight to a turn of the event loop, the longest waiting first, until the slots are full', async (t) => {
  const { writeBuffer, clock, advance } = await writeBufferRig();
  await advance(100);
  const hosts = Array.from({ length: 30 }, (_, at) => `host-${at}`);
  for (const [at, host] of hosts.entries()) writeBuffer.setEntry(SCHEDULE_PREFIX, scheduleKey(host, at), true);
  const started: string[] = [];
  const parts = {
    life: new Life(clock, (error) => t.fail(String(error))),
    writeBuffer,
    robots: { isFull: false },
    isOpen: () => true,
    mayFetch: () => true,
    maxSlots: () => 20,
    newActor: ({ host }: { host: string }) => ({ run: () => new Promise(() => started.push(host)) }),
  };
  new Scheduler(parts as any, () => {}).review();
  for (const count of [8, 16, 20, 20]) {
    await settle();
    t.deepEqual(started, hosts.slice(0, count));
    await advance(0);
  }
});
