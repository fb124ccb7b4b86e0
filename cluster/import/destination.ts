// Where an import goes: to the shards of a running crawl, or else to the directory's own, started for the purpose.
import { openClient, type Whereabouts } from '../client/open.js';
import { Directory } from '../directory/directory.js';
import { openRegister } from '../directory/open-register.js';
import { Nodes } from '../embedded/nodes.js';
import type { Destination } from './deliver.js';

// A capture travels in one gRPC message, of at most 64 MiB.
const MAX_REMOTE_BYTES = 60e6;

export async function openDestination(where: Whereabouts): Promise<Destination> {
  if ('dir' in where && !Directory.exists(where.dir)) return startShards(where.dir);
  const client = await openClient(where);
  const { catalog, shard } = client;
  if (shard) return { catalog, shard, maxBytes: MAX_REMOTE_BYTES, close: () => client.close() };
  await client.close();
  return startShards((where as { dir: string }).dir);
}

async function startShards(dir: string): Promise<Destination> {
  const { directory, release } = await Directory.lock(dir, { create: true });
  let nodes: Nodes | undefined;
  try {
    const register = await openRegister(directory);
    const { paused, ended } = register.state;
    const started = new Nodes(directory, register);
    nodes = started;
    await started.openShards();
    // The pause keeps the shards from fetching what the crawl has queued.
    await register.update((state) => ({ ...state, paused: true }));
    const catalog = await started.start(() => {});
    const close = async (): Promise<void> => {
      try {
        await started.stop();
        const isIdle = [...started.shards.values()].every(({ node }) => !node.report().figures.byOutcome.QUEUED);
        // Only once the shards have stopped, which closed the first register.
        const after = await openRegister(directory);
        await after.update((state) => {
          const isFinished = isIdle && (ended !== undefined || state.seeds.count === 0);
          return { ...state, paused, ended: ended?.stopReason ? ended : isFinished ? {} : undefined };
        });
        await after.close();
      } finally {
        await started.close();
        await release();
      }
    };
    return { catalog: catalog.service, shard: (place) => started.shard(place).node.service, maxBytes: Infinity, close };
  } catch (error) {
    await nodes?.close();
    await release();
    throw error;
  }
}
