// Pages that are empty without JavaScript, pages on which the browser failed, and those whose DOM may lack something.
import { bodyElsewhere, EVERY_PAGE } from '../../cluster/client/documents.js';
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { RENDERING_WORDING } from '../../src/reasons/rendering.js';
import { counted } from '../../src/text/display.js';
import type { Advice, Ending } from './ending.js';

// A summary must not take long, so it looks at the first records only, and parses few of their bodies.
const MAX_RECORDS = 250;
const MAX_PARSED = 5;
// Beside rendering, reading records takes no time, so there it looks much further.
const MAX_RENDERED_RECORDS = 20_000;
const MAX_NOTES = 5;

export async function scriptAdvice({ records, settings, status, suggest }: Ending): Promise<Advice[]> {
  if (status.fetched === 0) return [];
  if (settings.render !== 'never') return renderAdvice(records.pages(EVERY_PAGE));
  const pages: Page[] = [];
  for await (const page of records.pages(EVERY_PAGE)) if (pages.push(page) === MAX_RECORDS) break;
  const suspects = pages.filter((page) => page.mayBeShell && page.outcome === 'FETCHED' && !page.rendered);
  for (const page of suspects.slice(0, MAX_PARSED)) {
    const { readFacts } = await import('../../src/content/dom/facts.js');
    const body = await bodyElsewhere(records, page);
    if (!body || !readFacts(body, page).needsScript) continue;
    const text = `${page.url} is empty without JavaScript. To run the scripts of such pages in Chromium:`;
    return [{ text, command: suggest('crawl --render auto') }];
  }
  return [];
}

type Group = { first: Page; count: number };

async function renderAdvice(pages: AsyncIterable<Page>): Promise<Advice[]> {
  let failed: Group | undefined;
  const noted = new Map<string | undefined, Group>();
  let read = 0;
  for await (const page of pages) {
    if (page.renderFault !== undefined) failed = { first: failed?.first ?? page, count: (failed?.count ?? 0) + 1 };
    else if (Object.hasOwn(RENDERING_WORDING, page.reasonCode ?? '')) {
      const { first = page, count = 0 } = noted.get(page.reason) ?? {};
      noted.set(page.reason, { first, count: count + 1 });
    }
    if (++read === MAX_RENDERED_RECORDS) break;
  }
  const groups = [...noted.values()].sort((a, b) => b.count - a.count);
  const texts = groups.slice(0, MAX_NOTES).map(({ first, count }) => {
    const others = count > 1 ? ` and ${counted(count - 1, 'other page')}` : '';
    return `${first.url}${others} may lack something. ${first.reason}`;
  });
  const rest = groups.slice(MAX_NOTES).reduce((sum, { count }) => sum + count, 0);
  if (rest > 0) texts.push(`So may ${counted(rest, 'more page')}. The list of URLs gives the reason of each.`);
  if (failed) {
    const { first, count } = failed;
    texts.unshift(
      `At least ${counted(count, 'page')} could not be rendered, such as ${first.url}. ${first.renderFault}`,
    );
  }
  return texts.map((text) => ({ text }));
}
