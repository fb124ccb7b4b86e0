// Why a crawl ended after one page, told from that page's links and their records.
import { outcomeSentence } from '../../cluster/client/find-page.js';
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { familyOf } from '../../src/content/body/type-family.js';
import { counted, shellQuote } from '../../src/text/display.js';
import { UrlFilter } from '../../src/web/scope/patterns.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { ranked } from '../print/status.js';
import type { Advice, Ending } from './ending.js';

const DOCUMENT_KINDS = ['anchor', 'frame', 'canonical', 'alternate', 'link', 'refresh'];
// Each link costs a look-up, and the commonest cause shows long before this many.
const MAX_LINKS = 300;

/** `cause` is the outcome, or the filter behind it. */
type DeadEnd = Readonly<{ cause: string; address: Address; record?: Page }>;

export async function onePageAdvice(page: Page, ending: Ending): Promise<Advice> {
  const { text, command } = await explain(page, ending);
  return { text: `The crawl ended after one page: ${text}`, command };
}

async function explain(page: Page, ending: Ending): Promise<Advice> {
  const { records, settings } = ending;
  if (page.type !== undefined && familyOf(page.type) === 'json' && !page.links) {
    const remedy =
      settings.followJson.length > 0 ? '--follow-json found no link in it' : '--follow-json can name its links';
    return { text: `it is ${page.type}, not HTML, and ${remedy}.` };
  }
  if (page.type !== undefined && familyOf(page.type) !== 'html' && !page.links) {
    return { text: `it is ${page.type}, not HTML, so it has no links to follow.` };
  }
  const urls = new UrlReader(settings);
  const home = urls.parse(page.url);
  const targets = new Map<string, Address>();
  let hasScripts = false;
  for await (const { to, kind } of records.links(page.url)) {
    hasScripts ||= kind === 'script';
    const address = DOCUMENT_KINDS.includes(kind) ? urls.parse(to.replace(/#.*/s, '')) : undefined;
    if (address !== undefined && address.key !== home?.key) targets.set(address.key, address);
    if (targets.size === MAX_LINKS) break;
  }
  if (home === undefined || targets.size === 0) {
    if (page.rendered) return { text: 'it has no links to other pages, even after its scripts have run.' };
    const guess = hasScripts ? 'It loads scripts, so it is probably' : 'It may be';
    return { text: `it has no links to other pages. ${guess} a JavaScript application, which needs --render always.` };
  }

  const filter = new UrlFilter(settings.include, settings.exclude);
  const deadEnds: DeadEnd[] = [];
  for (const address of targets.values()) {
    const record = await records.page(address.url);
    deadEnds.push({ cause: causeOf(address, record), address, record });
  }
  function causeOf(address: Address, record: Page | undefined): string {
    if (!inScope(settings.scope, home ?? address, address)) return 'scope';
    if (filter.excludedBy(address) !== undefined) return 'exclude';
    if (!filter.included(address)) return 'include';
    return record?.outcome ?? (page.nofollow ? 'NOFOLLOW' : 'unrecorded');
  }

  // Nearly every page links out of scope. That is the cause only where no link stays inside.
  const inside = deadEnds.filter(({ cause }) => cause !== 'scope');
  if (inside.length === 0) return scopeAdvice(home, [...targets.values()], ending);
  const cause = commonest(inside.map((deadEnd) => deadEnd.cause));
  const alike = inside.filter((deadEnd) => deadEnd.cause === cause);
  return causeAdvice(alike[0] as DeadEnd, `${alike.length} of its ${counted(targets.size, 'link')}`, page, ending);
}

function scopeAdvice(home: Address, targets: readonly Address[], { settings, suggest }: Ending): Advice {
  const host = commonest(targets.map((address) => address.host));
  const there = targets.filter((address) => address.host === host);
  const lead = `its links lead out of --scope ${settings.scope}, most often to ${host}.`;
  const wider = (['host', 'site'] as const).find((scope) => there.some((address) => inScope(scope, home, address)));
  if (wider !== undefined) return { text: `${lead} To follow them:`, command: suggest(`crawl --scope ${wider}`) };
  const text = `${lead} --scope web follows links anywhere. To crawl only that host as well:`;
  return { text, command: `${suggest(`add ${shellQuote(`${there[0]?.origin}/`)}`)} && ${suggest('crawl')}` };
}

function causeAdvice({ cause, address, record }: DeadEnd, share: string, page: Page, ending: Ending): Advice {
  const { settings, suggest } = ending;
  switch (cause) {
    case 'NOFOLLOW': {
      const marked = page.nofollow ? 'the page is marked nofollow' : `nofollow is set on ${share}`;
      return { text: `${marked}. If the site is yours:`, command: suggest('crawl --follow-nofollow') };
    }
    case 'ROBOTS_DISALLOWED':
      return { text: `robots.txt forbids ${share}. If the site is yours, --robots-file FILE gives other rules.` };
    case 'exclude':
      return { text: `--exclude keeps out ${share}. To drop it:`, command: suggest('crawl --exclude none') };
    case 'include':
      return { text: `--include does not match ${share}. To drop it:`, command: suggest('crawl --include none') };
    default: {
      if (cause === 'OVER_LIMIT' && settings.maxDepth === 0) return { text: '--max-depth 0 allows only the seeds.' };
      const verdict = record === undefined ? 'It has no record.' : outcomeSentence(record);
      return { text: `${share} led to no new page, such as ${address.url}. ${verdict}` };
    }
  }
}

function commonest(names: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return ranked(Object.fromEntries(counts))[0]?.[0] ?? '';
}
