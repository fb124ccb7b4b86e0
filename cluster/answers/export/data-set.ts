// The tables as a Parquet data set, in a folder or a bucket.
//
// Invariant: each export's files have a folder of their own, and `manifest.json`, which names them, is replaced last
// and in one step. So whoever starts from the manifest never sees a mix of two exports.
import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { literal } from '../../../shards/tables/duck.js';
import { ignoring, orUndefined, ShoalError } from '../../../src/base/errors.js';
import { removeAtExit } from '../../../src/base/temporary.js';
import { VERSION } from '../../../src/base/version.js';
import type { Bucket } from '../../../src/ports/bucket.js';
import type { Client } from '../../client/client.js';
import { temporaryName } from '../../directory/layout.js';
import { type Tables, type TablesOptions, withTables } from '../../tables/tables.js';
import { RULES } from '../report/rules.js';
import { COLUMNS } from '../sql/columns.js';
import { addSources, SOURCES, selectOf } from '../sql/views.js';
import { explained, writeWhole } from './destination.js';
import { copyTo, ROW_GROUPS } from './parquet.js';
import { asOneQuery, inSlices } from './slices.js';

export type Manifest = Readonly<{
  format: typeof FORMAT;
  version: 1;
  shoal: string;
  /** The name of its folder. */
  id: string;
  /** The export that it replaced in a folder. That one is kept, for whoever is still reading it. */
  previous?: string;
  createdAt: string;
  /** Paths are from the manifest's own folder. */
  tables: Record<string, Readonly<{ path: string; rows: number; files: string[] }>>;
}>;

const FORMAT = 'shoal-tables';
const MANIFEST = 'manifest.json';
const ID = /^\d{8}T\d{6}Z-[\da-f]{8}$/;
// Far under the 5 GB of one PUT, and enough files for many executors.
const PARTS = `${ROW_GROUPS}, COMPRESSION zstd, FILE_SIZE_BYTES '256MB', FILENAME_PATTERN 'part-{i}'`;

const RULE_ROWS = Object.entries(RULES).map(
  ([kind, { title, severity, fix, sql }]) => `(${[kind, title, severity, fix, sql].map(literal)})`,
);

/** Beside `pages`. The last four are what the others are worked out from. */
const QUERIES = {
  links: selectOf('links'),
  issues: selectOf('issues'),
  urls: 'FROM urls',
  contents: 'SELECT * EXCLUDE (text) FROM contents',
  page_links: 'FROM page_links',
  rules: `FROM (VALUES ${RULE_ROWS}) rules(kind, title, severity, fix, sql)`,
};

export async function publishToFolder(client: Client, root: string, options: TablesOptions): Promise<Manifest> {
  try {
    await mkdir(root, { recursive: true });
    const old = await manifestIn(root);
    const draft = resolve(root, temporaryName('.tables'));
    const removeDraft = removeAtExit(draft);
    try {
      const written = await withWholeTables(client, (tables) => writeTables(tables, draft), options);
      const manifest = { ...written, previous: old?.id };
      await rename(draft, join(root, manifest.id));
      await writeWhole(join(root, MANIFEST), async (out) => void out.write(textOf(manifest)));
      if (ID.test(old?.previous ?? '')) await rm(join(root, `${old?.previous}`), { recursive: true, force: true });
      return manifest;
    } finally {
      removeDraft();
    }
  } catch (error) {
    throw explained(error, root);
  }
}

export async function publishToBucket(client: Client, bucket: Bucket, options: TablesOptions): Promise<Manifest> {
  // Wrong credentials show before the work, not after it.
  await bucket.size(MANIFEST);
  const upload = async (tables: Tables): Promise<Manifest> => {
    const folder = join(tables.scratchFolder, 'data-set');
    const manifest = await writeTables(tables, folder);
    for (const name of Object.values(manifest.tables).flatMap(({ files }) => files)) {
      const file = join(folder, name.slice(manifest.id.length));
      await bucket.put(name, (await stat(file)).size, () => createReadStream(file));
    }
    const bytes = Buffer.from(textOf(manifest));
    await bucket.put(MANIFEST, bytes.length, () => Readable.from(bytes));
    return manifest;
  };
  return withWholeTables(client, upload, options);
}

/** A data set that lacked a shard would replace a whole one, and its readers could not tell. */
function withWholeTables(client: Client, work: (tables: Tables) => Promise<Manifest>, options: TablesOptions) {
  const whole = client.withListeners((_shardId, error) => {
    throw error;
  });
  return withTables(
    whole,
    async (tables) => {
      await addSources(tables, { ranks: true, issues: true });
      return work(tables);
    },
    options,
  );
}

async function writeTables(tables: Tables, folder: string): Promise<Manifest> {
  const createdAt = new Date().toISOString();
  const id = `${createdAt.replace(/[-:]|\.\d+/g, '')}-${randomBytes(4).toString('hex')}`;
  const manifest: Manifest = { format: FORMAT, version: 1, shoal: VERSION, id, createdAt, tables: {} };
  await mkdir(folder);
  async function write(table: string, query: string): Promise<void> {
    const rows = await copyTo(tables, query, join(folder, table), PARTS);
    const path = `${id}/${table}`;
    const files = (await readdir(join(folder, table))).sort().map((name) => `${path}/${name}`);
    manifest.tables[table] = { path, rows, files };
  }
  for (const [table, query] of Object.entries(QUERIES)) await write(table, query);
  // Last, since it leaves one thread.
  const pages = { columns: COLUMNS.pages, source: SOURCES.pages, where: 'true', texts: 'contents' };
  await write('pages', await asOneQuery(tables, await inSlices(tables, pages)));
  return manifest;
}

async function manifestIn(root: string): Promise<Manifest | undefined> {
  const path = join(root, MANIFEST);
  const text = await readFile(path, 'utf8').catch(ignoring('ENOENT'));
  if (text === undefined) return undefined;
  const manifest = orUndefined((): Manifest | null => JSON.parse(text));
  if (manifest?.format === FORMAT) return manifest;
  throw new ShoalError('BAD_OUTPUT', 'input', `--out: ${path} is not of a data set of shoal's. Name another folder.`);
}

const textOf = (manifest: Manifest): string => `${JSON.stringify(manifest, null, 2)}\n`;
