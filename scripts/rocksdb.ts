// Copies the prebuilt binaries of the `rocksdb` package into dist/. As a dependency it would run its install script on
// every Node, and from Node 22 on that compiles for minutes and fails.
import { cpSync, existsSync, renameSync } from 'node:fs';
import { packageFile } from '../src/base/package-file.js';

const LICENCES = {
  binding: 'LICENSE',
  rocksdb: 'deps/rocksdb/rocksdb/LICENSE.Apache',
  leveldb: 'deps/rocksdb/rocksdb/LICENSE.leveldb',
  snappy: 'deps/snappy/snappy-1.1.7/COPYING',
};

const from = (path: string): string => packageFile(`node_modules/rocksdb/${path}`);
const to = packageFile('dist/rocksdb');

// The package is discontinued, so its files do not change, and a running crawl has one of them loaded.
if (!existsSync(to)) {
  cpSync(from('prebuilds'), `${to}.new`, { recursive: true });
  for (const [name, path] of Object.entries(LICENCES)) cpSync(from(path), `${to}.new/LICENSE.${name}`);
  renameSync(`${to}.new`, to);
}
