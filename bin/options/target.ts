// Which crawl a command is about, and the client for it. A flag wins, then a variable, then the configuration file.
import { resolve } from 'node:path';
import type { Client } from '../../cluster/client/client.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import type { Gathered } from '../../src/settings/gather.js';
import { shellQuote } from '../../src/text/display.js';
import { readTextFile } from '../../src/text/text-file.js';
import { type Call, EXIT, type Flag, type Flags, type Suggest, textOf, usageError } from '../terminal/command.js';
import { damageNotes } from '../terminal/damage.js';

export type Target = { dir: string } | { catalog: string; token: string; ca?: string };

type Use = (client: Client, suggest: Suggest, missing: ReadonlySet<string>) => Promise<number> | Promise<void>;

const DEFAULT_DIR = './shoal-data';
const MAX_FILE_BYTES = 512_000;

const group = 'Every command';
export const DIR_FLAGS: readonly Flag[] = [
  { group, name: 'dir', value: 'DIR', help: `The crawl's directory (default: SHOAL_DIR, or ${DEFAULT_DIR})` },
  { group, name: 'config', value: 'FILE', help: 'A YAML file with dir, seeds and settings, keyed by flag name' },
  { group, name: 'json', help: 'Print JSON; a list is JSON Lines' },
];

const remote = 'A cluster elsewhere';
export const TARGET_FLAGS: readonly Flag[] = [
  ...DIR_FLAGS,
  { group: remote, name: 'catalog', value: 'HOST:PORT', help: 'Its catalog (default: SHOAL_CATALOG)' },
  { group: remote, name: 'token-file', value: 'FILE', help: 'Holds its token (default: the text of SHOAL_TOKEN)' },
  { group: remote, name: 'tls-ca', value: 'FILE', help: 'Connect with TLS, and trust these PEM certificates' },
];

export function dirOf({ flags, env }: Call, configDir: string | undefined): string {
  return textOf(flags, 'dir') ?? (env.SHOAL_DIR || configDir || DEFAULT_DIR);
}

export async function targetOf(call: Call): Promise<Target> {
  const { flags, env } = call;
  if (flags.dir !== undefined && flags.catalog !== undefined) {
    throw usageError('--dir and --catalog each name a crawl. Keep one.');
  }
  const catalog = textOf(flags, 'catalog') ?? (flags.dir === undefined ? env.SHOAL_CATALOG : undefined);
  if (catalog) return catalogTarget(call, catalog);
  const stray = ['token-file', 'tls-ca'].find((name) => name in flags);
  if (stray !== undefined) throw usageError(`--${stray} goes with --catalog HOST:PORT. Add that, or leave it out.`);
  return { dir: dirOf(call, (await configOf(flags))?.dir) };
}

// The file may be a pipe, which can be read only once.
const configs = new WeakMap<Flags, Gathered>();

/** What the file of --config says. */
export async function configOf(flags: Flags): Promise<Gathered | undefined> {
  const configPath = textOf(flags, 'config');
  if (configPath === undefined) return undefined;
  const { gatherSettings } = await import('../../src/settings/gather.js');
  const config = configs.get(flags) ?? (await gatherSettings({ flags: {}, env: {}, configPath }));
  configs.set(flags, config);
  return config;
}

async function catalogTarget({ flags, env }: Call, catalog: string): Promise<Target> {
  const port = Number(/^(?:\[[\da-f:.]+\]|[\w.-]+):(\d+)$/i.exec(catalog)?.[1]);
  if (!(port >= 1 && port <= 65_535)) throw usageError(`"${catalog}" is not a catalog's address. Write HOST:PORT.`);
  const token = ((await fileOf(flags, 'token-file')) ?? env.SHOAL_TOKEN ?? '').trim();
  if (token === '') throw usageError('A catalog asks for its token. Set SHOAL_TOKEN, or give --token-file FILE.');
  if (/[^ -~]/.test(token)) throw usageError('The token must be one line of ASCII. Check where it comes from.');
  const ca = await fileOf(flags, 'tls-ca');
  if (ca?.includes('-----BEGIN') === false) throw usageError('--tls-ca: The file holds no PEM certificate.');
  return { catalog, token, ca };
}

/** The text of the file that a flag names. */
export async function fileOf(flags: Flags, name: string): Promise<string | undefined> {
  const path = textOf(flags, name);
  return path === undefined ? undefined : readTextFile(path, `--${name}: The file ${path}`, MAX_FILE_BYTES);
}

export function suggester(target: Target, { flags, env }: Pick<Call, 'flags' | 'env'>): Suggest {
  const where: string[] = [];
  if ('catalog' in target) {
    where.push('--catalog', target.catalog);
    for (const name of ['token-file', 'tls-ca']) if (name in flags) where.push(`--${name}`, String(flags[name]));
  } else if (resolve(target.dir) !== resolve(DEFAULT_DIR) || env.SHOAL_DIR || env.SHOAL_CATALOG) {
    where.push('--dir', target.dir);
  }
  return (words) => ['shoal', words, ...where.map(shellQuote)].join(' ');
}

export async function connect(target: Target, onMissing?: (shardId: string, error: unknown) => void): Promise<Client> {
  const { openClient } = await import('../../cluster/client/open.js');
  return openClient(target, onMissing);
}

/** An answer that lacks a shard is printed as far as it goes, and ends with the exit code for "could not go on". */
export async function withClient(call: Call, use: Use): Promise<number> {
  const target = await targetOf(call);
  const missing = new Set<string>();
  const opened = await connect(target, (shardId, error) => {
    if (!missing.has(shardId)) call.err.note(`Shard ${shardId} is missing from this answer: ${messageOf(error)}`);
    missing.add(shardId);
  });
  const damage = damageNotes(call.err);
  const client = opened.withListeners(() => {}, damage.note);
  for (const warning of client.warnings) call.err.note(warning);
  try {
    const code = await use(client, suggester(target, call), missing);
    return missing.size > 0 ? EXIT.halted : (code ?? EXIT.done);
  } finally {
    damage.end();
    await client.close();
  }
}

/** For a command that only reads. Where the crawl ends before anything is printed, its directory is asked instead. */
export async function askCrawl(call: Call, use: Use): Promise<number> {
  try {
    return await withClient(call, use);
  } catch (error) {
    const target = await targetOf(call);
    if (codeOf(error) !== 'UNREACHABLE' || !('dir' in target) || call.out.hasWritten) throw error;
    const { Directory } = await import('../../cluster/directory/directory.js');
    if ((await Directory.open(target.dir)).readEndpoint()) throw error;
    call.err.note('The crawl has stopped, so its directory is asked instead.');
    return withClient(call, use);
  }
}
