import test from 'ava';
import { crawl } from '../../../cluster/index.js';
import { scratchDir } from '../../support/scratch.js';
import { startSite } from '../../support/site.js';

test('a page has its author and dates', async (t) => {
  const site = await startSite(t, { '/': '<meta name=author content=A><meta name=date content=2026-05-01><p>Text' });
  const said = [];
  for await (const { url, author, publishedAt, modifiedAt } of crawl({ seeds: [site.url()], dir: scratchDir(t) })) {
    if (url === site.url()) said.push([author, publishedAt, modifiedAt]);
  }
  t.deepEqual(said, [['A', new Date('2026-05-01'), undefined]]);
});
