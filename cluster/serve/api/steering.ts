// The answers of the routes that change a crawl.
import { inBatches } from '../../../src/seeds/batches.js';
import type { Given } from '../../../src/settings/settings.js';
import type { Client } from '../../client/client.js';
import { subjectOf } from '../../client/typed-filter.js';
import { crawlOrderOf } from './crawl-order.js';
import { checkPattern } from './guard.js';
import { refusal } from './problem.js';
import type { ApiRequest, Served } from './route.js';
import type { Steered } from './served-crawl.js';

// Policies travel with the plan to every shard.
const MAX_SUBJECT_CHARS = 2000;

export async function crawl(served: Served, { body }: ApiRequest) {
  const order = await crawlOrderOf(body);
  await apply(served, (client) => giveOrder(client, order, served.allowNet).then(() => hasSeeds(client)));
  return { added: order.urls.length, settings: Object.keys(order.given) };
}

export async function giveOrder(
  client: Client,
  { urls, given }: Readonly<{ urls: string[]; given: Given }>,
  allowNet: readonly string[],
): Promise<void> {
  await client.configure({ ...given, ...(await openedNets(client, allowNet)) });
  for (const batch of inBatches(urls, false)) await client.catalog.addSeeds(batch);
}

export async function pause(served: Served) {
  await apply(served, ({ catalog }) => catalog.pause({}).then(() => false));
  return { paused: true };
}

export async function resume(served: Served) {
  await apply(served, (client) => client.catalog.resume({}).then(() => hasSeeds(client)));
  return { paused: false };
}

export async function setPolicy(served: Served, { body: { host: typed, policy } }: ApiRequest) {
  if (typeof typed !== 'string' || typeof policy !== 'string' || typed.length > MAX_SUBJECT_CHARS) {
    throw refusal('BAD_POLICY', 'Give a host and a policy, as in {"host": "example.com", "policy": "block"}.');
  }
  if (policy !== 'default') checkPattern(typed);
  const host = subjectOf(typed);
  await apply(served, async (client) => {
    // A policy can give a finished crawl more to do. One that was stopped stays so.
    const { state } = await client.status();
    await client.catalog.setPolicy({ host, policy });
    return state === 'finished' || state === 'running';
  });
  return { host, policy };
}

/** A change resolves with whether the crawl should run after it. */
export async function apply({ access, runner }: Steered, change: (client: Client) => Promise<boolean>): Promise<void> {
  await (runner ? runner.apply(() => access.write(change)) : access.write(change));
}

async function openedNets(client: Client, allowNet: readonly string[]): Promise<Given> {
  if (allowNet.length === 0) return {};
  const before = (await client.settings()).find(({ name }) => name === 'allow-net')?.value;
  return { 'allow-net': [...new Set([...(Array.isArray(before) ? before : []), ...allowNet])] };
}

const hasSeeds = async (client: Client): Promise<boolean> => (await client.status()).seeds > 0;
