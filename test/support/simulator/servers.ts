// The web's servers. They answer the shards' fetchers, and judge each request as it arrives.

import { kindOfKey } from '../../../shards/model/keys.js';
import type { UrlRecord } from '../../../shards/model/record.js';
import type { BodySink, Exchange, Fetcher, FetchRequest, OpenRequest } from '../../../src/ports/fetcher.js';
import type { Write } from '../../../src/ports/store.js';
import type { Disk } from './disk.js';
import { bodyOf, isForbidden, NOT_FOUND, type Page, titleOf, type Web } from './web.js';
import { MAX_CLOCK_SKEW_MS, type Process, type World } from './world.js';

// The commit interval, with room for a slow disk.
const MAX_UNCOMMITTED_MS = 750;

type Request = {
  url: string;
  process: Process;
  disk: Disk;
  endedAtMs?: number;
  status?: number;
  retryAfter?: number;
  abort(): void;
};

export class Servers {
  readonly #lastToHost = new Map<string, Request>();
  readonly #lastForUrl = new Map<string, Request>();
  /** The disks on which a URL's result has been committed. */
  readonly #committed = new Map<string, Set<Disk>>();
  readonly #everAsked = new Set<string>();
  #isRecrawl = false;

  constructor(
    private readonly world: World,
    private readonly web: Web,
    /** No lease can run out in this run, so no request may be given up. */
    private readonly hasSettled: boolean,
    /** The least --delay that any shard may still be going by. */
    public delayMs: number,
  ) {}

  /** From now on each page is to be asked for once more. */
  beginEdition(): void {
    this.#isRecrawl = true;
    this.#lastForUrl.clear();
    this.#committed.clear();
  }

  wasOnLostDisk(url: string): boolean {
    return [...(this.#committed.get(url) ?? [])].some((disk) => disk.wasLost);
  }

  wasAskedInEdition(url: string): boolean {
    return this.#lastForUrl.has(url);
  }

  fetcherFor(process: Process, disk: Disk): Fetcher {
    return {
      start: (request, sink) => this.#serve(request, sink, process, disk),
      openRequests: () => ({ dns: 0, connect: 0, tls: 0, wait: this.#openOf(process).length, receive: 0 }),
      close: async () => this.hangUpOn(process),
    };
  }

  hangUpOn(process: Process): void {
    for (const request of this.#openOf(process)) request.abort();
  }

  noteCommit(disk: Disk, writes: readonly Write[]): void {
    for (const [key, text] of writes) {
      if (text === undefined || !/^\d/.test(key) || kindOfKey(key) !== 'record') continue;
      const { url, result, checked } = JSON.parse(text.toString()) as UrlRecord;
      if (result && (checked || !this.#isRecrawl))
        this.#committed.set(url, (this.#committed.get(url) ?? new Set<Disk>()).add(disk));
    }
  }

  #openOf(process: Process): Request[] {
    return [...this.#lastToHost.values()].filter((last) => last.process === process && last.endedAtMs === undefined);
  }

  #serve({ url, headers }: FetchRequest, sink: BodySink, process: Process, disk: Disk): OpenRequest {
    const { world } = this;
    const { hostname } = new URL(url);
    world.log(`${process.name} GET ${url}`);
    this.#checkManners(url, hostname);
    if (!url.endsWith('.txt')) this.#checkRepeat(url);
    const found = this.web.pages.get(url) ?? NOT_FOUND;
    let page: Page = { ...found, retryAfter: undefined };
    if (found.stumbles && !this.#everAsked.has(url)) page = { status: 503, takesMs: 20, retryAfter: found.retryAfter };
    else if (headers.flat().includes(tagOf(found))) page = { status: 304, takesMs: 20, version: found.version };

    let settle: (exchange: Exchange | undefined) => void;
    const done = new Promise<Exchange | undefined>((resolve) => {
      settle = resolve;
    });
    const end = (status: number | undefined, outcome: () => Exchange | undefined): void => {
      if (request.endedAtMs !== undefined) return;
      Object.assign(request, { endedAtMs: world.nowMs, status });
      world.log(`${process.name} ${status ?? 'gave up'} ${url}`);
      process.after(0, () => settle(outcome()));
    };
    const request: Request = {
      url,
      process,
      disk,
      retryAfter: page.retryAfter,
      abort: () => end(undefined, () => undefined),
    };
    world.after(page.takesMs, () => end(page.status, () => exchangeOf(url, page, sink)));
    this.#lastToHost.set(hostname, request);
    this.#lastForUrl.set(url, request);
    this.#everAsked.add(url);
    return { done, abort: request.abort };
  }

  #checkManners(url: string, hostname: string): void {
    const { world } = this;
    const { crawlDelayMs, robotsUrl } = this.web.hosts.get(hostname)!;
    const isPage = !url.endsWith('.txt');
    if (isForbidden(url)) world.violate('ROBOTS', `${url} is forbidden.`);
    if (isPage && !this.#everAsked.has(robotsUrl)) world.violate('ROBOTS', `${url} came before its robots.txt.`);
    const last = this.#lastToHost.get(hostname);
    if (!last) return;
    // Whoever asks for a robots.txt may not know the Crawl-delay yet.
    const owedMs = Math.max(this.delayMs, isPage ? crawlDelayMs : 0, isPage ? askedRestMs(last) : 0);
    const restedMs = world.nowMs - (last.endedAtMs ?? Number.NaN);
    if (last.endedAtMs === undefined) world.violate('TWO_OPEN', `${url} came while ${last.url} was open.`);
    else if (restedMs < owedMs) world.violate('SHORT_REST', `${url} came after ${restedMs} ms of ${owedMs}.`);
  }

  #checkRepeat(url: string): void {
    const last = this.#lastForUrl.get(url);
    if (!last || last.status === 503) return;
    const disks = [...(this.#committed.get(url) ?? [])];
    if ([last.disk, ...disks].some((disk) => disk.isInDoubt())) return;
    const wasGivenUp = last.status === undefined && !this.hasSettled;
    if (disks.length > 0) this.world.violate('REPEAT', `${url} was fetched again after its result was committed.`);
    else if (!wasCutOff(last) && !wasGivenUp) this.world.violate('REPEAT', `${url} was fetched again for no reason.`);
  }
}

function wasCutOff({ process, endedAtMs = 0 }: Request): boolean {
  const { diedAtMs = Number.POSITIVE_INFINITY, frozenUntilMs } = process;
  return diedAtMs - Math.max(endedAtMs, frozenUntilMs) <= MAX_UNCOMMITTED_MS;
}

/** A Retry-After binds whoever can know of it. It is kept in wall time, in which machines differ. */
function askedRestMs(request: Request): number {
  const { status, retryAfter = 0, disk } = request;
  const isKnown = status === 503 && !wasCutOff(request) && !disk.isInDoubt();
  return isKnown ? retryAfter * 1000 - 2 * MAX_CLOCK_SKEW_MS : 0;
}

const tagOf = (page: Page): string => `"${titleOf(page).replace(' ', '-')}"`;

function exchangeOf(url: string, page: Page, sink: BodySink): Exchange {
  const { pathname, host } = new URL(url);
  const body = Buffer.from(bodyOf(page));
  const type = page.links ? 'text/html; charset=utf-8' : page.listed ? 'application/xml' : 'text/plain';
  const headers = page.status === 304 ? [] : ['Content-Type', type];
  // Half of the pages can be confirmed with a 304, and the others are sent again.
  if (page.links && /[02]$/.test(url)) headers.push('ETag', tagOf(page));
  if (page.retryAfter) headers.push('Retry-After', String(page.retryAfter));
  if (page.location) headers.push('Location', page.location);
  const head = { httpVersion: '1.1', status: page.status, statusText: '', headers };
  sink.head(head);
  if (body.length > 0) sink.write(body);
  return {
    requestHead: `GET ${pathname} HTTP/1.1\r\nHost: ${host}\r\n\r\n`,
    address: '192.0.2.1',
    timings: { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: page.takesMs, receiveMs: 0 },
    response: { head, body: [body], decodedBytes: body.length },
  };
}
