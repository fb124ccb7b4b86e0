import type { Client } from '../../cluster/client/client.js';
import type { Call, Suggest } from '../terminal/command.js';

type Change = Readonly<{ text: string; json: Readonly<Record<string, unknown>> }>;

/** Reports a change to a crawl. Where nothing runs, the directory has kept it for the next run. */
export async function reportChange(call: Call, client: Client, suggest: Suggest, change: Change): Promise<void> {
  await (call.json ? call.out.json({ ...change.json, live: client.live }) : call.out.lines([change.text]));
  if (!client.live) call.err.note(`Nothing is running there now. To go on with the crawl: ${suggest('crawl')}`);
}
