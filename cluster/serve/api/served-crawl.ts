// All that the server holds for one crawl. Whatever a crawl needs beside its routes is opened and closed here.
import type { CrawlLocation } from '../../client/open.js';
import type { Log } from '../../run/log.js';
import { CrawlAccess } from './crawl-access.js';
import { listsOf } from './open-lists.js';
import { crawlAgain } from './recrawl.js';
import { Runner } from './runner.js';
import { Schedule } from './schedule.js';
import type { Slots } from './slots.js';

/** The directory's own crawl has no `id`. Without a `runner`, somebody else runs it. Without a `dir`, it is elsewhere. */
export type ServedCrawl = Readonly<{
  id?: string;
  dir?: string;
  access: CrawlAccess;
  runner?: Runner;
  schedule?: Schedule;
  close(): Promise<void>;
}>;
/** What it takes to change a crawl. */
export type Steered = Pick<ServedCrawl, 'access' | 'runner'>;
type Options = Readonly<{ id?: string; target: CrawlLocation; isRunHere: boolean; slots?: Slots; log: Log }>;

export function openCrawl({ id, target, isRunHere, slots, log }: Options): ServedCrawl {
  const dir = 'dir' in target ? target.dir : undefined;
  const access = new CrawlAccess(target);
  const prepare = () => void listsOf(access).prepare();
  const runner = isRunHere && dir !== undefined ? new Runner(dir, log, slots, prepare) : undefined;
  const again = () => crawlAgain({ access, runner }, 'all');
  const schedule = dir === undefined ? undefined : new Schedule(dir, again, () => runner?.pending !== undefined, log);
  async function close(): Promise<void> {
    await Promise.all([schedule?.close(), runner?.close(), listsOf(access).close()]);
    await access.close();
  }
  return { id, dir, access, runner, schedule, close };
}
