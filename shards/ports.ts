// All that a shard needs from the world. The simulator passes in fakes; `open-shard.ts` passes in the real things.
import type { ShardPlace } from '../proto/generated/shoal/v1/catalog.js';
import type { Shard } from '../proto/generated/shoal/v1/shard.js';
import type { Plugin } from '../src/plugins/hooks.js';
import type { Clock } from '../src/ports/clock.js';
import type { Fetcher, NetworkSettings } from '../src/ports/fetcher.js';
import type { Files, Note } from '../src/ports/files.js';
import type { HostTurns } from '../src/ports/host-turns.js';
import type { Prober } from '../src/ports/prober.js';
import type { Renderer } from '../src/ports/renderer.js';
import type { Store } from '../src/ports/store.js';
import type { Gauges, ShardBus } from '../src/rpc/membership.js';
import type { ArchivePorts } from './archive/archiver.js';
import type { HandoverWish } from './hosts/handover.js';

export type ShardPorts = Readonly<{
  id: string;
  clock: Clock;
  store: Store;
  files: Files;
  note: Note;
  /** Where the number of the last commit is noted. Without it, the store is taken never to lose one. */
  commitNote?: Note;
  /** Hears of damage that the shard can go on with. */
  warn?(message: string): void;
  bus: ShardBus;
  heartbeatMs: number;
  /** A new store's Bloom filter has 2 to this power of words. The default suits millions of URLs. */
  keyFilterBits?: number;
  newFetcher(network: NetworkSettings): Fetcher;
  /** What the process's limit on open files allows. It holds over --concurrency. */
  maxOpenRequests?: number;
  peer(shard: ShardPlace): Shard;
  newUuid(): string;
  /** Read before each heartbeat. It throws where the shard's disk is gone. */
  gauges(): Gauges;
  /** Without it, --archive does nothing. */
  archive?: ArchivePorts;
  /** Without it, every failure is the server's. */
  prober?: Prober;
  /** Without it, the shard shares its hosts with no other crawl. */
  turns?: HostTurns;
  /** Without it, --render does nothing. */
  renderer?: Renderer;
  /** With it, pages are queued for a program, and fetching waits for that. */
  handover?: HandoverWish;
  /** Those of the program that runs the shard, for a plan that asks for them. */
  hooks?: Plugin;
}>;
