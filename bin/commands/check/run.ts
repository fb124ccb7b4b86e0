// `shoal check`, from its flags to its exit code.
import { newTally } from '../../../cluster/answers/check/check.js';
import { type Phase, ScratchCrawls } from '../../../cluster/answers/check/scratch-crawls.js';
import { checkSubject, type Subject } from '../../../cluster/answers/check/subject.js';
import type { Client } from '../../../cluster/client/client.js';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { formatCount } from '../../../src/text/display.js';
import { showProgress, tablesProgress } from '../../print/progress.js';
import { type Call, EXIT } from '../../terminal/command.js';
import { abortOnInterrupt } from '../../terminal/interrupt.js';
import type { Output } from '../../terminal/output.js';
import { summaryOf } from './formats.js';
import { type Options, readOptions } from './options.js';
import { withSubject } from './subject.js';
import { UnaskedLinks } from './unasked.js';

const PHASES: Record<Phase, string> = { site: 'Crawling the site', links: 'Trying the links that lead out of it' };

export async function runCheck(call: Call): Promise<number> {
  const options = await readOptions(call);
  const signal = abortOnInterrupt(call.err);
  const crawls = new ScratchCrawls({ signal, onStart: (...crawl) => void watch(call.err, ...crawl) });
  try {
    return await withSubject(call, crawls, (subject) => report(call, options, subject, crawls, signal));
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    throw error;
  } finally {
    call.err.liveLine('');
    await crawls.close();
  }
}

async function report(call: Call, options: Options, subject: Subject, crawls: ScratchCrawls, signal: AbortSignal) {
  const { out, err, flags } = call;
  const { format, failOn, accepts } = options;
  const unasked = new UnaskedLinks();
  const tally = newTally();
  const { ignores } = options;
  const offline = flags.offline === true;
  const findings = checkSubject(
    subject,
    crawls,
    { accepts, ignores, offline, signal, onProgress: tablesProgress(err), onUnasked: unasked.add },
    tally,
  );
  let hasFailed = false;
  let head = format.head ?? '';
  for await (const finding of findings) {
    signal.throwIfAborted();
    err.liveLine('');
    const fails = failOn.includes(finding.verdict);
    hasFailed ||= fails;
    await out.write(head + format.of(finding, fails, out));
    head = '';
  }
  await out.write(head + (format.tail ?? ''));
  await out.flush();
  err.note(summaryOf(tally));
  for (const line of unasked.notes()) err.note(line);
  if (tally.pages === 0) err.note('No page could be read, so nothing was checked.');
  return hasFailed || tally.pages === 0 ? EXIT.faults : EXIT.done;
}

async function watch(err: Output, phase: Phase, client: Client, ended: Promise<Status>): Promise<void> {
  const lineOf = ({ fetched, queued }: Status) =>
    `${PHASES[phase]}: ${formatCount(fetched)} fetched, ${formatCount(queued)} to go`;
  // A failure is reported by whoever awaits the crawl.
  const stopReason = (await showProgress(err, { client, ended }, lineOf).catch(() => undefined))?.stopReason;
  if (stopReason && stopReason !== 'interrupted') err.note(`The crawl was stopped by --${stopReason}.`);
}
