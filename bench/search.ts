// Usage: npx tsx bench/search.ts DIR, on a finished crawl with no index yet.
// Times the indexing, then searches for each title that only one page has. A number N after DIR takes every Nth.

import { search } from '../cluster/answers/search/search.js';
import { EVERY_PAGE } from '../cluster/client/documents.js';
import { openClient } from '../cluster/client/open.js';
import { codeOf } from '../src/base/errors.js';

const [dir = 'shoal-data', step = '1'] = process.argv.slice(2);
const client = await openClient({ dir });
const before = process.cpuUsage();
await search(client, 'first');
const { user, system } = process.cpuUsage(before);
console.log(`The first search took ${((user + system) / 1e6).toFixed(1)} CPU s`);

const byTitle = new Map<string, string[]>();
for await (const { url, title, noindex } of client.pages({ ...EVERY_PAGE, outcomes: ['FETCHED'] })) {
  if (title && !noindex) byTitle.set(title, [...(byTitle.get(title) ?? []), url]);
}
const unique = [...byTitle].filter(([, urls]) => urls.length === 1).filter((_, at) => at % Number(step) === 0);
let found = 0;
for (const [title, [url]] of unique) {
  const results = await search(client, title, { limit: 3 }).catch((error: unknown) => {
    if (codeOf(error) !== 'BAD_QUERY') throw error;
    return [];
  });
  if (results.some((result) => result.url === url)) found++;
  else console.error(`missed: ${title}`);
}
console.log(`${found} of ${unique.length} unique titles are in the top 3`);
await client.close();
