// Checks the stores against the WARC files. A record moves with its range while its files stay, so the shard that
// lists a capture is often not the one that can check it.
import type { Capture, Fault, Page, Verified } from '../../proto/generated/shoal/v1/reader.js';
import { diskOfFile } from '../../shards/model/meta.js';
import type { FanOut } from './fan-out.js';

export type Checked = Verified & { captures: number };

// A disk's captures are sent at either limit, so that a shard can read them within one call's deadline.
const BATCH_CAPTURES = 200;
const BATCH_BYTES = 32 * 1024 * 1024;

export async function* verifyCaptures(fanOut: FanOut, pages: AsyncIterable<Page>): AsyncIterable<Checked> {
  const batches = new Map<string, { captures: Capture[]; bytes: number }>();
  for await (const page of pages) {
    for (const capture of page.rendered ? [...page.history, page.rendered] : page.history) {
      const disk = diskOfFile(capture.file);
      const batch = batches.get(disk) ?? { captures: [], bytes: 0 };
      batches.set(disk, batch);
      batch.captures.push({ ...capture, url: capture.url ?? page.url });
      batch.bytes += capture.length;
      if (batch.captures.length < BATCH_CAPTURES && batch.bytes < BATCH_BYTES) continue;
      batches.delete(disk);
      yield await verifyBatch(fanOut, disk, batch.captures);
    }
  }
  for (const [disk, { captures }] of batches) yield await verifyBatch(fanOut, disk, captures);
}

/** A capture is sound if any shard with its disk has it. One that a missing shard may have is left uncounted. */
async function verifyBatch(fanOut: FanOut, disk: string, captures: Capture[]): Promise<Checked> {
  const shards = fanOut.withDisk(disk);
  let doubted = captures;
  let faults = captures.map(
    ({ file, offset, url }): Fault => ({ file, offset, url, problem: 'No shard has the file.' }),
  );
  for (const shard of shards) {
    if (doubted.length === 0) break;
    const reply = await fanOut.ask(shard, (reader) => reader.verifyCaptures({ captures: doubted }));
    if (!reply) continue;
    faults = reply.faults;
    const faulty = new Set(faults.map(locationOf));
    doubted = doubted.filter((capture) => faulty.has(locationOf(capture)));
  }
  return shards.some((shard) => fanOut.isMissing(shard))
    ? { files: 0, records: 0, captures: captures.length - doubted.length, faults: [] }
    : { files: 0, records: 0, captures: captures.length, faults };
}

const locationOf = ({ file, offset, url }: Capture | Fault): string => `${file} ${offset} ${url}`;
