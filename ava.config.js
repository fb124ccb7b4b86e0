// Runs tests from their TypeScript, as in `npx ava test/crawl/pace.test.ts`.

// A proxy or a search domain of the machine would change where a test's requests go.
const PROXIES = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
const UNSET = [...PROXIES, 'NODE_EXTRA_CA_CERTS', 'LOCALDOMAIN'];

export default {
  files: ['test/**/*.test.ts'],
  extensions: { ts: 'module' },
  nodeArguments: ['--import=tsx'],
  environmentVariables: { ...Object.fromEntries(UNSET.map((name) => [name, ''])), RES_OPTIONS: 'ndots:1' },
  workerThreads: false,
  timeout: '3m',
};
