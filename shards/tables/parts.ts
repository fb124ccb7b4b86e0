// Writes Parquet parts, and keeps a manifest in step with them. The caller holds the folder's lock.
import { appendFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { TableFile, TablePart, TablesManifest } from '../../proto/generated/shoal/v1/tables.js';
import { serial } from '../../src/base/serial.js';
import type { Dead } from './changes.js';
import { Duck, literal } from './duck.js';
import { adopt, filesOf, newFileName, writeManifest } from './manifest.js';
import type { Lines } from './read-job.js';
import { HEAVY_COLUMNS, TABLE_NAMES, type TableName } from './schema.js';
import { fromLines, fromParquet, liveRows } from './sql.js';

const MB = 1024 * 1024;
// Rows of this size as JSON become parts. It is also the most work that a crash undoes.
const CHUNK_BYTES = 128 * MB;
const MAX_DEAD_A_CHUNK = 500_000;
const MEMORY_MB = 320;
// A table may have this many parts of under SMALL_BYTES, and a part this share of dead rows, before they are compacted.
const MAX_SMALL_PARTS = 8;
const SMALL_BYTES = 8 * MB;
const MAX_DEAD_SHARE = 0.3;
// Small groups of links let a look-up skip more. Small groups of texts bound the memory of whoever reads them.
const GROUP_ROWS: Record<TableName, number> = { urls: 32_768, contents: 2048, page_links: 32_768 };

// A statement takes one of Node's four threads for files, which the stores need too. So a process runs one at a time.
const inTurn = serial();

type Staged = { path: string; ids: number; firstId: number; lastId: number; bytes: number; longest: number };
type Chunk = Readonly<{ tables: Map<TableName, Staged>; dead: Dead[] }>;

export class Parts {
  readonly place = ({ name }: TableFile): string => join(this.folder, name);
  readonly #written: TableFile[] = [];
  #duck?: Promise<Duck>;
  #chunk: Chunk = { tables: new Map(), dead: [] };
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly workFolder: string,
    readonly manifest: TablesManifest,
    private readonly signal: AbortSignal,
  ) {}

  duck(): Promise<Duck> {
    const { workFolder, signal } = this;
    this.#duck ??= Duck.open({ memoryMb: MEMORY_MB, threads: 1, spillFolder: join(workFolder, 'spill'), signal });
    return this.#duck;
  }

  /** A full chunk is written while the next one fills. */
  async add(lines: Readonly<Record<TableName, Lines>>, dead: readonly Dead[]): Promise<void> {
    const { tables } = this.#chunk;
    this.#chunk.dead.push(...dead);
    for (const table of TABLE_NAMES) {
      const { bytes, ids } = lines[table];
      const [firstId] = ids;
      if (firstId === undefined) continue;
      const path = join(this.workFolder, `${table}-${firstId}.json`);
      const staged = tables.get(table) ?? { path, ids: 0, firstId, lastId: 0, bytes: 0, longest: 0 };
      tables.set(table, staged);
      staged.ids += ids.length;
      staged.lastId = ids.at(-1) as number;
      staged.bytes += bytes.length;
      staged.longest = Math.max(staged.longest, table === 'page_links' ? 0 : bytes.length);
      await appendFile(staged.path, bytes);
    }
    const bytes = [...tables.values()].reduce((sum, staged) => sum + staged.bytes, 0);
    if (bytes < CHUNK_BYTES && this.#chunk.dead.length < MAX_DEAD_A_CHUNK) return;
    await this.#writing;
    this.#writing = this.#writeChunk().then(() => this.save({ state: '' }));
    this.#writing.catch(() => {});
  }

  /** Writes what is left. */
  async flush(): Promise<void> {
    await this.#writing;
    await this.#writeChunk();
  }

  async compact(): Promise<void> {
    const { manifest } = this;
    const runs = TABLE_NAMES.flatMap((table) => runsToMerge(manifest.parts.filter((part) => part.table === table)));
    for (const run of runs) {
      const [first] = run as [TablePart];
      const table = first.table as TableName;
      const sum = (of: (part: TablePart) => number) => Math.ceil(run.reduce((total, part) => total + of(part), 0));
      const pages = sum(({ pages, dead }) => pages - dead);
      const select = liveRows(table, { parts: run, dead: manifest.dead }, this.place);
      const merged = { ...first, lastId: run.at(-1)?.lastId ?? 0, pages, dead: 0, weight: sum(liveWeight) };
      const parts = pages > 0 ? [{ ...merged, ...(await this.#writePart(table, select)) }] : [];
      manifest.parts = manifest.parts.flatMap((part) => (part === first ? parts : run.includes(part) ? [] : part));
    }
    if (runs.length > 0) await this.#writeDead([]);
  }

  async save(changes: Partial<TablesManifest>): Promise<void> {
    await writeManifest(this.folder, this.workFolder, Object.assign(this.manifest, changes));
    // No question has seen these, as none reads the manifest of a build that is under way.
    const used = new Set(filesOf(this.manifest));
    for (const file of this.#written) if (!used.has(file)) await rm(this.place(file), { force: true });
    if (this.manifest.state !== '') this.#written.length = 0;
  }

  async close(): Promise<void> {
    await this.#writing.catch(() => {});
    (await this.#duck?.catch(() => undefined))?.close();
  }

  async #writeChunk(): Promise<void> {
    const { tables, dead } = this.#chunk;
    this.#chunk = { tables: new Map(), dead: [] };
    for (const [table, { path, ids, firstId, lastId, bytes, longest }] of tables) {
      // DuckDB's buffers are a multiple of the longest line that it may meet. A link's is far shorter than 16 MB.
      const maxLineBytes = Math.max(longest + 1, table === 'page_links' ? Math.min(bytes + 1, 16 * MB) : 0);
      const files = await this.#writePart(table, fromLines(table, path, maxLineBytes), 12 * longest);
      this.manifest.parts.push({ table, ...files, firstId, lastId, pages: ids, dead: 0, weight: bytes });
      await rm(path);
    }
    for (const [table, id] of dead) {
      const part = this.manifest.parts.find((part) => part.table === table && id <= part.lastId);
      if (part) part.dead++;
    }
    if (dead.length > 0) await this.#writeDead(dead);
  }

  async #writePart(table: TableName, select: string, extraBytes = 0): Promise<Pick<TablePart, 'file' | 'light'>> {
    const sorted = table === 'page_links' ? `SELECT * FROM (${select}) ORDER BY target_key` : select;
    const file = await this.#write(table, sorted, GROUP_ROWS[table], extraBytes);
    const heavy = HEAVY_COLUMNS[table]?.map((name) => `"${name}"`);
    if (!heavy) return { file };
    const light = `SELECT * EXCLUDE (${heavy}) FROM ${fromParquet([this.place(file)])}`;
    return { file, light: await this.#write(`${table}_light`, light, GROUP_ROWS[table]) };
  }

  /** Only the ids in parts that still have dead rows are kept. */
  async #writeDead(dead: readonly Dead[]): Promise<void> {
    const { manifest } = this;
    const spans = manifest.parts.flatMap((part) =>
      part.dead ? `('${part.table}', ${part.firstId}, ${part.lastId})` : [],
    );
    const added = TABLE_NAMES.map((table) => {
      const ids = dead.flatMap(([name, id]) => (name === table ? id : []));
      return `SELECT '${table}' AS name, unnest(${literal(JSON.stringify(ids))}::BIGINT[]) AS id`;
    });
    const all = [...added, ...(manifest.dead ? [`FROM ${fromParquet([this.place(manifest.dead)])}`] : [])];
    const select = `SELECT name, id FROM (${all.join(' UNION ALL ')})
      SEMI JOIN (VALUES ${spans}) AS spans (own, low, high) ON name = own AND id BETWEEN low AND high`;
    manifest.dead = spans.length > 0 ? await this.#write('dead', select, GROUP_ROWS.urls) : undefined;
  }

  async #write(kind: string, select: string, groupRows: number, extraBytes = 0): Promise<TableFile> {
    const [duck, name] = [await this.duck(), newFileName(kind)];
    const draft = join(this.workFolder, name);
    const options = `FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE ${groupRows}`;
    const limit = `SET memory_limit = '${MEMORY_MB + Math.ceil(extraBytes / MB)}MiB'`;
    await inTurn(() => duck.run(`${limit}; COPY (${select}) TO ${literal(draft)} (${options})`));
    const file = await adopt(draft, this.folder, name);
    this.#written.push(file);
    return file;
  }
}

const liveWeight = ({ weight, pages, dead }: TablePart): number => (weight * (pages - dead)) / pages;

/** Only neighbours are merged, so that parts stay in the order of their ids. */
function runsToMerge(parts: readonly TablePart[]): TablePart[][] {
  const isSmall = (part: TablePart): boolean => liveWeight(part) < SMALL_BYTES;
  const isWorn = ({ dead, pages }: TablePart): boolean => dead > MAX_DEAD_SHARE * pages;
  const isCrowded = parts.filter(isSmall).length > MAX_SMALL_PARTS;
  const runs: TablePart[][] = [];
  let weight = 0;
  for (const part of parts) {
    const run = runs.at(-1);
    const joins = run && isCrowded && isSmall(part) && run.every(isSmall) && weight < CHUNK_BYTES / 2;
    weight = liveWeight(part) + (joins ? weight : 0);
    if (joins) run.push(part);
    else runs.push([part]);
  }
  return runs.filter((run) => run.length > 1 || run.some(isWorn));
}
