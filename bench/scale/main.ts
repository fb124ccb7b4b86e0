// `make bench-scale`: runs the scenarios that ONLY names, or all of them, at the sizes that the variables give.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureCatalog } from './catalog.js';
import { measureCrawl, OWN_SITE, POLITE } from './crawls.js';
import { measureHeavy } from './heavy.js';
import { HEAVY_CASES } from './heavy-web.js';
import { interruption } from './program.js';
import { measureReading, READERS } from './reading.js';
import { measureShards } from './shards.js';

const SCENARIOS = ['broad', 'growth', 'reading', 'many-hosts', 'one-host', 'shards', 'catalog', 'heavy'];

const only = listed('ONLY', SCENARIOS);
const readers = listed('READERS', Object.keys(READERS));
const heavyCases = listed('CASES', Object.keys(HEAVY_CASES));
const hosts = size('HOSTS', 50_000);
const seconds = size('BROAD_SECONDS', 600);
const pages = size('PAGES', 1_000_000);
const capSeconds = size('CAP_SECONDS', 600);
const manyHosts = size('MANY_HOSTS', 1_000_000);
const shardPages = size('SHARD_PAGES', 300_000);
const standIns = size('STAND_INS', 100);
const catalogSeconds = size('CATALOG_SECONDS', 60);

if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal))) {
  fail('The generated web must run where there is no network but loopback. Use make bench-scale.');
}
const folder = process.env.KEEP || mkdtempSync(join(tmpdir(), 'shoal-scale-'));
mkdirSync(folder, { recursive: true });
if (!process.env.KEEP) process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => (interruption.signal.aborted ? process.exit(130) : interruption.abort()));
}

const wants = (scenario: string): boolean => only.includes(scenario) && !interruption.signal.aborted;

console.log(`${availableParallelism()} cores, ${process.arch}, Node ${process.version}.`);
if (wants('broad') || wants('growth')) {
  const limits = { seconds: wants('broad') ? seconds : undefined, pages: wants('growth') ? pages : undefined };
  await measureCrawl({ name: 'broad', shape: { hosts }, flags: POLITE, ...limits }, folder);
}
if (wants('reading')) {
  const dir = join(folder, 'broad');
  if (!existsSync(dir)) fail('There is no store to read. Add growth to ONLY, or give the KEEP of an earlier run.');
  await measureReading(dir, readers, capSeconds);
}
if (wants('many-hosts')) {
  await measureCrawl({ name: 'many-hosts', shape: { hosts: manyHosts }, flags: POLITE, pages }, folder);
}
if (wants('one-host')) {
  await measureCrawl({ name: 'one-host', shape: { hosts: 1, pages }, flags: OWN_SITE, pages }, folder);
}
if (wants('shards')) await measureShards(hosts, shardPages, folder);
if (wants('catalog')) await measureCatalog(standIns, catalogSeconds, folder);
if (wants('heavy')) await measureHeavy(heavyCases, folder);
process.exit(interruption.signal.aborted ? 130 : 0);

function size(name: string, usual: number): number {
  const text = process.env[name] || `${usual}`;
  return /^[1-9]\d*$/.test(text) ? Number(text) : fail(`${name} must be a whole number, from 1.`);
}

function listed(name: string, choices: string[]): string[] {
  const chosen = process.env[name] ? process.env[name].split(',') : choices;
  const unknown = chosen.find((each) => !choices.includes(each));
  return unknown === undefined ? chosen : fail(`${name} has "${unknown}". Choose from ${choices.join(', ')}.`);
}

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}
