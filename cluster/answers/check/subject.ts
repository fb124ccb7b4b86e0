// One whole check, as the command and the library make it: of a crawl's links, and of those that lead out of it.
import { setTimeout as sleep } from 'node:timers/promises';
import { restMs } from '../../../shards/policy/pace.js';
import { createGuard } from '../../../src/net/fetch/guard.js';
import { type ReasonCode, shown } from '../../../src/reasons/reason.js';
import { resolveSettings } from '../../../src/settings/resolve.js';
import type { Given } from '../../../src/settings/settings.js';
import { UrlFilter } from '../../../src/web/scope/patterns.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import type { TablesOptions } from '../../tables/tables.js';
import { type Ask, checkLinks, type Finding, type Tally } from './check.js';
import type { FolderSite } from './folder-site.js';
import type { Ignores } from './ignore-list.js';
import { linesIn } from './lines.js';
import type { ScratchCrawls } from './scratch-crawls.js';
import type { Source } from './sources.js';

export type Subject = Readonly<{ client: Client; given: Given; folder?: FolderSite; isFresh: boolean }>;

/** `file` and `line` are set for the pages of a folder. */
export type Shown = Omit<Finding, 'from'> & { from: readonly (Source & { file?: string })[] };

/** What the crawl refused for the link's own sake, a probe leaves alone too. */
const LEFT_ALONE = ['logout-link', 'seed-route'] as const satisfies ReasonCode[];
export type UnaskedCause = (typeof LEFT_ALONE)[number] | 'excluded' | 'running' | 'offline' | 'limit';

type Options = Pick<TablesOptions, 'onProgress' | 'signal'> &
  Readonly<{
    offline: boolean;
    ignores: Ignores;
    accepts: (status: number) => boolean;
    onUnasked?: (url: string, cause: UnaskedCause) => void;
  }>;

export async function* checkSubject(
  subject: Subject,
  crawls: ScratchCrawls,
  options: Options,
  tally: Tally,
): AsyncIterable<Shown> {
  const { client, folder, given, isFresh } = subject;
  const { offline, accepts, signal, onProgress } = options;
  const settings = resolveSettings(given);
  const excluded = new UrlFilter([], settings.exclude);
  // A running crawl has its hosts' turns, and a second crawler beside it would not be polite.
  const mayAsk = !client.live && (isFresh || !offline);
  const privateOrigins = await privateOriginsOf(client, mayAsk);

  function refusalOf({ address, isOwn, reasonCode }: Omit<Ask, 'needsBody'>): UnaskedCause | undefined {
    if (excluded.excludedBy(address) !== undefined) return 'excluded';
    const code = LEFT_ALONE.find((code) => code === reasonCode);
    if (code) return code;
    if (client.live) return 'running';
    return !mayAsk || (offline && !isOwn) ? 'offline' : undefined;
  }

  async function probe(asks: () => AsyncIterable<Ask>): Promise<Client | undefined> {
    async function* wanted(): AsyncIterable<Ask & { allowPrivate: boolean }> {
      for await (const ask of asks()) {
        if (refusalOf(ask)) continue;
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

  const findings = checkLinks(
    client,
    {
      accepts,
      signal,
      onProgress,
      ignores: (url) => options.ignores(folder?.published(url) ?? url),
      reroute: folder && ((url) => folder.reroute(url)),
      doubts: (url) => (offline ? folder?.doubtAbout(url) : undefined),
      findLines: folder && ((url, charset, hrefs) => linesIn(folder.fileOf(url) ?? '', charset, hrefs)),
      onUnasked: (url, ask) => options.onUnasked?.(folder?.published(url) ?? url, refusalOf(ask) ?? 'limit'),
      probe: mayAsk ? probe : undefined,
    },
    tally,
  );
  for await (const finding of findings) yield folder ? inFolder(finding, folder) : finding;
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
  const sources = finding.from.map(({ url, text, line }) => ({
    url: folder.published(url),
    text,
    file: folder.fileOf(url),
    ...(line && { line }),
  }));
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
