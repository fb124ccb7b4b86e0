// Runs the tests that compile-tests.ts wrote, against dist/. With no loader, each file starts 0.7 s of CPU sooner.
import { availableParallelism } from 'node:os';
import fromSource from '../ava.config.js';

// `make test` must stay under ten minutes on two cores. These take three more, and `make test-slow` runs them.
const SLOW = [
  'cluster/answers/check/believed',
  'cluster/answers/sample/command',
  'cluster/directory/copies',
  'cluster/library/plugin-faults',
  'cluster/serve/dashboard/{again,crawls,downloads,lists,shards}',
  'crawl/heavy-heap',
  'damage/any-file',
  'shards/render/render',
  'simulator/planted',
].map((name) => `dist/test/${name}.test.js`);

export default {
  ...fromSource,
  files: process.env.SLOW_TESTS ? SLOW : ['dist/test/**/*.test.js', ...SLOW.map((file) => `!${file}`)],
  extensions: ['js'],
  nodeArguments: [],
  // Tests spend about half their time waiting for a delay, a lease or another process.
  concurrency: 2 * availableParallelism(),
};
