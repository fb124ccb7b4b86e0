import { gzipSync } from 'node:zlib';
import test from 'ava';
import { Weights } from '../../../../cluster/answers/report/weights.js';
import { documentsOf, EVERY_PAGE, HTML_TYPES } from '../../../../cluster/client/documents.js';
import { openClient } from '../../../../cluster/client/open.js';
import { Scratch } from '../../../../src/base/scratch-db.js';
import { readFacts } from '../../../../src/content/dom/facts.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';

test('a page whose body came without headers, as after a drain, is still known to be compressed', async (t) => {
  const small = { headers: { 'content-encoding': 'gzip' }, body: gzipSync('<p>Small') };
  const site = await startSite(t, { '/': linksTo('/small'), '/small': small });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir, '--min-free', '1MB');
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  const scratch = new Scratch('CREATE TABLE urls (key TEXT, redirect TEXT, bytes INTEGER)');
  t.teardown(() => scratch.close());
  const weights = new Weights(scratch);
  for await (const document of documentsOf(client, EVERY_PAGE, { bodies: HTML_TYPES })) {
    if (document.body) weights.add({ ...document, headers: undefined }, readFacts(document.body, document.page));
  }
  t.deepEqual((await weights.sum(client)).shares.compressed, { pages: 1, unknown: 0, share: 0.5 });
});
