import type { Fate } from '../../cluster/import/deliver.js';
import { clean, counted, formatCount } from '../../src/text/display.js';
import type { Skip } from '../../src/warc/captures.js';
import type { Source } from '../../src/warc/source.js';
import { suggester, TARGET_FLAGS, targetOf } from '../options/target.js';
import { type Command, EXIT } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';

// A file may have a flaw in every record. Past this many, they are only counted.
const MAX_LISTED_DAMAGE = 100;

type Reason = Skip | 'bad-url' | 'too-large';

/** A loss is a page that the user would expect to find afterwards, and will not. */
const REASONS: Readonly<Record<Reason, Readonly<{ text: string; isLoss?: true }>>> = {
  'not-http': { text: 'not an HTTP response, such as a log or a DNS answer' },
  'not-get': { text: 'the answer to a request other than GET' },
  partial: { text: 'only part of a page (206, 304 or a segment)' },
  'bad-url': { text: 'a URL or date that shoal cannot take', isLoss: true },
  'no-date': { text: 'no valid WARC-Date', isLoss: true },
  'wrong-digest': { text: 'the bytes do not match their digest', isLoss: true },
  'no-original': { text: 'a revisit without its original. Import both files in one command', isLoss: true },
  'too-large': { text: 'over 60 MB, too large for a running crawl. Stop it, and import again', isLoss: true },
};

export const command: Command = {
  args: ['FILE…'],
  flags: TARGET_FLAGS,
  about:
    'Takes WARC 1.0 and 1.1 from any tool, gzipped or not, and WACZ, into a new directory or a crawl, running or not. ' +
    'Nothing is fetched, nothing is stored twice, and the latest capture of a URL stands for it.',
  examples: [
    ['shoal import site.warc.gz --dir site', "Read another tool's crawl with pages, cat and links"],
    ['shoal import old/*.warc.gz --catalog crawler:7400', 'Give earlier captures to a cluster'],
  ],
  async run(call) {
    const { args, err, out } = call;
    const { warcsAt } = await import('../../src/warc/given-files.js');
    const sources: Source[] = [];
    for (const path of args) for (const source of await warcsAt(path)) sources.push(source);
    const { capturesIn } = await import('../../src/warc/captures.js');
    const { deliver } = await import('../../cluster/import/deliver.js');
    const { openDestination } = await import('../../cluster/import/destination.js');

    const report = { imported: 0, older: 0, known: 0 };
    const skipped: Partial<Record<Reason, number>> = {};
    const damaged: { file: string; fault: string }[] = [];
    let damagedCount = 0;
    const noteDamage = (file: string, fault: string): void => {
      if (++damagedCount <= MAX_LISTED_DAMAGE) damaged.push({ file, fault });
    };
    const skip = (reason: Reason): void => {
      skipped[reason] = (skipped[reason] ?? 0) + 1;
    };
    const count = (fate: Fate): void => {
      if (fate === 'LATEST' || fate === 'OLDER') report.imported++;
      else if (fate === 'KNOWN') report.known++;
      else skip(fate === 'TOO_LARGE' ? 'too-large' : 'bad-url');
      if (fate === 'OLDER') report.older++;
      if ((report.imported + report.known) % 256 === 0) err.liveLine(`${counted(report.imported, 'capture')} imported`);
    };
    const signal = abortOnInterrupt(err);
    async function* captures() {
      const listener = { skipped: skip, damaged: noteDamage };
      for await (const capture of capturesIn(sources, listener)) {
        if (signal.aborted) return;
        yield capture;
      }
    }

    const target = await targetOf(call);
    const destination = await openDestination(target);
    try {
      await deliver(captures(), destination, count);
    } finally {
      err.liveLine('');
      await destination.close();
    }

    const reasons = Object.keys(skipped) as Reason[];
    for (const { file, fault } of damaged) err.note(clean(`${file} is damaged ${fault}.`));
    if (damagedCount > damaged.length) err.note(`And ${counted(damagedCount - damaged.length, 'more damaged place')}.`);
    if (damagedCount > 0)
      err.note('Every other record was read. For what is lost, import a sound copy, or crawl it again.');
    for (const why of reasons) err.note(`Skipped ${counted(skipped[why] ?? 0, 'record')}: ${REASONS[why].text}.`);
    if (call.json) await out.json({ ...report, skipped, damaged, damagedCount });
    else await out.lines([headline(report), `To list every URL: ${clean(suggester(target, call)('pages'))}`]);
    if (signal.aborted) return EXIT.interrupted;
    return damaged.length > 0 || reasons.some((why) => REASONS[why].isLoss) ? EXIT.faults : EXIT.done;
  },
};

function headline({ imported, older, known }: Readonly<Record<'imported' | 'older' | 'known', number>>): string {
  const behind = older === 0 ? '' : `, ${formatCount(older)} of them older than what the crawl has`;
  return `Imported ${counted(imported, 'capture')}${behind}${known === 0 ? '' : `; ${formatCount(known)} already there`}.`;
}
