import { type Command, textOf } from '../../terminal/command.js';
import { nodeFlags, withVariables } from './flags.js';
import { runNode } from './run.js';

const defaultListen = '127.0.0.1:0';

export const command: Command = {
  flags: [
    { name: 'id', value: 'ID', help: 'Its name in its log (default: prober)' },
    ...nodeFlags(defaultListen).filter(({ name }) => name !== 'listen' && name !== 'advertise'),
  ],
  about:
    "Tells the shards of this machine whether a failure is the network's or the server's. Run one on each machine. " +
    'It is asked over NATS, and opens a port only for metrics. On one machine, `shoal cluster up` is all you need.',
  examples: [['shoal prober --token-file token', 'Serve the shards of this machine']],
  async run(call) {
    const flags = withVariables(call, command.flags);
    return runNode(call, { name: textOf(flags, 'id') ?? 'prober', flags, defaultListen }, async (options) => {
      const { runProber } = await import('../../../cluster/run/nodes/nats-prober.js');
      await runProber(options);
    });
  },
};
