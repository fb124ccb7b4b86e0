import type { Catalog, ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type { Reader } from '../../proto/generated/shoal/v1/reader.js';
import type { Search } from '../../proto/generated/shoal/v1/search.js';
import type { Shard } from '../../proto/generated/shoal/v1/shard.js';
import type { ShardTables } from '../../proto/generated/shoal/v1/tables.js';

/** The services of one crawl: over gRPC, in this process, or on a directory where nothing runs. */
export interface Connection {
  /** False where nothing is running. */
  readonly live: boolean;
  readonly catalog: Catalog;
  reader(shard: ShardPlace): Reader;
  index(shard: ShardPlace): Search;
  tables(shard: ShardPlace): ShardTables;
  /** Only where the crawl runs in another process. */
  shard?(shard: ShardPlace): Shard;
  /** Of stores that can be read, and may lack the crawl's last pages. */
  readonly warnings?: readonly string[];
  close(): Promise<void>;
}
