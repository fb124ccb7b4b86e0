// Node 20 runs RocksDB 6, and later Nodes RocksDB 11, which reads the older one's files and writes what that cannot read.
export const HAS_NEW_ROCKS = Number.parseInt(process.versions.node, 10) > 20;

/** What `@harperfast/rocksdb-js` asks for, in words. */
export const NEW_ROCKS_NODES = '22.18 or later';
