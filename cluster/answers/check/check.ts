// The verdicts on a crawl's links. Three passes: gather the links and answers, ask for what the crawl did not, and
// read the pages that a fragment points at. The crawl is only read.
import { shown } from '../../../src/reasons/reason.js';
import type { Address } from '../../../src/web/url/address.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { documentsOf, EVERY_PAGE, HTML_TYPES } from '../../client/documents.js';
import { hasFragment, idsIn } from './fragments.js';
import { type Known, LinkTable, type Source, type Target } from './link-table.js';
import { Recorder } from './recorder.js';
import { type LinkVerdict, UNASKED, verdictOn } from './verdict.js';

/** As many as browsers follow. */
export const MAX_REDIRECTS = 20;
// A link in a site's menu is on every page. Past this many, its pages are only counted.
const MAX_SOURCES = 1000;
// A seed list can be of any length. The origins past this many are judged as outside ones, which is the milder way.
const MAX_OWN_ORIGINS = 100_000;

type Why = Pick<Known, 'reason' | 'reasonCode'>;
export type Finding = Pick<Known, 'outcome' | 'status' | keyof Why> &
  Readonly<{
    /** With its fragment only where that is what is missing. As written where it is no URL. */
    url: string;
    verdict: LinkVerdict;
    /** Where its redirects ended. */
    finalUrl: string | null;
    from: readonly Source[];
    fromCount: number;
  }>;

/** `links` counts distinct targets; each is also in `ignored` or `unasked`, or was judged. */
export type Tally = Record<LinkVerdict | 'pages' | 'links' | 'ignored' | 'unasked', number>;

/** `isOwn` says that it has a seed's origin. */
export type Ask = Readonly<{ address: Address; isOwn: boolean; needsBody: boolean }>;

type CheckOptions = Readonly<{
  /** Gets each URL of a link's redirects, and a missing fragment with its URL. */
  ignores?: (url: string) => boolean;
  accepts?: (status: number) => boolean;
  /** Takes a link to another URL than it names. */
  reroute?: (url: string) => string;
  /** Asks for what the crawl did not, and gives the crawl that has the answers. `asks` can be read again. */
  probe?: (asks: () => Iterable<Ask>) => Promise<Client | undefined>;
  signal?: AbortSignal;
}>;

type End = Readonly<{ known: Known; fragment: string }> | 'ignored';

export const newTally = (): Tally => ({
  pages: 0,
  links: 0,
  broken: 0,
  'missing-fragment': 0,
  unverified: 0,
  ignored: 0,
  unasked: 0,
});

/** In the order of their URLs. Without `probe` it makes no request. `tally` is whole once the last has been read. */
export async function* checkLinks(
  client: Client,
  options: CheckOptions = {},
  tally = newTally(),
): AsyncIterable<Finding> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const table = new LinkTable();
  try {
    const check = new Check(table, urls, options, tally);
    await check.gather(client);
    const probed = await check.probe();
    await check.readFragments(probed ? [client, probed] : [client]);
    yield* check.findings();
  } finally {
    table.close();
  }
}

class Check {
  readonly #ownOrigins = new Set<string>();
  readonly #recorder: Recorder;
  #last?: Readonly<{ key: string; known: Known | undefined }>;

  constructor(
    private readonly table: LinkTable,
    private readonly urls: UrlReader,
    private readonly options: CheckOptions,
    private readonly tally: Tally,
  ) {
    this.#recorder = new Recorder(table, urls, options.reroute);
  }

  async gather(client: Client): Promise<void> {
    for await (const document of documentsOf(client, EVERY_PAGE, { links: true })) {
      this.options.signal?.throwIfAborted();
      const { page, address } = document;
      this.#recorder.noteAnswer(document);
      this.#recorder.noteLinks(document);
      if (page.outcome === 'FETCHED' && HTML_TYPES.includes(page.type ?? '')) this.tally.pages++;
      if (page.depth > 0) continue;
      if (page.via === undefined) this.table.add('targets', { key: address.key, fragment: '', url: address.url });
      if (this.#ownOrigins.size < MAX_OWN_ORIGINS) this.#ownOrigins.add(address.origin);
    }
  }

  async probe(): Promise<Client | undefined> {
    if (!this.options.probe) return undefined;
    this.#listAsks(({ outcome }) => UNASKED.includes(outcome));
    const probed = await this.options.probe(() => this.#asks());
    if (!probed) return undefined;
    for await (const document of documentsOf(probed, EVERY_PAGE, {})) {
      // A probe's redirect can lead back into the crawl, whose answer was had with the user's credentials.
      const before = this.table.known(document.address.key);
      if (!before || UNASKED.includes(before.outcome)) this.#recorder.noteAnswer(document, 1);
    }
    return probed;
  }

  async readFragments(clients: readonly Client[]): Promise<void> {
    if (this.#listAsks(({ outcome }, fragment) => outcome === 'FETCHED' && fragment !== '') === 0) return;
    for (const client of clients) {
      const filter = { ...EVERY_PAGE, outcomes: ['FETCHED'] };
      for await (const { page, address, body } of documentsOf(client, filter, { bodies: HTML_TYPES })) {
        this.options.signal?.throwIfAborted();
        const fragments = this.table.fragmentsAsked(address.key);
        if (fragments.length === 0 || !body || page.truncated) continue;
        const ids = idsIn(body, page);
        for (const fragment of fragments) {
          if (!hasFragment(ids, fragment)) this.table.add('missing', { key: address.key, fragment });
        }
      }
    }
  }

  *findings(): Iterable<Finding> {
    let group: Target[] = [];
    for (const target of this.table.each('targets')) {
      if (group[0] && group[0].key !== target.key) {
        yield* this.#judge(group);
        group = [];
      }
      group.push(target);
    }
    if (group.length > 0) yield* this.#judge(group);
  }

  /** The targets differ only in their fragments. */
  *#judge(targets: readonly Target[]): Iterable<Finding> {
    const { key, url } = targets[0] as Target;
    this.tally.links++;
    const first = this.#follow(targets[0] as Target);
    if (first === 'ignored' || UNASKED.includes(first.known.outcome)) {
      this.tally[first === 'ignored' ? 'ignored' : 'unasked']++;
      return;
    }
    const { outcome, status, key: endKey, url: endUrl } = first.known;
    const found = (verdict: LinkVerdict, url: string, { reason, reasonCode }: Why, fragments: string[]): Finding => {
      this.tally[verdict]++;
      const finalUrl = endKey === key ? null : endUrl;
      const sources = this.table.sources(key, fragments, MAX_SOURCES);
      return { url, verdict, outcome, status, reason, reasonCode, finalUrl, ...sources };
    };
    const isOwn = !first.known.probed && this.#ownOrigins.has(this.urls.parse(endUrl)?.origin ?? '');
    const verdict = status !== null && this.options.accepts?.(status) ? 'alive' : verdictOn(first.known, isOwn);
    if (verdict !== 'alive') {
      const fragments = targets.map(({ fragment }) => fragment);
      yield found(verdict, url, first.known, fragments);
      return;
    }
    for (const target of targets) {
      const end = this.#follow(target);
      if (end === 'ignored' || end.fragment === '' || !this.table.isMissing(endKey, end.fragment)) continue;
      const whole = target.fragment === '' ? url : `${url}#${target.fragment}`;
      if (this.options.ignores?.(whole)) continue;
      yield found('missing-fragment', whole, shown(['missing-fragment', end.fragment]), [target.fragment]);
    }
  }

  #follow(target: Target): End {
    let { key, url, fragment } = target;
    const first = this.#known(key, url);
    for (let hops = 0, known = first; hops <= MAX_REDIRECTS; hops++, known = this.#known(key, url)) {
      if (this.options.ignores?.(known.url)) return 'ignored';
      if (known.next === null) return { known, fragment };
      url = known.next;
      key = known.next;
      fragment = known.nextFragment ?? fragment;
    }
    const why = shown(['endless-redirects', MAX_REDIRECTS]);
    return { known: { ...first, outcome: 'TOO_MANY_REDIRECTS', ...why }, fragment };
  }

  /** A URL has no record where it was rerouted, where a limit dropped it, or where it is newer than our pass. */
  #known(key: string, url: string): Known {
    if (this.#last?.key !== key) this.#last = { key, known: this.table.known(key) };
    const none = { status: null, reason: null, reasonCode: null, causeCode: null, next: null, nextFragment: null };
    return this.#last.known ?? { key, url, outcome: 'OUT_OF_SCOPE', ...none };
  }

  /** Lists the ends of links that `isWanted`, and counts them. */
  #listAsks(isWanted: (known: Known, fragment: string) => boolean): number {
    this.table.clearAsks();
    this.#last = undefined;
    let count = 0;
    for (const target of this.table.each('targets')) {
      const end = this.#follow(target);
      if (end === 'ignored' || !isWanted(end.known, end.fragment)) continue;
      this.table.add('asks', { key: end.known.key, url: end.known.url, fragment: end.fragment });
      count++;
    }
    return count;
  }

  *#asks(): Iterable<Ask> {
    for (const { url, fragment } of this.table.each('asks')) {
      const address = this.urls.parse(url);
      if (address) yield { address, isOwn: this.#ownOrigins.has(address.origin), needsBody: fragment !== '' };
    }
  }
}
