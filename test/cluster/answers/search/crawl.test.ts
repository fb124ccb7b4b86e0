import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { duplicatesOf } from '../../../../cluster/answers/duplicates/duplicates.js';
import { search } from '../../../../cluster/answers/search/search.js';
import { openClient } from '../../../../cluster/client/open.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalJson, startShoal, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';

test('a crawl is searched while it runs, and after', async (t) => {
  let release = (_: string) => {};
  const late = new Promise((resolve) => {
    release = resolve;
  });
  const herring = '<title>Herring</title><p>A silver fish of cold seas.';
  const site = await startSite(t, {
    '/': `<a href="/a">kipper</a>${linksTo('/a-copy', '/hidden', '/late')}`,
    '/a': herring,
    '/a-copy': `${herring}<!-- again -->`,
    '/hidden': '<meta name="robots" content="noindex"><p>silver',
    '/late': () => late,
  });
  const dir = scratchDir(t);
  const crawl = startShoal(['crawl', site.url(), '--dir', dir, '--min-free', '1MB']);
  t.teardown(() => void crawl.child.kill());
  await until(() => site.paths().includes('/late'));
  const urls = (results) => results.map(({ url }) => url.slice(site.origin.length)).sort();

  const live = await openClient({ dir });
  await until(async () => (await live.page(site.url('/hidden')))?.outcome === 'FETCHED');
  const answers = await Promise.all(Array.from({ length: 50 }, () => search(live, 'silver')));
  t.deepEqual(answers.map(urls), Array(50).fill(['/a']));
  rmSync(join(dir, 'shards/shard-1/search'), { recursive: true });
  t.deepEqual(urls(await search(live, 'kipper')), ['/', '/a']);
  await live.close();

  release('<p>silver sprat');
  t.is((await crawl.done).code, 0);
  t.deepEqual(urls(await shoalJson('search', 'silver', '--dir', dir)), ['/a', '/late']);
  const stopped = await openClient({ dir });
  t.teardown(() => stopped.close());
  const writtenAt = () => statSync(join(dir, 'shards/shard-1/search/index.sqlite.crc32')).mtimeMs;
  const before = writtenAt();
  await search(stopped, 'sprat');
  t.is(writtenAt(), before, 'an unchanged crawl needs no pass');
  const index = stopped.index((await stopped.fanOut()).shards[0]!);
  await t.throwsAsync(index.addTexts({ name: '../store/CURRENT', bytes: 0, crc32: 0 }), { message: /no file of the/ });
  // A client of the released protocol sends the bodies.
  const { pass } = await index.beginPass({});
  const page = { key: site.url('/sent'), url: site.url('/sent'), stamp: 'one' };
  await index.listInPass({ pass, pages: [{ ...page, rank: 1 }], anchors: [] });
  await index.addBodies({ bodies: [{ ...page, type: 'text/html', body: Buffer.from('<p>pilchard') }] });
  while (!(await index.endPass({ pass, crawlVersion: 'other' })).done);
  t.deepEqual(urls((await index.find({ text: 'pilchard', limit: 1 })).hits), ['/sent']);
  const groups = [];
  for await (const { pages } of duplicatesOf(stopped)) groups.push(urls(pages));
  t.deepEqual(groups, [['/a', '/a-copy']]);
});
