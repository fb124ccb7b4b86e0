import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { search } from '../../cluster/answers/search/search.js';
import { openClient } from '../../cluster/client/open.js';
import { pageAt } from '../../cluster/library/pages.js';
import { Sqlite } from '../../src/base/sqlite.js';
import { crawler } from '../support/crawled.js';
import { drawn, LOCKED_PDF, pdfOf } from '../support/pdf.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalJson } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';

const served = (body: Buffer) => ({ headers: { 'content-type': 'application/pdf' }, body });
const fares = (text: string) => served(pdfOf([drawn([text])], { title: 'Fares' }));

test('PDFs are named when passed by, and once fetched have their text everywhere', async (t) => {
  const text = 'A ferry costs nine crowns.';
  const routes = { '/': linksTo('/a.pdf', '/b.pdf'), '/a.pdf': fares(text), '/b.pdf': served(LOCKED_PDF) };
  const site = await startSite(t, routes);
  const [url, lockedUrl] = [site.url('/a.pdf'), site.url('/b.pdf')];
  const crawl = crawler(t, site.origin);
  const first = await crawl(site.url(), '--types', 'image');
  t.regex(first.stdout + first.stderr, /2 PDFs were not downloaded[^$]*--types pdf,image/);
  const { dir, stdout, stderr } = await crawl('--types', 'pdf,image');
  t.notRegex(stdout + stderr, /PDF/);

  t.is((await shoal('cat', url, '--format', 'text', '--dir', dir)).stdout, `${text}\n`);
  const refused = await shoal('cat', lockedUrl, '--format', 'markdown', '--dir', dir);
  t.is(refused.code, 2);
  t.regex(refused.stderr, /is locked/);
  t.like(await shoalJson('search', 'ferry', '--dir', dir), [{ url, title: 'Fares' }]);

  const rows = (await shoal('export', '--dir', dir)).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  t.like(
    rows.find((row) => row.url === url),
    { title: 'Fares', text, words: 5, reason: null },
  );
  t.like(
    rows.find((row) => row.url === lockedUrl),
    { text: null, reasonCode: 'pdf-locked' },
  );
  const out = scratchDir(t);
  await shoal('export', '--format', 'markdown', '--out', out, '--dir', dir);
  const file = readdirSync(out, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith('a.pdf.md'));
  t.regex(readFileSync(join(out, file ?? ''), 'utf8'), /title: "Fares".*nine crowns/s);
  const sections = await shoal('export', '--table', 'sections', '--include', '*.pdf', '--dir', dir);
  t.like(JSON.parse(sections.stdout), { url, title: 'Fares', markdown: text });
  t.regex(sections.stderr, /b\.pdf: .*is locked/);

  const client = await openClient({ dir });
  t.like(await pageAt(client, url), { title: 'Fares', text });
  t.like(await pageAt(client, lockedUrl), { text: '', reasonCode: 'pdf-locked' });
  await client.close();
});

test('a PDF has changed when its text has', async (t) => {
  const routes = { '/': linksTo('/a.pdf', '/b.pdf'), '/a.pdf': fares('Nine crowns'), '/b.pdf': fares('Free') };
  const site = await startSite(t, routes);
  const { dir } = await crawler(t, site.origin)(site.url(), '--types', 'pdf');
  routes['/a.pdf'] = fares('Ten crowns');
  routes['/b.pdf'] = served(pdfOf([drawn(['Free'], { x: 90 })], { title: 'Fares' }));
  await shoal('recrawl', '--all', '--dir', dir);
  const { stdout } = await shoal('changes', '--diff', '--dir', dir);
  t.regex(stdout, /a\.pdf.*Nine.*Ten/s);
  t.notRegex(stdout, /b\.pdf/);
});

test('a search index that another extractor filled is filled again', async (t) => {
  const site = await startSite(t, { '/': '<p>herring' });
  const { dir } = await crawler(t, site.origin)(site.url());
  const client = await openClient({ dir });
  t.teardown(() => client.close());
  await search(client, 'herring');
  const { shards, holders } = await client.fanOut();
  const store = JSON.parse((await client.index(shards[0]).getIndexState({})).storeVersion).slice(0, 4);
  const db = new Sqlite(join(dir, 'shards/shard-1/search/index.sqlite'));
  t.teardown(() => db.close());

  // The first release noted no version of its extractor.
  for (const versions of [[], [1]]) {
    const crawlVersion = createHash('sha1').update(holders.join() + JSON.stringify([...store, ...versions]));
    db.run('UPDATE state SET crawl_version = ?', crawlVersion.digest('base64url'));
    const stamp = '? || (SELECT stamp FROM pages WHERE pages.id = texts.id)';
    db.run(`UPDATE texts SET text = 'herring and a footer', stamp = ${stamp}`, versions.map((n) => `${n} `).join());
    t.like(await search(client, 'herring', { catchUp: 'never' }), [{ snippet: 'herring and a footer' }]);
    t.like(await search(client, 'herring'), [{ snippet: 'herring' }]);
  }
});
