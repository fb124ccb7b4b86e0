import type { Catalog } from '../../proto/generated/shoal/v1/catalog.js';
import type { Reader } from '../../proto/generated/shoal/v1/reader.js';
import type { Search } from '../../proto/generated/shoal/v1/search.js';
import type { Shard } from '../../proto/generated/shoal/v1/shard.js';
import type { ShardTables } from '../../proto/generated/shoal/v1/tables.js';

/** By their names in the .proto files. */
export type Services = { Catalog: Catalog; Shard: Shard; Reader: Reader; Search: Search; ShardTables: ShardTables };
export type ServiceName = keyof Services;

export type ServeOptions = Readonly<{
  /** HOST:PORT. Port 0 takes any that is free. */
  listen: string;
  token: string;
  /** PEM. */
  tls?: Readonly<{ cert: string; key: string }>;
  services: Partial<Services>;
}>;

export type RpcServer = {
  /** HOST:PORT, with the port that was taken. */
  address: string;
  /** Does not wait for open calls: they fail, and any call may be repeated. */
  close(): Promise<void>;
};
