// A crawl's status as its server knows it. A directory where nothing runs only says "interrupted"; the server knows why.
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { atRest } from '../../client/status.js';
import type { Pending } from './runner.js';
import type { ServedCrawl } from './served-crawl.js';

export type ServedStatus = Status & Partial<Pending> & { stopLimit?: string };

export async function servedStatus({ access, runner }: ServedCrawl): Promise<ServedStatus> {
  // The crawl can start, and even end, while its directory is being read.
  const pendingBefore = runner?.pending;
  const { status, isPaused, stopLimit } = await access.glance();
  if (status.stopReason !== 'interrupted') return { ...atRest(status), stopLimit };
  const alive = { ...atRest(status), state: 'running', stopReason: undefined };
  if (isPaused) return { ...alive, state: 'paused' };
  // Before its first seed nothing has been interrupted: the server waits for one, as a cluster does.
  if (status.seeds === 0 && Object.keys(status.byOutcome).length === 0) return alive;
  const pending = runner?.pending ?? pendingBefore;
  return pending ? { ...alive, ...pending } : { ...atRest(status), stopDetail: runner?.fault };
}
