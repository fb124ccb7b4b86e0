// Has the shards read stored pages again, each where its WARC file lies, so that no body crosses the wire.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import type { Rereading, RereadJob, StoredPage } from '../../proto/generated/shoal/v1/tables.js';
import { diskOfFile } from '../../shards/model/meta.js';
import { shownCapture } from '../../shards/reader/contents.js';
import { PROSE_TYPES } from '../../src/content/read/types.js';
import type { Client } from './client.js';
import type { FanOut } from './fan-out.js';

// A call ends at either limit, and memory holds the answers of the open calls.
const CALL_PAGES = 32;
const CALL_BYTES = 1024 * 1024;
// Enough to keep a shard's threads busy while an earlier answer is written.
const CALLS_A_SHARD = 4;

type Call = { disk: string; pages: Page[] };
type Read = readonly [Page, Rereading];

export const hasProse = ({ type }: Page): boolean => PROSE_TYPES.includes(type ?? '');

/** In the order of `pages`. It leaves out those that `takes` does not, and those whose copy is lost or damaged. */
export async function* reread(
  client: Client,
  pages: AsyncIterable<Page>,
  job: RereadJob,
  takes = hasProse,
): AsyncIterable<Read> {
  const fanOut = await client.fanOut();
  const open: Promise<Read[]>[] = [];
  try {
    for await (const call of callsOf(pages, takes)) {
      const answer = ask(client, fanOut, call, job);
      // Its failure is heard when its turn comes.
      answer.catch(() => {});
      if (open.push(answer) > CALLS_A_SHARD * fanOut.shards.length) yield* await (open.shift() as typeof answer);
    }
    for (let answer = open.shift(); answer; answer = open.shift()) yield* await answer;
  } finally {
    await Promise.allSettled(open);
  }
}

async function* callsOf(pages: AsyncIterable<Page>, takes: (page: Page) => boolean): AsyncIterable<Call> {
  let call: Call | undefined;
  let bytes = 0;
  for await (const page of pages) {
    const capture = shownCapture(page);
    if (!capture || page.outcome !== 'FETCHED' || !takes(page)) continue;
    const disk = diskOfFile(capture.file);
    if (call?.disk !== disk || call.pages.length === CALL_PAGES || bytes >= CALL_BYTES) {
      if (call) yield call;
      call = { disk, pages: [] };
      bytes = 0;
    }
    call.pages.push(page);
    bytes += page.bytes ?? 0;
  }
  if (call) yield call;
}

/** During a drain two shards have the disk, and one of them may lack a file. */
async function ask(client: Client, fanOut: FanOut, { disk, pages }: Call, job: RereadJob): Promise<Read[]> {
  const readings = new Map<Page, Rereading>();
  for (const shard of fanOut.withDisk(disk)) {
    const unread = pages.filter((page) => !readings.has(page) || readings.get(page)?.damage);
    if (unread.length === 0) break;
    const query = { job, pages: unread.map(storedOf) };
    for await (const reading of fanOut.stream(shard, () => client.tables(shard).reread(query)))
      readings.set(unread.shift() as Page, reading);
  }
  return pages.flatMap((page): Read[] => {
    const reading = readings.get(page);
    if (reading?.damage) client.onDamage(reading.damage);
    return reading && !reading.damage ? [[page, reading]] : [];
  });
}

function storedOf(page: Page): StoredPage {
  const { url, type, charset, rendered, fetchedAtMs = 0 } = page;
  const response = rendered && page.history.at(-1);
  return { url, type, charset: rendered ? 'utf-8' : charset, fetchedAtMs, capture: shownCapture(page), response };
}
