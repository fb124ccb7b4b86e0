import { parseCount } from '../../../src/base/units.js';
import { type Command, parsedOf, textOf, usageError } from '../../terminal/command.js';
import { nodeFlags, timeFlag, timeOf, withVariables } from './flags.js';
import { runNode } from './run.js';
import { isSupervised } from './supervised.js';

const defaultListen = '127.0.0.1:7400';
// JetStream's own limit.
const MAX_REPLICAS = 5;

export const command: Command = {
  flags: [
    { name: 'id', value: 'ID', help: 'Its name in logs (default: catalog)' },
    ...nodeFlags(defaultListen),
    { name: 'replicas', value: 'N', help: 'Copies of a new bucket (default: 3 on a NATS cluster, else 1)' },
    timeFlag('lease'),
    timeFlag('lost-after'),
  ],
  about:
    'Keeps its state in NATS and a copy in DIR, and logs JSON lines. Where another catalog is in charge it stands by. ' +
    'Each flag has a variable, such as SHOAL_NATS. On one machine, `shoal cluster up` is all you need.',
  examples: [['shoal catalog --dir /var/lib/shoal --token-file token', 'Lead the cluster whose NATS runs here']],
  async run(call) {
    const flags = withVariables(call, command.flags);
    const id = textOf(flags, 'id') ?? 'catalog';
    const times = { leaseMs: timeOf(flags, 'lease'), lostAfterMs: timeOf(flags, 'lost-after') };
    const replicas = parsedOf(flags, 'replicas', parseCount);
    if (replicas === 0 || (replicas ?? 1) > MAX_REPLICAS) throw usageError(`--replicas: Give 1 to ${MAX_REPLICAS}.`);
    return runNode(call, { name: id, flags, defaultListen }, async (options) => {
      const { runCatalog } = await import('../../../cluster/run/nodes/catalog-process.js');
      await runCatalog({ ...options, ...times, id, replicas, isSupervised: isSupervised(call) });
    });
  },
};
