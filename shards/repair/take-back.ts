// Gives a store the responses in the WARC that it has lost. Each is read as an import is, but stays where it lies.
// It has no claim until the seeds and links have been offered again.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import { ignoring } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';
import { readResponse, responseOf, scanWarc, type WarcRecord } from '../../src/warc/reader.js';
import type { Original } from '../../src/warc/records.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { parseRobots } from '../../src/web/robots/rules.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import { importedResult, readAnswer, respelled } from '../archive/take-captures.js';
import { hostKey, linksKey, recordKey, robotsKey } from '../model/keys.js';
import type { Result, UrlRecord } from '../model/record.js';
import type { RobotsRow } from '../model/robots-row.js';
import { judge } from '../policy/judge.js';
import { isAsset, type Rules } from '../policy/rules.js';
import { isForSitemap } from '../policy/sitemap-claims.js';
import { locationOf } from '../visit/exchange.js';
import { outlasts } from '../visit/recheck.js';
import { withoutResult } from './lost-captures.js';
import type { StoppedShard } from './stopped-shard.js';

// No map has this epoch, so any result that was really fetched wins a merge.
const TAKEN_BACK = 0;
const MAX_ROBOTS_BYTES = 512 * 1024;
const MAX_ROBOTS_REDIRECTS = 10_000;

export class TakeBack {
  count = 0;
  /** By the URL that it redirects to, each robots.txt that has yet to be met. */
  readonly #robotsAt = new Map<string, Address>();

  constructor(
    private readonly rules: Rules,
    private readonly holderOf: (range: number) => StoppedShard,
    /** Nothing leads to an import, so what is not taken would never be asked for. */
    private readonly hasSeeds: boolean,
  ) {}

  async from(files: Files, file: string): Promise<void> {
    for await (const record of scanWarc(files, file)) {
      const isAnswer = record.type === 'response' || record.type === 'revisit';
      const address = isAnswer ? this.rules.urls.parse(record.header('WARC-Target-URI') ?? '') : undefined;
      if (!address) continue;
      const robots = this.#robotsAt.get(address.url) ?? (address.path === '/robots.txt' ? address : undefined);
      if (robots && this.hasSeeds) await this.#takeRobots(record, address, robots);
      else await this.#takePage(files, file, record, address);
    }
  }

  /** Only for the sitemaps that it names. It is stored as expired, and so is read again before any request. */
  async #takeRobots(record: WarcRecord, asked: Address, robots: Address): Promise<void> {
    this.#robotsAt.delete(asked.url);
    const { head, body } = responseOf(record) ?? {};
    if (!head || !body) return;
    const location = locationOf({ head, body: [], decodedBytes: 0 });
    const target = location && absoluteUrl(locationHref(location), asked.url, undefined, undefined);
    if (target && this.#robotsAt.size < MAX_ROBOTS_REDIRECTS) this.#robotsAt.set(target, robots);
    if (head.status !== 200) return;
    const key = robotsKey(robots);
    await this.holderOf(robots.range).frontier.change([key], (change) => {
      if ((change.read<RobotsRow>(key)?.expiresAtMs ?? 0) > 1) return;
      change.rows.set(key, { expiresAtMs: 1, robots: parseRobots(decodeWhole(head.headers, body, MAX_ROBOTS_BYTES)) });
    });
  }

  async #takePage(files: Files, file: string, record: WarcRecord, address: Address): Promise<void> {
    const shard = this.holderOf(address.range);
    const key = recordKey(address);
    const { url } = address;
    const { offset, length, header } = record;
    const location = { file, offset, length, atMs: Date.parse(header('WARC-Date') ?? '') };
    if (!(await shard.frontier.change([key], (change) => lacks(change.record(key), location)))) return;
    // A revisit's original may be gone.
    const stored = await readResponse(files, location).catch(ignoring('WARC_DAMAGED'));
    if (!stored || stored.head.status === 304) return;
    const facts = { truncated: stored.truncated, address: header('WARC-IP-Address'), atMs: location.atMs };
    const { conclusion } = readAnswer(url, facts, stored, this.rules.settings);
    // Only a new request can tell how these end, or what a plugin makes of them.
    const isFinal = !this.hasSeeds || !(conclusion.mayPass || stored.truncated || this.rules.plan.given.plugin);

    await shard.frontier.change([key, hostKey(address)], (change) => {
      const sequence = shard.meta.nextSequence();
      const { atMs } = location;
      const before = change.record(key) ?? {
        url,
        claims: [{ role: 'IMPORTED', seed: url, depth: 0 }],
        arrival: sequence,
      };
      if (outlasts(before, conclusion.observation, atMs)) return;
      const others = before.captures?.filter((other) => !isAt(other, location));
      const capture = { ...location, url, status: stored.head.status, digest: header('WARC-Payload-Digest') ?? '' };
      const isNewest = (others ?? []).every((other) => other.atMs <= atMs);
      const isLatest = isFinal && isNewest;
      const spelling = isLatest ? url : before.url;
      let after: UrlRecord = {
        ...before,
        url: spelling,
        captures: respelled({ ...before, captures: others }, capture, spelling),
      };
      if (isLatest) {
        const result = { ...importedResult(conclusion, [TAKEN_BACK, sequence], atMs, file), ...sourceOf(record, url) };
        // Else the last recrawl would seem not to have come by, and would ask for every page again.
        const { pass } = this.rules.plan;
        const isOfPass = pass !== undefined && atMs >= pass.startedAtMs;
        const checked = isOfPass ? { pass: pass.id, atMs, evidence: before.checked?.evidence } : before.checked;
        after = { ...after, result, checked, retry: undefined };
        change.rows.set(linksKey(key), conclusion.links);
        this.count++;
      } else if (isNewest) {
        after = withoutResult(after);
        change.rows.set(linksKey(key), undefined);
      }
      change.setRecord(key, judge(after, change.contextFor(this.rules.addressOf(after.url))));
    });
    await shard.breathe();
  }
}

/** Whether a page counts against --max-pages shows only once it has its claims. */
export function withPageCounted(record: UrlRecord): UrlRecord {
  const { result, claims, counted } = record;
  if (counted || result?.stamp[0] !== TAKEN_BACK || result.redirectTo !== undefined) return record;
  const isPage = !claims.some(isAsset) && claims.some((claim) => claim.role !== 'IMPORTED' && !isForSitemap(claim));
  return isPage ? { ...record, counted: true } : record;
}

type Location = Pick<Capture, 'file' | 'offset' | 'atMs'>;

const isAt = (capture: Capture, { file, offset }: Location): boolean =>
  capture.file === file && capture.offset === offset;

/** A store leaves some responses out on purpose, but never the latest. */
function lacks(record: UrlRecord | undefined, location: Location): boolean {
  if (!record) return true;
  const { result, retry, checked, captures = [] } = record;
  if (captures.some((capture) => isAt(capture, location))) return !result && !retry;
  return !result || result.stamp[0] === TAKEN_BACK || location.atMs > Math.max(result.atMs, checked?.atMs ?? 0);
}

function sourceOf({ type, header }: WarcRecord, url: string): Pick<Result, 'warc' | 'duplicateOf'> {
  const idIn = (name: string): string => header(name)?.replace(/^<urn:uuid:|>$/g, '') ?? '';
  if (type !== 'revisit') return { warc: idIn('WARC-Record-ID') };
  const original: Original = {
    id: idIn('WARC-Refers-To'),
    url: header('WARC-Refers-To-Target-URI') ?? url,
    atMs: Date.parse(header('WARC-Refers-To-Date') ?? ''),
    digest: header('WARC-Payload-Digest') ?? '',
    file: header('WARC-Refers-To-Filename') ?? '',
    offset: Number(header('WARC-Refers-To-File-Offset')),
  };
  return { warc: original, duplicateOf: original.url === url ? undefined : original.url };
}
