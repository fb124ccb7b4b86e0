// Pages that are empty without JavaScript, and pages on which the browser failed.
import { bodyElsewhere, EVERY_PAGE } from '../../cluster/client/documents.js';
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { counted } from '../../src/text/display.js';
import type { Advice, Ending } from './ending.js';

// A summary must not take long, so it looks at the first records only, and parses few of their bodies.
const MAX_RECORDS = 250;
const MAX_PARSED = 5;

export async function scriptAdvice({ records, settings, status, suggest }: Ending): Promise<Advice[]> {
  if (status.fetched === 0) return [];
  const pages: Page[] = [];
  for await (const page of records.pages(EVERY_PAGE)) if (pages.push(page) === MAX_RECORDS) break;
  if (settings.render !== 'never') {
    const failed = pages.filter(({ renderFault }) => renderFault !== undefined);
    const [first] = failed;
    if (!first) return [];
    const lead = `At least ${counted(failed.length, 'page')} could not be rendered, such as ${first.url}`;
    return [{ text: `${lead}. ${first.renderFault}` }];
  }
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
