// Makes the fixtures of a release with that release's own build. docs/testing.md says when and how.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { makeCertificate } from '../support/certificates.js';
import { FIXTURES, ROOT, Shoal } from './outside.js';
import { runSteps } from './steps.js';
import { at, NET, SEEDS, startWeb, TLS_PORT } from './web.js';

const [built, release] = process.argv.slice(2);
// RocksDB writes the machine's name into its tables.
if (!built || !release || hostname() !== 'example') {
  throw new Error('Run make-fixtures.ts BUILT_TREE format-N where the host name is "example": see docs/testing.md.');
}
const tree = resolve(built);
const shoal = new Shoal(tree);
const out = join(FIXTURES, release);
// RocksDB writes a store's path into it too, so this one is the same on every machine.
const work = '/tmp/shoal-fixtures';
mkdirSync(work);
const teardowns: (() => unknown)[] = [() => rmSync(work, { recursive: true })];
const owner = { teardown: (step: () => unknown) => void teardowns.unshift(step) };

const PLUGIN = `export const admit = ({ pathname }) => {
  if (pathname === '/plugin/thrown') throw new Error('No such fish');
  return pathname !== '/plugin/refused';
};
export const priority = ({ pathname }) => (pathname === '/new/6' ? 1 : 0);
export const extract = (page) => ({ heading: page.select('h1') });
`;
const HERRING = at('shop', '/herring');
const json = (...asks: string[][]) => asks.map((ask) => [...ask, '--json']);
const get = (...routes: string[]) => routes.map((route) => ['GET', route]);
const OF_BOTH = json(['pages'], ['status'], ['verify'], ['check', '--offline'], ['search', 'herring']);
const OF_EMBEDDED = [
  ...json(['show', HERRING], ['links', at('shop')], ['backlinks', HERRING], ['changes', '--diff'], ['report']),
  ...json(['rank'], ['hosts'], ['duplicates'], ['config'], ['policy']),
  ...json(['export'], ['export', '--table', 'links'], ['export', '--table', 'issues']),
  ['export', '--format', 'csv'],
  ...get('/status', '/pages', '/hosts', '/policies', '/search?q=herring', '/changes?diff=true', '/check', '/report'),
  ...get(`/page/text?url=${HERRING}`, `/page?url=${at('unseen')}`, '/pages?limit=0'),
];

function keep(name: string, value: unknown): void {
  const lines = Array.isArray(value) ? `[\n${value.map((item) => JSON.stringify(item)).join(',\n')}\n]` : undefined;
  writeFileSync(join(out, name), `${lines ?? JSON.stringify(value)}\n`);
}

function file(name: string, text: string): string {
  writeFileSync(join(work, name), text);
  return join(work, name);
}

async function startEdition1() {
  const web = await startWeb(owner, 1);
  const forged = createServer(makeCertificate(['forged.test']));
  await once(forged.listen(TLS_PORT, web.address), 'listening');
  owner.teardown(() => forged.close());
  // biome-ignore format: a flag and its value
  const settings = [
    '--dns', web.dns, '--allow-net', NET, '--delay', '0', '--retries', '0', '--timeout', '2s', '--min-free', '1MB',
    '--max-size', '20kB', '--max-depth', '3', '--max-url-length', '200', '--exclude', '/cart/**',
    '--block-list', file('hosts', 'blocked.test\n'), '--filter', file('words', 'codswallop\n'),
  ];
  return { web, settings };
}

/** A finished crawl, and then a recrawl that a limit stops among the new pages. */
async function makeEmbedded(dir: string): Promise<void> {
  const { web, settings } = await startEdition1();
  const [{ pages }] = await shoal.json(
    'crawl',
    ...SEEDS,
    ...settings,
    '--plugin',
    file('plugin.js', PLUGIN),
    '--dir',
    dir,
  );
  await shoal.json('policy', '*.ads.test', 'block', '--dir', dir);
  web.edition = 2;
  await shoal.json('recrawl', '--all', '--max-pages', `${pages + 3}`, '--dir', dir);
  // Leaves a search index.
  await shoal.json('search', 'herring', '--dir', dir);
}

/** Two shards, stopped by a limit and then shut down. */
async function makeCluster(dir: string): Promise<void> {
  const { web, settings } = await startEdition1();
  web.edition = 2;
  await shoal.json('cluster', 'up', '--shards', '2', '--detach', '--dir', dir);
  try {
    await shoal.json('add', ...SEEDS, ...settings, '--max-pages', '39', '--dir', dir);
    await shoal.run('wait', '--dir', dir);
  } finally {
    await shoal.json('cluster', 'down', '--dir', dir);
  }
}

async function keepDirectory(name: string, make: (dir: string) => Promise<void>, asks: string[][]): Promise<void> {
  const dir = join(work, name);
  await make(dir);
  for (const path of readdirSync(dir, { recursive: true, encoding: 'utf8' })) {
    if (!statSync(join(dir, path)).isFile()) continue;
    if (![tree, ROOT, homedir()].some((local) => readFileSync(join(dir, path)).includes(local))) continue;
    if (!path.startsWith('cluster/')) throw new Error(`${path} names a path of this machine.`);
    console.error(`Left out, as it names a path of this machine: ${path}`);
    rmSync(join(dir, path));
  }
  execFileSync('tar', [
    '-czf',
    join(out, `${name}.tar.gz`),
    '--owner=0',
    '--group=0',
    '--numeric-owner',
    '-C',
    work,
    name,
  ]);

  const copy = join(work, `${name}-copy`);
  cpSync(dir, copy, { recursive: true });
  const pages = await shoal.json('pages', '--dir', copy);
  const about = (route: string, { url }: { url: string }) => `${route}?url=${encodeURIComponent(url)}`;
  const ofPages = get(
    ...pages.map((page) => about('/page', page)),
    ...pages.filter(({ status }) => status < 400 && status !== null).map((page) => about('/page/links', page)),
  );
  const [first] = (await shoal.json('show', HERRING, '--dir', copy))[0].history;
  const bodies = [['cat', HERRING, '--at', first.at]];
  keep(`${name}.answers.json`, await shoal.answers(owner, copy, [...OF_BOTH, ...bodies, ...asks, ...ofPages]));

  const web = await startWeb(owner, 2);
  await shoal.json('crawl', '--dns', web.dns, '--max-pages', 'none', '--max-depth', '5', '--dir', copy);
  const resumed = await shoal.json('pages', '--dir', copy);
  keep(
    `${name}.resumed.json`,
    resumed.map(({ url, outcome, status, depth }) => ({ url, outcome, status, depth })),
  );
}

async function keepInterface(): Promise<void> {
  const { stdout } = await shoal.run('--help');
  const commands = [];
  for (const [, name] of stdout.matchAll(/^ {2}([a-z]+) {2,}[A-Z]/gm)) {
    const help = (await shoal.run(name!, '--help')).stdout;
    const flags = [...help.matchAll(/^ {2}--([a-z-]+)( \S)?/gm)];
    const named = (hasValue: boolean) => flags.filter((flag) => !!flag[2] === hasValue).map((flag) => flag[1]);
    commands.push({ name, valued: named(true), switches: named(false) });
  }
  keep('commands.json', commands);
  const server = await shoal.serve(owner, join(work, 'embedded-copy'));
  keep('openapi.json', (await server.call('GET', '/openapi.json')).value);
  const buf = join(ROOT, 'node_modules/.bin/buf');
  execFileSync(buf, ['build', '--exclude-source-info', '-o', join(out, 'protos.binpb')], { cwd: tree });
}

try {
  mkdirSync(out, { recursive: true });
  await keepDirectory('embedded', makeEmbedded, OF_EMBEDDED);
  await keepDirectory('cluster', makeCluster, get('/ranges'));
  await keepInterface();
  keep('steps.json', await runSteps(shoal, owner));
} finally {
  for (const step of teardowns) await step();
}
