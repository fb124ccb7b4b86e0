import { statusJson } from '../../cluster/client/status.js';
import { Directory } from '../../cluster/directory/directory.js';
import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import type { Settings } from '../../src/settings/settings.js';
import { clean, counted, shellQuote } from '../../src/text/display.js';
import { checkArchive, FRESH_FLAG, readCrawlInput, SEEDS_FLAG, SETTING_FLAGS } from '../options/crawl-input.js';
import { DIR_FLAGS, dirOf, suggester } from '../options/target.js';
import { progressLine, showProgress } from '../print/progress.js';
import { filesToReadAgain, lastingName } from '../print/unread-seeds.js';
import type { Ending } from '../summary/ending.js';
import { exitCodeOf } from '../summary/exit-code.js';
import { type Call, type Command, EXIT, listOf } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';

export const command: Command = {
  args: ['[URL…]'],
  flags: [SEEDS_FLAG, FRESH_FLAG, ...DIR_FLAGS, ...SETTING_FLAGS],
  about:
    'The directory remembers seeds and settings, so shoal crawl alone resumes. ' +
    'Each setting is also a variable (SHOAL_MAX_PAGES) and a key in --config; a flag wins, then the variable. ' +
    'The value none clears a setting. Durations are like 250ms, 2s or 1h, and sizes like 500kB or 1GiB.',
  examples: [
    ['shoal crawl example.com', 'Crawl one host, politely'],
    ['shoal crawl example.com/docs --scope prefix --dir docs', 'Crawl one folder into a directory of its own'],
    ['shoal crawl --seeds sites.csv --max-depth 1', "Fetch a list's pages, and those they link to"],
    ['shoal crawl --max-pages 5000', 'Resume with a higher limit'],
  ],
  run,
};

async function run(call: Call): Promise<number> {
  const { err, flags } = call;
  const fresh = flags.fresh === true;
  const { given, configDir, seeds, seedFiles } = await readCrawlInput(call, (configured) => {
    const dir = dirOf(call, configured);
    return fresh || !Directory.exists(dir) ? [] : filesToReadAgain(dir, suggester({ dir }, call), err);
  });
  const dir = dirOf(call, configDir);
  const suggest = suggester({ dir }, call);
  await checkArchive(given, call);
  const signal = abortOnInterrupt(err);
  const { startCrawl } = await import('../../cluster/run/embedded/crawl.js');
  if (signal.aborted) return EXIT.interrupted;

  let allSeedsRead = seeds === undefined;
  async function* batches({ scope }: Settings): AsyncIterable<SeedBatch> {
    yield* seeds?.(scope) ?? [];
    allSeedsRead = true;
  }
  const startedMs = performance.now();
  const crawl = await startCrawl({
    dir,
    fresh,
    given,
    seeds: seeds && batches,
    seedFiles: seedFiles.map(lastingName),
    signal,
    warn: (message) => err.note(message),
  });
  try {
    const { client, settings, resumed, wasFinished } = crawl;
    if (resumed && !wasFinished) err.note(`Resuming the crawl in ${dir}.`);
    const status = await showProgress(err, crawl, (now) =>
      allSeedsRead || now.fetched > 0
        ? progressLine(now, performance.now() - startedMs, settings, err.width)
        : `${counted(now.seeds, 'seed')} read so far`,
    );
    const elapsedMs = performance.now() - startedMs;
    const seedFlags = listOf(flags, 'seeds').map((path) => `--seeds ${shellQuote(path)}`);
    const unreadSeeds = allSeedsRead || seedFlags.length === 0 ? undefined : seedFlags.join(' ');
    return await summarise({ status, settings, records: client, elapsedMs, wasFinished, unreadSeeds, suggest }, call);
  } finally {
    await crawl.close();
  }
}

async function summarise(ending: Ending, { out, err, json }: Call): Promise<number> {
  const { adviceFor, summaryLines } = await import('../summary/summary.js');
  const advice = await adviceFor(ending);
  if (json) {
    for (const { text, command } of advice) err.note(clean(command === undefined ? text : `${text} ${command}`));
    await out.json(statusJson(ending.status));
  } else {
    await out.lines(summaryLines(ending, advice, out));
  }
  const code = exitCodeOf(ending.status);
  // A script must not take the archive for whole.
  return code === EXIT.done && ending.status.uploads?.files ? EXIT.halted : code;
}
