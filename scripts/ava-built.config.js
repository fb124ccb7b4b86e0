// Runs the tests that compile-tests.ts wrote, against dist/. With no loader, each file starts 0.7 s of CPU sooner.
import { availableParallelism } from 'node:os';
import fromSource from '../ava.config.js';

export default {
  ...fromSource,
  files: ['dist/test/**/*.test.js'],
  extensions: ['js'],
  nodeArguments: [],
  // Tests spend about half their time waiting for a delay, a lease or another process.
  concurrency: 2 * availableParallelism(),
};
