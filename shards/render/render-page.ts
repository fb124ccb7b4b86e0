// One page's rendering, from its stored response to the one step that stores its DOM and the links in that.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import { BodyReader, type Reading } from '../../src/content/body/body-reader.js';
import { withEmbeds } from '../../src/content/links/embedded.js';
import { rowOf, unpack } from '../../src/content/links/link.js';
import { DOM_HEAD, domMember } from '../../src/net/render/dom-record.js';
import type { Renderer, Rendering, Resource } from '../../src/ports/renderer.js';
import { type Reason, worded } from '../../src/reasons/reason.js';
import { digestOf } from '../../src/warc/digest.js';
import type { WarcWriter } from '../../src/warc/writer.js';
import { pageDirectives } from '../../src/web/robots/directives.js';
import { routeStyleOf } from '../../src/web/url/route.js';
import type { Frontier } from '../frontier/frontier.js';
import type { LinkBudget } from '../frontier/link-budget.js';
import { hostKey, linksKey, rangeOfKey } from '../model/keys.js';
import { type Result, revised, type StoredLinks, type UrlRecord } from '../model/record.js';
import { offersFrom } from '../offers/offers.js';
import { sameClaims } from '../policy/claims.js';
import { isDue, isRoute } from '../policy/render-due.js';
import { type LoaderParts, PageLoader } from './page-loader.js';
import type { ResourceFetcher } from './resource-fetcher.js';

type Parts = LoaderParts &
  Readonly<{
    frontier: Frontier;
    warc: WarcWriter;
    budget: LinkBudget;
    renderer: Renderer;
    resources: ResourceFetcher;
  }>;

/** It leaves the page due where the shard lost its leave to fetch meanwhile, since the DOM may lack parts. */
export async function renderPage(parts: Parts, rowKey: string): Promise<void> {
  const { frontier, life, renderer, resources } = parts;
  const record = await frontier.change([rowKey], (change) => change.record(rowKey));
  const { settings } = parts.rules();
  if (!isDue(record, settings)) return;
  const capture = record.captures?.at(-1) as Capture;
  const loader = new PageLoader(parts, record);
  const stored = await resources.stored(capture);
  // After a move, the response is in a file of another shard.
  const source: Resource | undefined = stored
    ? { url: record.url, status: 200, headers: stored.headers, body: stored.body }
    : await loader.load({ url: record.url, accept: 'text/html', isCode: false });

  let rendering: Rendering | undefined;
  if (!source) rendering = { fault: 'Its response could not be read.' };
  else if (settings.render === 'always' || isRoute(record) || (await isShell(source, record))) {
    rendering = await renderer.render(typed(source, record), settings.userAgent, (wish) => loader.load(wish), settings);
    if ('html' in rendering) rendering = { ...rendering, notes: [...loader.notes, ...(rendering.notes ?? [])] };
  }
  loader.end();
  if (life.ended || loader.wasCutOff || !parts.mayFetch(rangeOfKey(rowKey))) return;
  await store(parts, rowKey, record, source, rendering);
}

/** A page with little text is one too if it links to routes of its own, however long its menu is. */
async function isShell(source: Resource, record: UrlRecord): Promise<boolean> {
  const { url, result } = record;
  if (unpack(readHtml(typed(source, record)).links).some(({ href }) => /^#[/!]./.test(href))) return true;
  const { readFacts } = await import('../../src/content/dom/facts.js');
  return readFacts(source.body, { url, type: result?.type, charset: result?.charset }).needsScript;
}

/** The browser is given the type and the charset that the crawl found, and guesses neither. */
function typed(source: Resource, { url, result }: UrlRecord): Resource {
  return { ...source, url, headers: ['Content-Type', `${result?.type}; charset=${result?.charset ?? 'utf-8'}`] };
}

async function store(
  parts: Parts,
  rowKey: string,
  record: UrlRecord,
  source: Resource | undefined,
  rendering: Rendering | undefined,
) {
  const { frontier, life, warc, budget } = parts;
  const rules = parts.rules();
  const address = rules.addressOf(record.url);
  const ofMs = record.captures?.at(-1)?.atMs as number;
  let fault = rendering && 'fault' in rendering ? rendering.fault : undefined;
  const note = rendering && 'html' in rendering ? asOne(rendering.notes ?? []) : undefined;
  let found: { dom: Buffer; links: StoredLinks; changes: Partial<Result> } | undefined;
  if (source && rendering && 'html' in rendering) {
    const dom = Buffer.from(rendering.html);
    const reading = readHtml({ url: record.url, ...DOM_HEAD, body: dom });
    // Read anew: after a 304, the stored links are those of the last DOM.
    const sent = readHtml(typed(source, record));
    const rule = rules.contentFilter?.ruleAgainst({ head: DOM_HEAD, body: [dom], decodedBytes: dom.length }, reading);
    const joined = withEmbeds(joinedLinks(reading, sent, rendering.wentTo), record.url, rendering.embeds);
    const links = { ...joined, routes: routeStyleOf(rendering.html) };
    if (rule === undefined) found = { dom, links, changes: changesBy(reading, sent, source, links) };
    else fault = `Its DOM matches the rule "${rule.slice(0, 200)}" of --filter.`;
  }
  const shown = found?.dom;
  const page = { url: record.url, type: 'text/html', charset: 'utf-8' };
  const extracted =
    shown && rules.plugin
      ? await rules.plugin.extract(page, { headers: [], bytes: shown, decodedBytes: shown.length })
      : { changes: {}, links: [] };
  if (!extracted) return;
  if (found && extracted.links.length > 0) {
    found.links = { ...found.links, links: [...found.links.links, ...extracted.links.map(rowOf)] };
    found.changes = { ...found.changes, links: found.links.links.length };
  }
  const result = revised(record.result as Result, { ...found?.changes, ...extracted.changes });
  const outgoing = found ? budget.allAtOnce(offersFrom(revised(record, { result }), found.links, rules)) : [];

  await frontier.changeAndOffer([rowKey, hostKey(address)], outgoing ?? [], (change) => {
    const present = change.record(rowKey);
    if (!change.holds(address.range) || present?.result?.stamp.join() !== result.stamp.join()) return false;
    let dom: Capture | undefined;
    if (found) {
      const atMs = life.clock.nowMs();
      const bytes = found.dom;
      const sourceId = typeof result.warc === 'object' ? result.warc.id : result.warc;
      const location = warc.appendMember(atMs, (id) => domMember(id, record.url, atMs, bytes, sourceId));
      dom = { ...location, digest: digestOf(bytes), atMs, status: 200, isDom: true };
      change.rows.set(linksKey(rowKey), found.links.links.length > 0 ? found.links : undefined);
    }
    // A later stamp makes this result win a merge with the one that it was made from.
    const stamp = frontier.nextStamp(address.range);
    const isBehind = !outgoing || change.rules !== rules || !sameClaims(record.claims, present.claims);
    const unspread = present.unspread ?? (isBehind || undefined);
    change.setRecord(rowKey, {
      ...present,
      unspread,
      result: { ...result, stamp, rendered: { ofMs, dom, fault, note } },
    });
    return true;
  });
}

const asOne = (notes: readonly Reason[]): Reason | undefined =>
  notes.length > 1 ? ['render-notes', notes.map(worded).join(' ')] : notes[0];

function readHtml({ url, headers, body }: Resource): Reading {
  const reader = new BodyReader(url, () => true);
  reader.head({ ...DOM_HEAD, headers });
  reader.write(body);
  return reader.end();
}

/** A script can forbid what the response allowed, but not allow what it forbade. */
function changesBy(dom: Reading, sent: Reading, source: Resource, { links }: StoredLinks): Partial<Result> {
  const { noindex, nofollow } = pageDirectives(source.headers, [...sent.metaRobots, ...dom.metaRobots]);
  return {
    title: dom.title ?? sent.title,
    links: links.length || undefined,
    noindex: noindex || undefined,
    nofollow: nofollow || undefined,
  };
}

/** The DOM's links, then those of the response that a script has removed, then where a script tried to go. */
function joinedLinks(dom: Reading, sent: Reading, wentTo: string | undefined): StoredLinks {
  const shown = unpack(dom.links);
  const hrefs = new Set(shown.map(({ href }) => href));
  // Under another base they would lead elsewhere.
  const removed = sent.base === dom.base ? unpack(sent.links).filter(({ href }) => !hrefs.has(href)) : [];
  const links = [...shown, ...removed].map(rowOf);
  if (wentTo !== undefined) links.push([wentTo, 'refresh', '', '']);
  return { base: dom.base, links };
}
