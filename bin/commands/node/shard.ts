import { hostname } from 'node:os';
import { type Command, textOf } from '../../terminal/command.js';
import { nodeFlags, timeFlag, timeOf, withVariables } from './flags.js';
import { runNode } from './run.js';

const defaultListen = '127.0.0.1:0';

export const command: Command = {
  flags: [
    { name: 'id', value: 'ID', help: "Its name in the cluster, for good (default: the machine's name)" },
    ...nodeFlags(defaultListen),
    timeFlag('heartbeat'),
  ],
  about:
    'Keeps its store and WARC files in DIR/shards/ID, and logs JSON lines. It exits 0 once it has been drained. ' +
    'Each flag has a variable, such as SHOAL_NATS. On one machine, `shoal cluster up` is all you need.',
  examples: [['shoal shard --id extra --dir /mnt/disk2 --token-file token', 'Join the cluster whose NATS runs here']],
  async run(call) {
    const flags = withVariables(call, command.flags);
    const id = textOf(flags, 'id') ?? hostname().replace(/\..*/, '');
    const heartbeatMs = timeOf(flags, 'heartbeat');
    return runNode(call, { name: id, flags, defaultListen }, async (options) => {
      const { runShard } = await import('../../../cluster/run/nodes/shard-process.js');
      await runShard({ ...options, id, heartbeatMs });
    });
  },
};
