import { MAX_SIZE } from '../../cluster/answers/sample/rule.js';
import { Directory } from '../../cluster/directory/directory.js';
import type { EmbeddedCrawl } from '../../cluster/run/embedded/crawl.js';
import type { SeedBatch, Status } from '../../proto/generated/shoal/v1/catalog.js';
import { formatCount } from '../../src/text/display.js';
import { checkArchive, FRESH_FLAG, readCrawlInput, SETTING_FLAGS } from '../options/crawl-input.js';
import { connect, DIR_FLAGS, dirOf, suggester } from '../options/target.js';
import { progressLine, showProgress } from '../print/progress.js';
import { printPages, printRound, printSample, printTrial } from '../print/sample.js';
import { exitCodeOf } from '../summary/exit-code.js';
import { type Call, type Command, EXIT, usageError } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';
import type { Output } from '../terminal/output.js';

export const command: Command = {
  args: ['[URL]'],
  flags: [
    { name: 'must', value: 'FILE|-', repeatable: true, help: 'URLs that are always in the sample: one a line, or CSV' },
    { name: 'list', help: "Fetch nothing; list the sample's scored pages and its edge" },
    FRESH_FLAG,
    ...DIR_FLAGS,
    ...SETTING_FLAGS,
  ],
  about:
    'The sample grows round by round, until its top pages stay the same. The same command resumes it. ' +
    'Once it has stopped, that command tries a smaller sample, and keeps it if it does as well.',
  examples: [
    ['shoal sample example.com', "Find a site's top pages from a part of it"],
    ['shoal sample example.com --must landing.csv', 'Have these pages scored too'],
    ['shoal sample --list', 'See which pages were scored, and which are only the edge'],
  ],
  run,
};

async function run(call: Call): Promise<number> {
  const { must, ...flags } = call.flags;
  if (flags.list && (must || flags.fresh || call.args.length > 0)) {
    throw usageError('--list only reads a sample. Leave out the URL, --must and --fresh.');
  }
  if (call.args.includes('-')) throw usageError('To read URLs from standard input, write --must -.');
  const input = await readCrawlInput({ ...call, flags: must ? { ...flags, seeds: must } : flags });
  const dir = dirOf(call, input.configDir);
  if (flags.list) return list(call, dir);

  const { given } = input;
  if (given.scope === 'web') throw usageError('A sample models one site. Use --scope prefix, host or site.');
  await checkArchive(given, call);
  const seeds = await gathered(input.seeds?.('host') ?? []);
  if (seeds.length === 0 && (flags.fresh || !Directory.exists(dir))) {
    throw usageError('A new sample needs a URL, as in: shoal sample example.com');
  }
  const signal = abortOnInterrupt(call.err);
  const { takeSample } = await import('../../cluster/answers/sample/sample.js');
  const sample = await takeSample({
    dir,
    fresh: flags.fresh === true,
    given,
    seeds,
    signal,
    onRound: (round, number) => printRound(call, round, number),
    onTrial: (trial) => printTrial(call, trial),
    watch: call.err.canRedraw ? (crawl) => withProgress(crawl, call.err) : undefined,
  });
  await printSample(call, sample, suggester({ dir }, call));
  return sample.stopReason === 'max-time' ? EXIT.done : exitCodeOf(sample.status);
}

async function gathered(batches: AsyncIterable<SeedBatch> | SeedBatch[]): Promise<SeedBatch[]> {
  const all: SeedBatch[] = [];
  let count = 0;
  for await (const batch of batches) {
    all.push(batch);
    count += batch.urls.length;
    if (count > MAX_SIZE) {
      throw usageError(`A sample takes at most ${formatCount(MAX_SIZE)} URLs. For more, use shoal crawl --seeds.`);
    }
  }
  return all;
}

async function list(call: Call, dir: string): Promise<number> {
  const [{ readNotes }, { readSite }, { modelOf }] = await Promise.all([
    import('../../cluster/answers/sample/notes.js'),
    import('../../cluster/answers/sample/site.js'),
    import('../../cluster/answers/sample/model.js'),
  ]);
  const notes = readNotes(dir);
  if (!notes) throw usageError(`There is no sample in ${dir}. Take one, as in: shoal sample example.com`);
  const client = await connect({ dir });
  try {
    await printPages(call, modelOf(await readSite(client, notes.must), notes.keptSize));
    return EXIT.done;
  } finally {
    await client.close();
  }
}

function withProgress(crawl: EmbeddedCrawl, err: Output): Promise<Status> {
  const startedMs = performance.now();
  return showProgress(err, crawl, (status) =>
    progressLine(status, performance.now() - startedMs, crawl.settings, err.width),
  );
}
