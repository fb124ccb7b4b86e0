// `shoal shard`: one shard, joined to its cluster.
import type { Stall } from '../../../proto/generated/shoal/v1/catalog.js';
import { openShard } from '../../../shards/open-shard.js';
import type { HeartbeatReply, ShardBus } from '../../../src/rpc/membership.js';
import { shardFolderIn } from '../../directory/directory.js';
import { explainFileError } from '../../directory/safe-files.js';
import { SiblingTurns } from '../../directory/sibling-turns.js';
import type { Log } from '../log.js';
import { NatsShardBus } from '../nats/bus.js';
import { ChildProber } from '../prober/child-prober.js';
import { natsProber } from './nats-prober.js';
import { type NodeOptions, withNodeContext } from './node-context.js';

type ShardProcessOptions = NodeOptions & Readonly<{ id: string; heartbeatMs: number }>;

// However quick the heartbeat, the catalog may have a save to make before it answers.
const MIN_REPLY_WAIT_MS = 1000;

/** Resolves once the shard has been drained or asked to stop. */
export function runShard(options: ShardProcessOptions): Promise<void> {
  const { id, heartbeatMs } = options;
  const folder = shardFolderIn(options.dir, id);
  return withNodeContext(options, async ({ nats, clients, serve, stopping }) => {
    const bus = watched(new NatsShardBus(nats, Math.max(2 * heartbeatMs, MIN_REPLY_WAIT_MS)), options);
    const peer = ({ address }: { address: string }) => clients.service('Shard', address);
    const prober = natsProber(nats, new ChildProber());
    const warn = (message: string): void => options.log('warn', message);
    const { node, reader, search, tables, close } = await openShard({
      id,
      folder,
      bus,
      heartbeatMs,
      peer,
      prober,
      warn,
      openTurns: () => new SiblingTurns(options.dir, id),
    }).catch((error: unknown) => {
      throw explainFileError(error, folder);
    });
    try {
      node.start(await serve({ Shard: node.service, Reader: reader, Search: search, ShardTables: tables }));
      await Promise.race([node.ended, stopping]);
    } finally {
      await node.stop().finally(close);
    }
  });
}

const NEWS: Readonly<Record<HeartbeatReply['kind'] | 'silence', Parameters<Log>>> = {
  lease: ['info', 'Holding a lease'],
  wait: ['warn', 'Waiting until the last lease of this id is over. Is another shard using the id?'],
  drained: ['info', 'Drained'],
  refused: ['error', 'Refused by the catalog'],
  silence: ['warn', 'No catalog answers'],
};

/** Logs each change in the catalog's answer and in what a move waits for, and shows the last heartbeat as the shard's health. */
function watched(bus: ShardBus, { log, reportHealth }: NodeOptions): ShardBus {
  let lastStall: Stall | undefined;
  let last: keyof typeof NEWS | undefined;
  return {
    onNudge: (listener) => bus.onNudge(listener),
    async beat(heartbeat) {
      const { stall } = heartbeat;
      if (stall && (stall.on !== lastStall?.on || stall.code !== lastStall.code)) log('warn', 'A move waits', stall);
      if (lastStall && !stall) log('info', 'The move goes on');
      lastStall = stall;
      const reply = await bus.beat(heartbeat);
      const kind = reply?.kind ?? 'silence';
      if (kind !== last) log(...NEWS[kind]);
      last = kind;
      reportHealth(() => ({ figures: heartbeat.figures, trouble: kind === 'lease' ? undefined : NEWS[kind][1] }));
      return reply;
    },
  };
}
