// `shoal check`, from its flags to its exit code.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Ask, checkLinks, type Finding, newTally } from '../../../cluster/answers/check/check.js';
import type { FolderSite } from '../../../cluster/answers/check/folder-site.js';
import { type Phase, ScratchCrawls } from '../../../cluster/answers/check/scratch-crawls.js';
import type { Client } from '../../../cluster/client/client.js';
import { EVERY_PAGE } from '../../../cluster/client/documents.js';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { restMs } from '../../../shards/policy/pace.js';
import { createGuard } from '../../../src/net/fetch/guard.js';
import { shown } from '../../../src/reasons/reason.js';
import { resolveSettings } from '../../../src/settings/resolve.js';
import { formatCount } from '../../../src/text/display.js';
import { UrlFilter } from '../../../src/web/scope/patterns.js';
import { showProgress, tablesProgress } from '../../print/progress.js';
import { type Call, EXIT } from '../../terminal/command.js';
import { abortOnInterrupt } from '../../terminal/interrupt.js';
import type { Output } from '../../terminal/output.js';
import { type Shown, summaryOf } from './formats.js';
import { type Options, readOptions } from './options.js';
import { type Subject, withSubject } from './subject.js';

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
  const { client, folder, given, isFresh } = subject;
  const settings = resolveSettings(given);
  const excluded = new UrlFilter([], settings.exclude);
  // A running crawl has its hosts' turns, and a second crawler beside it would not be polite.
  const mayAsk = !client.live && (isFresh || !flags.offline);
  const privateOrigins = await privateOriginsOf(client, mayAsk);

  async function probe(asks: () => AsyncIterable<Ask>): Promise<Client | undefined> {
    async function* wanted(): AsyncIterable<Ask & { allowPrivate: boolean }> {
      for await (const ask of asks()) {
        if ((flags.offline && !ask.isOwn) || excluded.excludedBy(ask.address) !== undefined) continue;
        yield { ...ask, allowPrivate: privateOrigins.has(ask.address.origin) };
      }
    }
    for await (const { isOwn, address } of isFresh ? wanted() : []) {
      if (!isOwn) continue;
      // The site has only just been asked.
      await sleep(restMs(address.host, undefined, settings), undefined, { signal });
      break;
    }
    return crawls.probe(wanted, given);
  }

  const tally = newTally();
  const findings = checkLinks(
    client,
    {
      accepts,
      signal,
      onProgress: tablesProgress(err),
      ignores: (url) => options.ignores(folder?.published(url) ?? url),
      reroute: folder && ((url) => folder.reroute(url)),
      probe: mayAsk ? probe : undefined,
    },
    tally,
  );
  let hasFailed = false;
  let head = format.head ?? '';
  for await (const finding of findings) {
    signal.throwIfAborted();
    err.liveLine('');
    const fails = failOn.includes(finding.verdict);
    hasFailed ||= fails;
    await out.write(head + format.of(folder ? inFolder(finding, folder) : finding, fails, out));
    head = '';
  }
  await out.write(head + (format.tail ?? ''));
  await out.flush();
  err.note(summaryOf(tally));
  if (tally.unasked > 0) err.note(`Links that were never asked for may be broken too. ${whyUnasked(call, client)}`);
  if (tally.pages === 0) err.note('No page could be read, so nothing was checked.');
  return hasFailed || tally.pages === 0 ? EXIT.faults : EXIT.done;
}

function whyUnasked({ flags }: Call, client: Client): string {
  if (client.live) return 'A running crawl is only read: check its directory once it has stopped.';
  return flags.offline ? 'Leave out --offline to try them.' : 'They match --exclude, or a limit was reached.';
}

/** The seeds that the crawl was let reach although they are not public. Probes may go there, and no further. */
async function privateOriginsOf(client: Client, isNeeded: boolean): Promise<Set<string>> {
  const isPublic = createGuard([]);
  const origins = new Set<string>();
  const answered = { ...EVERY_PAGE, outcomes: ['FETCHED', 'REDIRECTED'] };
  for await (const { url, depth, via, address } of isNeeded ? client.pages(answered) : []) {
    if (depth === 0 && via === undefined && address && !isPublic(address)) origins.add(new URL(url).origin);
  }
  return origins;
}

/** One file can be reached by several URLs, and is listed once. */
function inFolder(finding: Finding, folder: FolderSite): Shown {
  const sources = finding.from.map(({ url, text }) => ({ url: folder.published(url), text, file: folder.fileOf(url) }));
  const from = [...new Map(sources.map((source) => [source.file ?? source.url, source])).values()];
  const isAbsent = finding.status === 404 && folder.isLocal(finding.finalUrl ?? finding.url);
  return {
    ...finding,
    url: folder.published(finding.url),
    finalUrl: finding.finalUrl && folder.published(finding.finalUrl),
    ...(isAbsent ? shown(['missing-file']) : { reason: finding.reason && folder.published(finding.reason) }),
    from,
    fromCount: finding.fromCount - (sources.length - from.length),
  };
}

async function watch(err: Output, phase: Phase, client: Client, ended: Promise<Status>): Promise<void> {
  const lineOf = ({ fetched, queued }: Status) =>
    `${PHASES[phase]}: ${formatCount(fetched)} fetched, ${formatCount(queued)} to go`;
  // A failure is reported by whoever awaits the crawl.
  const stopReason = (await showProgress(err, { client, ended }, lineOf).catch(() => undefined))?.stopReason;
  if (stopReason && stopReason !== 'interrupted') err.note(`The crawl was stopped by --${stopReason}.`);
}
