// Where an import goes: to the shards of a running crawl, or else to the directory's own, started for the purpose.
import { type CrawlLocation, openClient } from '../client/open.js';
import { Directory } from '../directory/directory.js';
import { startPaused } from '../run/embedded/paused.js';
import type { Destination } from './deliver.js';

// A capture travels in one gRPC message, of at most 64 MiB.
const MAX_REMOTE_BYTES = 60e6;

export async function openDestination(where: CrawlLocation): Promise<Destination> {
  if ('dir' in where && !Directory.exists(where.dir)) return startShards(where.dir);
  const client = await openClient(where);
  const { catalog, shard } = client;
  if (shard) return { catalog, shard, maxBytes: MAX_REMOTE_BYTES, close: () => client.close() };
  await client.close();
  return startShards((where as { dir: string }).dir);
}

async function startShards(dir: string): Promise<Destination> {
  const { directory, release } = await Directory.lock(dir, { create: true });
  try {
    const { catalog, nodes, close } = await startPaused(directory);
    return { catalog, shard: nodes.peer, maxBytes: Infinity, close: () => close().finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}
