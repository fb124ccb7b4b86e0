// The seeds and settings of `crawl` and `add`. All are checked, and each seed file is read as far as its first seeds,
// before the crawl is touched: wrong input creates nothing, and with --fresh deletes nothing.
import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import { inBatches } from '../../src/seeds/batches.js';
import { openSeedFile, readSeeds } from '../../src/seeds/seed-file.js';
import { seedUrl } from '../../src/seeds/seed-url.js';
import type { Given } from '../../src/settings/settings.js';
import { SETTINGS, settingNamed } from '../../src/settings/table.js';
import { counted } from '../../src/text/display.js';
import { type Call, type Flag, listOf, textOf, usageError } from '../terminal/command.js';

export const SEEDS_FLAG: Flag = {
  name: 'seeds',
  value: 'FILE|-',
  repeatable: true,
  help: 'URLs from a file or standard input: one a line, or CSV',
};
export const FRESH_FLAG: Flag = { name: 'fresh', help: 'Delete the crawl in the directory, and start over' };
export const SETTING_FLAGS: readonly Flag[] = SETTINGS.map((setting) => ({ ...setting, clearable: true }));

const MAX_REPORTED_LINES = 20;

type CrawlInput = Readonly<{
  given: Given;
  configDir?: string;
  seedFiles: readonly string[];
  /** Absent where no seed was given. It can be read once. */
  seeds?: (scope: string) => AsyncIterable<SeedBatch>;
}>;

/** `defaultFiles` names the seed files to read where there is no --seeds. */
export async function readCrawlInput(
  call: Call,
  defaultFiles: (configDir?: string) => readonly string[] = () => [],
): Promise<CrawlInput> {
  if (call.args.includes('-')) throw usageError('To read seeds from standard input, write --seeds -.');
  const { gatherSettings } = await import('../../src/settings/gather.js');
  const flags = Object.fromEntries(Object.entries(call.flags).filter(([name]) => settingNamed(name) !== undefined));
  const gathered = await gatherSettings({ flags, env: call.env, configPath: textOf(call.flags, 'config') });
  for (const warning of gathered.warnings) call.err.note(warning);

  const typed = [...new Set([...call.args.map(seedUrl), ...gathered.seeds])];
  const paths = [...new Set(call.flags.seeds ? listOf(call.flags, 'seeds') : defaultFiles(gathered.dir))];
  const files: AsyncIterable<string[]>[] = [];
  const empty: string[] = [];
  for (const path of paths) {
    const name = path === '-' ? 'standard input' : path;
    const file = await unlessEmpty(seedsOf(await openSeedFile(path), name, call));
    if (file === undefined) empty.push(name);
    else files.push(file);
  }
  const hasSeeds = typed.length + files.length > 0;
  if (empty.length > 0) {
    const message = `There is no valid seed in ${empty.join(' or ')}. Give a URL on each line.`;
    if (!hasSeeds) throw usageError(message);
    call.err.note(message);
  }

  async function* seeds(scope: string): AsyncIterable<SeedBatch> {
    yield* inBatches(typed, true);
    // A list for the whole web is somebody else's work, and must not be able to aim the crawl at a private network.
    for (const file of files) for await (const urls of file) yield { urls, allowPrivate: scope !== 'web' };
  }
  return { given: gathered.given, configDir: gathered.dir, seedFiles: paths, seeds: hasSeeds ? seeds : undefined };
}

export async function checkArchive({ archive }: Given, { env }: Call): Promise<void> {
  if (typeof archive === 'string') await (await import('../../src/net/s3/bucket.js')).checkArchive(archive, env);
}

async function* seedsOf(source: AsyncIterable<Buffer>, name: string, { err }: Call): AsyncGenerator<string[]> {
  let badLines = 0;
  yield* readSeeds(source, (line, text, why) => {
    if (++badLines <= MAX_REPORTED_LINES) err.note(`${name}, line ${line}: "${text}" is skipped: ${why}`);
  });
  if (badLines <= MAX_REPORTED_LINES) return;
  err.note(`${name}: ${counted(badLines - MAX_REPORTED_LINES, 'more bad line')} skipped, ${badLines} in all.`);
}

async function unlessEmpty<Item>(items: AsyncGenerator<Item>): Promise<AsyncIterable<Item> | undefined> {
  const first = await items.next();
  if (first.done) return undefined;
  return (async function* () {
    yield first.value;
    yield* items;
  })();
}
