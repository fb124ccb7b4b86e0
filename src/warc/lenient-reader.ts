// Reads any tool's WARC file to its end, and goes on past damage at the next record.
import { messageOf } from '../base/errors.js';
import { isDamage } from './damage.js';
import type { FileWindow } from './file-window.js';
import { isGzip, Member, memberStarts } from './gunzip.js';
import { type Flaw, LenientSplitter, startsRecord } from './lenient-splitter.js';
import type { WarcRecord } from './reader.js';
import { type Source, windowOn } from './source.js';

/** Its records do not say where they lie. A flaw's `at` is an offset in the file: in a gzipped one, that of a member. */
export async function* recordsAndFlaws(source: Source): AsyncIterable<WarcRecord | Flaw> {
  if (source.size === 0) return;
  const window = windowOn(source);
  const splitter = new LenientSplitter();
  try {
    if (isGzip(await window.from(0))) return yield* inMembers(window);
    for await (const piece of window.stream(0)) yield* splitter.push(piece);
    yield* splitter.end();
  } catch (error) {
    if (!isDamage(error)) throw error;
    yield { at: splitter.position, fault: `${messageOf(error)}. The rest cannot be read` };
  }
}

async function* inMembers(window: FileWindow): AsyncIterable<WarcRecord | Flaw> {
  let splitter = new LenientSplitter();
  /** Of the last member that starts with a record. */
  let recordAt = 0;
  function* placed(found: Iterable<WarcRecord | Flaw>): Iterable<WarcRecord | Flaw> {
    for (const one of found) yield 'fault' in one ? { ...one, at: recordAt } : one;
  }
  for (let offset = 0; offset < window.end; ) {
    const member = new Member(window, offset);
    // The latest piece is held back until the checksum is tested. Most members are one piece.
    let held: Buffer | undefined;
    try {
      for await (const piece of member.content()) {
        if (held) yield* placed(splitter.push(held));
        else if (startsRecord(piece)) {
          // So a Content-Length that is too large cannot reach into the next member. Some tools cut members anywhere.
          yield* placed(splitter.end());
          recordAt = offset;
        }
        held = piece;
      }
      if (held) yield* placed(splitter.push(held));
      offset = member.end;
    } catch (error) {
      if (!isDamage(error)) throw error;
      // Whole records from before the damage are kept. Any other flaw in it follows from this one.
      const rest = held && recordAt === offset ? splitter.push(held) : splitter.end();
      for (const found of rest) if (!('fault' in found)) yield found;
      splitter = new LenientSplitter();
      const next = await nextRecordAt(window, offset + 1);
      const extent = next < window.end ? `Reading goes on at offset ${next}` : 'No record starts after it';
      yield { at: offset, fault: `${messageOf(error)}. ${extent}` };
      offset = next;
    }
  }
  yield* placed(splitter.end());
}

async function nextRecordAt(window: FileWindow, start: number): Promise<number> {
  const ignoreDamage = (error: unknown): undefined => {
    if (!isDamage(error)) throw error;
  };
  const opensRecord = async (offset: number): Promise<boolean> => {
    for await (const piece of new Member(window, offset).content()) return startsRecord(piece);
    return false;
  };
  const search = async (): Promise<number | undefined> => {
    for await (const at of memberStarts(window, start)) if (await opensRecord(at).catch(ignoreDamage)) return at;
    return undefined;
  };
  return (await search().catch(ignoreDamage)) ?? window.end;
}
