import { resolve } from 'node:path';
import type { Client } from '../../cluster/client/client.js';
import type { Checked } from '../../cluster/client/verify-captures.js';
import type { Repairs } from '../../cluster/repair/repair.js';
import type { Fault } from '../../proto/generated/shoal/v1/reader.js';
import { clean, counted } from '../../src/text/display.js';
import { suggester, TARGET_FLAGS, type Target, targetOf, withClient } from '../options/target.js';
import { type Call, type Command, EXIT, type Suggest, usageError } from '../terminal/command.js';

// --json prints one object, which is held in memory. Faults past this number are only counted there.
const MAX_JSON_FAULTS = 1000;

const newTotals = () => ({ files: 0, records: 0, captures: 0, faultCount: 0, faults: [] as Fault[] });
type Totals = ReturnType<typeof newTotals> & { missingShards: string[]; live: boolean };

export const command: Command = {
  flags: [
    { name: 'repair', help: 'Set damaged data aside, and queue the URLs that it cost. The crawl must be stopped' },
    ...TARGET_FLAGS,
  ],
  about:
    "Checks each store's counters against its rows, each WARC record's form and digests, and that each capture is " +
    'where the store says. Prints a line for each fault (file, offset, URL, problem), and exits 1 if any is left.',
  examples: [
    ['shoal verify --dir backup/site', 'Check a copy of a crawl'],
    ['shoal verify --repair && shoal crawl', 'Mend a damaged crawl, and fetch what it lost'],
  ],
  run,
};

async function run(call: Call): Promise<number> {
  const { out, err } = call;
  const target = await targetOf(call);
  const suggest = suggester(target, call);
  const dir = call.flags.repair ? dirToRepair(target) : undefined;
  if (dir && (await (await import('../../cluster/directory/manifest.js')).mendManifest(dir)))
    err.note('crawl.json was missing or damaged, and has been written again.');

  let found = await check(call, target);
  let repairs: Repairs | undefined;
  if (dir && (found.faultCount > 0 || found.missingShards.length > 0)) {
    if (found.live) throw usageError('A running crawl cannot be repaired. Stop it, or the cluster, and try again.');
    if (!call.json) await out.lines([summary(found, call)]);
    repairs = await (await import('../../cluster/repair/repair.js')).repair(dir);
    if (!call.json) await out.lines(repairLines(repairs, suggest));
    found = await check(call, target);
  }

  const { faults, missingShards, live: _, ...totals } = found;
  if (call.json) {
    const listed = faults.map((fault) => ({ ...fault, offset: fault.offset ?? null, url: fault.url ?? null }));
    const ok = totals.faultCount === 0 && missingShards.length === 0;
    await out.json({ ok, ...totals, faults: listed, missingShards, repairs });
  } else {
    await out.lines([summary(found, call)]);
  }
  if (totals.faultCount > 0 && !dir && 'dir' in target) err.note(`To mend it: ${suggest('verify --repair')}`);
  if (missingShards.length > 0) return EXIT.halted;
  return totals.faultCount === 0 ? EXIT.done : EXIT.faults;
}

function dirToRepair(target: Target): string {
  if ('dir' in target) return resolve(target.dir);
  throw usageError('--repair works on the files of a stopped crawl. Name its directory with --dir.');
}

async function check(call: Call, target: Target): Promise<Totals> {
  const { out, err } = call;
  const found: Totals = { ...newTotals(), missingShards: [], live: false };
  await withClient(call, async (client, _suggest, missing) => {
    for await (const { files, records, captures, faults } of checksOf(client, target)) {
      found.files += files;
      found.records += records;
      found.captures += captures;
      found.faultCount += faults.length;
      if (call.json) found.faults.push(...faults.slice(0, MAX_JSON_FAULTS - found.faults.length));
      else if (faults.length > 0) {
        err.liveLine('');
        await out.lines(faults.map(faultLine));
      }
      err.liveLine(checked(found));
    }
    found.missingShards = [...missing];
    found.live = client.live;
  }).finally(() => err.liveLine(''));
  return found;
}

async function* checksOf(client: Client, target: Target): AsyncIterable<Checked> {
  yield* client.verify();
  if (!('dir' in target)) return;
  const { fileFaults } = await import('../../cluster/repair/check-files.js');
  for await (const fault of fileFaults(target.dir)) yield { files: 0, records: 0, captures: 0, faults: [fault] };
}

const checked = ({ files, records, captures }: Totals): string =>
  `${counted(files, 'WARC file')}, ${counted(records, 'record')}, ${counted(captures, 'capture')}`;

function summary(found: Totals, { out }: Call): string {
  const { faultCount, missingShards } = found;
  const result = faultCount === 0 ? out.paint('green', 'no faults') : out.paint('red', counted(faultCount, 'fault'));
  const gap = missingShards.length === 0 ? '' : ` ${counted(missingShards.length, 'shard')} could not be checked.`;
  return `Checked ${checked(found)}: ${result}.${gap}`;
}

function faultLine({ file, offset, url, problem }: Fault): string {
  return [file, offset, url, problem].map((cell) => clean(String(cell ?? ''))).join('\t');
}

function repairLines({ bytesSetAside, storesRebuilt, oldStores, takenBack, lostPages }: Repairs, suggest: Suggest) {
  const lines = [
    bytesSetAside > 0 &&
      `Moved ${counted(bytesSetAside, 'damaged byte')} out of the WARC files, to *.aside beside them.`,
    storesRebuilt > 0 &&
      `Rebuilt ${counted(storesRebuilt, 'store')}, with ${counted(takenBack, 'response')} taken back from the WARC.`,
    ...oldStores.map((folder) => clean(`The damaged store is kept in ${folder}.`)),
    lostPages > 0 && `${counted(lostPages, 'URL')} lost ${lostPages === 1 ? 'its copy' : 'their copies'}.`,
    (storesRebuilt > 0 || lostPages > 0) && `To fetch what is lacking: ${suggest('crawl')}`,
  ];
  return lines.filter((line) => line !== false);
}
