#!/usr/bin/env node
// The install script of `rocksdb` is `node-gyp-build`, which loads the prebuilt binary and compiles if that fails.
// From Node 22 on the load aborts, and today's compilers refuse the source. shoal takes only the package's binaries
// (scripts/rocksdb.ts), so this stands in for that command and does nothing.
