import type { Fault } from '../../proto/generated/shoal/v1/reader.js';
import { type Command, EXIT } from '../command.js';
import { clean, counted } from '../print/text.js';
import { TARGET_FLAGS, withClient } from '../target.js';

// --json prints one object, which is held in memory. Faults past this number are only counted there.
const MAX_JSON_FAULTS = 1000;

export const command: Command = {
  args: [],
  flags: TARGET_FLAGS,
  about:
    "Checks each WARC record's form and digests, and that each capture is where the store says. " +
    'Prints a line for each fault (file, offset, URL, problem), and exits 1 if there is any.',
  examples: [['shoal verify --dir backup/site', 'Check a copy of a crawl']],
  run: (call) =>
    withClient(call, async (client, _suggest, missing) => {
      const { out, err } = call;
      const total = { files: 0, records: 0, captures: 0, faultCount: 0 };
      const kept: Fault[] = [];
      const checked = (): string =>
        `${counted(total.files, 'WARC file')}, ${counted(total.records, 'record')}, ${counted(total.captures, 'capture')}`;
      for await (const { files, records, captures, faults } of client.verify()) {
        total.files += files;
        total.records += records;
        total.captures += captures;
        total.faultCount += faults.length;
        if (call.json) kept.push(...faults.slice(0, MAX_JSON_FAULTS - kept.length));
        else if (faults.length > 0) {
          err.liveLine('');
          await out.lines(faults.map(faultLine));
        }
        err.liveLine(checked());
      }
      err.liveLine('');

      const ok = total.faultCount === 0;
      if (call.json) {
        const faults = kept.map((fault) => ({ ...fault, offset: fault.offset ?? null, url: fault.url ?? null }));
        await out.json({ ok: ok && missing.size === 0, ...total, faults, missingShards: [...missing] });
      } else {
        const verdict = ok ? out.paint('green', 'no faults') : out.paint('red', counted(total.faultCount, 'fault'));
        const gap = missing.size === 0 ? '' : ` ${counted(missing.size, 'shard')} could not be checked.`;
        await out.lines([`Checked ${checked()}: ${verdict}.${gap}`]);
      }
      return ok ? EXIT.done : EXIT.faults;
    }),
};

function faultLine({ file, offset, url, problem }: Fault): string {
  return [file, offset, url, problem].map((cell) => clean(String(cell ?? ''))).join('\t');
}
