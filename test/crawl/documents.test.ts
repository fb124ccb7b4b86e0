import { gzipSync } from 'node:zlib';
import test from 'ava';
import { documentsOf, EVERY_PAGE, HTML_TYPES } from '../../cluster/client/documents.js';
import { openClient } from '../../cluster/client/open.js';
import { crawler } from '../support/crawled.js';
import { startSite } from '../support/site.js';

test('one pass gives each page with its resolved links, and the bodies that were asked for', async (t) => {
  const home = '<base href="/d/"><a href="a.txt#x">A</a><a href="mailto:a@b.test">B</a>';
  const site = await startSite(t, {
    '/': { headers: { 'content-type': 'text/html', 'content-encoding': 'gzip' }, body: gzipSync(home) },
    '/d/a.txt': { headers: { 'content-type': 'text/plain' }, body: 'words' },
  });
  const { dir } = await crawler(t, site.origin)(site.url('/'));
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  const seen = [];
  for await (const { address, body, links } of documentsOf(client, EVERY_PAGE, { links: true, bodies: HTML_TYPES })) {
    seen.push([address.path, body?.toString(), links.map((link) => link.address?.path)]);
  }
  t.deepEqual(seen, [
    ['/', home, ['/d/a.txt', undefined]],
    ['/d/a.txt', undefined, []],
  ]);
});
