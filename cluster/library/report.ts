import { badSetting } from '../../src/base/refusal.js';
import { openClient } from '../client/open.js';
import type { Report } from './answer-types.js';
import { locationOf } from './connect.js';
import { strict } from './pages.js';
import type { ConnectOptions } from './types.js';

/** As `shoal report --json`. `crawl` is a directory, or what `connect` takes. `limit` is the length of each list. */
export async function report(
  crawl?: string | ConnectOptions,
  { limit }: { readonly limit?: number } = {},
): Promise<Report> {
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 0 && limit < 1e6))
    throw badSetting('Give limit as a whole number under a million, such as 10.');
  const { reportOf } = await import('../answers/report/report.js');
  const client = await openClient(locationOf(typeof crawl === 'string' ? { dir: crawl } : crawl, process.env));
  try {
    return await reportOf(strict(client), { limit });
  } finally {
    await client.close();
  }
}
