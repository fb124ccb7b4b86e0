import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { backlinksOf } from '../../../../cluster/answers/backlinks/backlinks.js';
import { EVERY_PAGE } from '../../../../cluster/client/documents.js';
import { openClient } from '../../../../cluster/client/open.js';
import { all } from '../../../support/all.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoal, shoalJson, startShoal } from '../../../support/shoal.js';
import { linksTo, redirect, startSite } from '../../../support/site.js';

test('a crawl by importance takes the well linked page early, and answers for its links', async (t) => {
  const leaves = ['/1', '/2', '/3', '/4', '/5', '/6'];
  const site = await startSite(t, {
    '/': linksTo('/a', '/b'),
    '/a': linksTo(...leaves, '/star'),
    '/b': `${linksTo('/star#top', '/a')}<a href="/old" rel="NoFollow">Old name</a>`,
    '/1': linksTo('/old'),
    '/old': redirect('/older'),
    '/older': redirect('/star'),
    '*': 'leaf',
  });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir, '--min-free', '1MB', '--order', 'importance');
  // Its second link, which the seen cache drops, is what puts it ahead. Breadth-first would take it after them all.
  t.true(site.paths().indexOf('/star') < site.paths().indexOf('/3'));
  t.is(site.paths().length, 12);

  const links = await shoalJson('backlinks', site.url('/star'), '--dir', dir);
  const short = (url?: string) => url?.slice(site.origin.length);
  t.deepEqual(
    links.map(({ from, to, text, rel, redirectsTo }) => [short(from), short(to), text, rel, short(redirectsTo)]),
    [
      ['/1', '/old', '/old', '', '/star'],
      ['/a', '/star', '/star', '', undefined],
      ['/b', '/star#top', '/star#top', '', undefined],
      ['/b', '/old', 'Old name', 'nofollow', '/star'],
    ],
  );
  const best = await shoalJson('rank', '--limit', '1', '--dir', dir);
  t.like(best, [{ url: site.url('/star'), inlinks: 3 }]);
  t.is(best.length, 1);

  const client = await openClient({ dir });
  t.teardown(() => client.close());
  for (const [host, expected] of Object.entries({
    '127.0.0.1': 13,
    [`127.0.0.1:${site.port}`]: 13,
    '127.0.0.1:1': 0,
  })) {
    let count = 0;
    for await (const link of backlinksOf(client, { urls: [], hosts: [host] })) count += Number(link.isInternal);
    t.is(count, expected, host);
  }
  const linksTo1 = { keys: [site.url('/1')], hosts: [], stripParams: [], ignoreQuery: false };
  const linking = await all(client.pages({ ...EVERY_PAGE, withLinks: true, linksTo: linksTo1 }));
  t.like(linking, [{ url: site.url('/a'), written: { links: [{ href: '/1' }] } }], 'a shard still filters by target');
  t.is(linking.length, 1);
});

test('--sites gives a verdict for each listed page, follows no link and leaves nothing', async (t) => {
  const target = await startSite(t, {}, '127.0.0.2');
  const site = await startSite(t, {
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
    '/moved': redirect('/yes'),
    '/yes': `<a rel=nofollow href="${target.url('/x')}">x</a><a href="${target.url('/y')}">Friend</a>`,
    '/no': linksTo('/other'),
  });
  const [list, temporary] = [join(scratchDir(t), 'sites.csv'), scratchDir(t)];
  const rows = ['/no', '/moved', '/gone', '/private', '/no'].map((path) => `a;${site.url(path)}\r\n`);
  writeFileSync(list, `\ufeffname;url\r\n${rows.join('')}`, 'utf16le');
  const ran = await startShoal(['backlinks', '127.0.0.2', '--sites', list, '--json'], { TMPDIR: temporary }).done;
  const answers = ran.stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  t.deepEqual(
    answers.map(({ verdict, outcome, text }) => [verdict, text ?? outcome]),
    [
      ['not-linked', 'FETCHED'],
      ['linked', 'Friend'],
      ['unverified', 'HTTP_ERROR'],
      ['unverified', 'ROBOTS_DISALLOWED'],
    ],
  );
  t.deepEqual(site.paths().sort(), ['/gone', '/moved', '/no', '/yes']);
  t.deepEqual([target.asked, readdirSync(temporary)], [[], []]);
});
