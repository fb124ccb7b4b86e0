import { subjectOf } from '../../cluster/client/typed-filter.js';
import type { HostPolicy } from '../../proto/generated/shoal/v1/catalog.js';
import { didYouMean } from '../../src/text/nearest.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { reportChange } from '../print/change.js';
import { type Command, usageError } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

const MEANINGS = new Map([
  ['crawl', 'is crawled'],
  ['read', 'is only read: what is linked there is fetched, and its links are not followed'],
  ['block', 'is blocked'],
  ['default', "follows the crawl's scope again"],
]);
const POLICIES = [...MEANINGS.keys()];

const COLUMNS: readonly Column<HostPolicy>[] = [
  { title: 'HOST', value: ({ host }) => host },
  { title: 'POLICY', value: ({ policy }) => policy },
];

export const command: Command = {
  args: ['[HOST|PATTERN]', `[${POLICIES.join('|')}]`],
  flags: TARGET_FLAGS,
  about:
    "crawl follows the host's links; read fetches what is linked there and follows nothing; block never asks it; " +
    'default removes the policy. With no arguments, lists the policies.',
  examples: [
    ["shoal policy 'example.com/cart/*' block", 'Never ask for URLs that match, as in --exclude'],
    ["shoal policy '*.ads.example' block", 'Never ask a host, nor any below it'],
    ['shoal policy docs.example.org read', 'Fetch the pages that are linked there, and go no further'],
  ],
  async run(call) {
    const [typedHost, typedPolicy] = call.args;
    if (typedHost === undefined) {
      return withClient(call, async (client) => {
        const { policies } = await client.catalog.getSettings({});
        await printList(call, policies, COLUMNS, ({ host, policy }) => ({ host, policy }));
        if (policies.length === 0 && call.out.isTerminal) call.err.note('No host has a policy.');
      });
    }
    const usage = `Usage: shoal policy HOST ${POLICIES.join('|')}`;
    if (typedPolicy === undefined) throw usageError(`A host and a policy go together. ${usage}`);
    const policy = typedPolicy.toLowerCase();
    if (!MEANINGS.has(policy)) {
      throw usageError(`"${typedPolicy}" is no policy.${didYouMean(policy, POLICIES) || ` ${usage}`}`);
    }
    const host = subjectOf(typedHost);
    return withClient(call, async (client, suggest) => {
      await client.catalog.setPolicy({ host, policy });
      await reportChange(call, client, suggest, { text: `${host} ${MEANINGS.get(policy)}.`, json: { host, policy } });
    });
  },
};
