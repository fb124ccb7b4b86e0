// The routes that change a crawl.

import type { Client } from '../../../cluster/client/client.js';
import type { CrawlAccess } from '../../../cluster/serve/api/crawl-access.js';
import { crawlOrderOf } from '../../../cluster/serve/api/crawl-order.js';
import { checkPattern } from '../../../cluster/serve/api/guard.js';
import { refusal } from '../../../cluster/serve/api/problem.js';
import type { Runner } from '../../../cluster/serve/api/runner.js';
import type { Handlers } from '../../../cluster/serve/api/server.js';
import { inBatches } from '../../../src/seeds/batches.js';
import type { Given } from '../../../src/settings/settings.js';
import { subjectOf } from '../../options/policy-subject.js';

// Policies travel with the plan to every shard.
const MAX_SUBJECT_CHARS = 2000;

/** Without a `runner`, somebody else runs the crawl. `allowNet` is what the operator has opened. */
export function steeringHandlers(access: CrawlAccess, runner: Runner | undefined, allowNet: readonly string[]) {
  /** An order resolves with whether the crawl should run after it. */
  async function carryOut(order: (client: Client) => Promise<boolean>): Promise<void> {
    await (runner ? runner.carryOut(() => access.steer(order)) : access.steer(order));
  }

  async function openedNets(client: Client): Promise<Given> {
    if (allowNet.length === 0) return {};
    const described = await client.settings();
    const before = described.find(({ name }) => name === 'allow-net')?.value;
    return { 'allow-net': [...new Set([...(Array.isArray(before) ? before : []), ...allowNet])] };
  }

  return {
    async 'POST /crawl'({ body }) {
      const { urls, given } = await crawlOrderOf(body);
      await carryOut(async (client) => {
        await client.configure({ ...given, ...(await openedNets(client)) });
        for (const batch of inBatches(urls, false)) await client.catalog.addSeeds(batch);
        return hasSeeds(client);
      });
      return { added: urls.length, settings: Object.keys(given) };
    },

    async 'POST /pause'() {
      await carryOut(({ catalog }) => catalog.pause({}).then(() => false));
      return { paused: true };
    },

    async 'POST /resume'() {
      await carryOut((client) => client.catalog.resume({}).then(() => hasSeeds(client)));
      return { paused: false };
    },

    async 'PUT /policies'({ body: { host: typed, policy } }) {
      if (typeof typed !== 'string' || typeof policy !== 'string' || typed.length > MAX_SUBJECT_CHARS) {
        throw refusal('BAD_POLICY', 'Give a host and a policy, as in {"host": "example.com", "policy": "block"}.');
      }
      if (policy !== 'default') checkPattern(typed);
      const host = await subjectOf(typed);
      await carryOut(async (client) => {
        // A policy can give a finished crawl more to do. One that was stopped stays so.
        const { state } = await client.status();
        await client.catalog.setPolicy({ host, policy });
        return state === 'finished' || state === 'running';
      });
      return { host, policy };
    },
  } satisfies Handlers;
}

const hasSeeds = async (client: Client): Promise<boolean> => (await client.status()).seeds > 0;
