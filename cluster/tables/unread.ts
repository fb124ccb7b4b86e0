// A range moves without its WARC files, so a shard may have the record of a page whose copy lies on another. That one
// reads the copy, and its reading goes into the tables of the first. A damaged copy is tried again in the same way.
import type { Reading, WantedCopy } from '../../proto/generated/shoal/v1/tables.js';
import { diskOfFile } from '../../shards/model/meta.js';
import { shownCapture } from '../../shards/reader/contents.js';
import type { Duck } from '../../shards/tables/duck.js';
import { pageOfRow } from '../../shards/tables/schema.js';
import { inMessages } from '../../shards/tables/service.js';
import { liveRows, type Provenance } from '../../shards/tables/sql.js';
import { type Asking, ask, update } from './sources.js';
import type { Source } from './views.js';

// Readings wait in memory up to about here. As UTF-8 they still fit one message.
const MAX_HELD_BYTES = 16 * 1024 * 1024;
const COPIES_A_CALL = 256;

type Wanted = WantedCopy & Readonly<{ unread: Provenance['unread'] }>;

/** Reports damage to the client. Says whether the shard's tables have changed. */
export async function readUnread(asking: Asking, duck: Duck, source: Source): Promise<boolean> {
  const { shard, manifest, place } = source;
  const progress = { urls: 0, total: manifest.unread, parsed: 0 };
  const held: Reading[] = [];
  let heldBytes = 0;
  let hasChanged = false;
  async function deliver(): Promise<void> {
    hasChanged ||= held.length > 0;
    for (const readings of inMessages(held.splice(0), MAX_HELD_BYTES)) await update(asking, shard, readings);
    heldBytes = 0;
  }
  const select = `SELECT * FROM (${liveRows('urls', manifest, place)}) WHERE unread IS NOT NULL ORDER BY sort_key`;
  for await (const rows of duck.batches<Pick<Provenance, 'unread'>>(select)) {
    const byDisk = new Map<string, Wanted[]>();
    for (const row of rows) {
      const [page, withContent] = [pageOfRow(row), row.unread !== 'head'];
      const disk = diskOfFile((withContent ? shownCapture(page) : page.history.at(-1))?.file ?? '');
      byDisk.set(disk, byDisk.get(disk) ?? []);
      byDisk.get(disk)?.push({ page, withContent, unread: row.unread });
    }
    for (const [disk, wanted] of byDisk) {
      while (wanted.length > 0) {
        for await (const reading of readingsOf(asking, disk, wanted.splice(0, COPIES_A_CALL))) {
          held.push(reading);
          heldBytes += ((reading.content ?? reading.declared)?.length ?? 0) + reading.headers.join().length;
          asking.onProgress(shard, { ...progress, urls: ++progress.urls });
          if (heldBytes >= MAX_HELD_BYTES) await deliver();
        }
      }
    }
  }
  await deliver();
  return hasChanged;
}

/** Gives those that tell something new. No shard has a disk that is lost; during a drain, two have a part of it. */
async function* readingsOf(asking: Asking, disk: string, wanted: readonly Wanted[]): AsyncIterable<Reading> {
  const { client, fanOut, rules } = asking;
  const left = new Map(wanted.map((copy) => [copy.page?.sortKey, copy]));
  const failed = new Map<string, Reading>();
  const holders = fanOut.withDisk(disk);
  for (const holder of holders) {
    const copies = [...left.values()].map(({ page, withContent }) => ({ page, withContent }));
    if (copies.length === 0) return;
    for await (const { readings } of ask(asking, holder, (tables) => tables.readCopies({ rules, copies }))) {
      for (const reading of readings) {
        if (reading.damage || (reading.isPartial && reading.content === undefined))
          failed.set(reading.sortKey, reading);
        else if (left.delete(reading.sortKey)) yield reading;
      }
    }
  }
  if ([...left.values()].some(({ withContent }) => withContent)) fanOut.insistOn(holders);
  for (const [sortKey = '', { unread }] of left) {
    const reading = failed.get(sortKey);
    if (!reading?.damage) continue;
    client.onDamage(reading.damage);
    if (unread === 'lost') yield reading;
  }
}
