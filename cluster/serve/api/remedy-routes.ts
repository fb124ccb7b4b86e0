// The routes that help a host which has failed, and a shard which keeps restarting.
import { ShoalError } from '../../../src/base/errors.js';
import type { Client } from '../../client/client.js';
import { refusal } from './problem.js';
import type { ApiRequest, Route, Served } from './route.js';
import { flag, text } from './schemas.js';

const objectOf = (properties: object) => ({ type: 'object', required: Object.keys(properties), properties });

// biome-ignore format: two lines a route read better than seven
export const REMEDY_ROUTES: Readonly<Record<string, Route>> = {
  'POST /hosts/retry': { id: 'retryHosts', summary: 'Give the hosts that failed a new chance, and ask again for all that failed',
    reply: objectOf({ retrying: flag }), answer: retry },
  'POST /shards/drain': { id: 'drainShard', summary: "Move a shard's work to the others, and retire it",
    body: objectOf({ id: text }), reply: objectOf({ draining: text }), answer: drain },
};

async function retry({ access, runner }: Served) {
  const change = () => access.write(askAgain);
  await (runner ? runner.apply(change) : change());
  return { retrying: true };
}

async function askAgain(client: Client): Promise<boolean> {
  const { state, recrawlStartedAtMs } = await client.status();
  // A new pass would take the place of the one under way.
  if (recrawlStartedAtMs !== undefined && state !== 'finished')
    throw new ShoalError('RECRAWLING', 'input', 'Pages are already being asked for again. Let that finish first.');
  await client.catalog.recrawl({ pages: 'failed', watch: false });
  return true;
}

async function drain({ access }: Served, { body: { id } }: ApiRequest) {
  if (typeof id !== 'string' || id.length > 100) throw refusal('BAD_SHARD', 'Give a shard, as in {"id": "shard-2"}.');
  await access.write(({ catalog }) => catalog.drain({ id }));
  return { draining: id };
}
