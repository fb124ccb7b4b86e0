import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { mergePages } from '../../../cluster/client/merge-pages.js';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { readMeta } from '../../../shards/store/read-meta.js';
import { RocksStore } from '../../../shards/store/rocks-store.js';
import { explained, type Reason, worded } from '../../../src/reasons/reason.js';
import type { Sentence } from '../../../src/reasons/released.js';
import { WORDING, WORDING_AROUND } from '../../../src/reasons/table.js';
import { ROOT, Shoal, unpack } from '../../promises/outside.js';
import { startWeb } from '../../promises/web.js';

test('the docs list exactly the codes of the table', (t) => {
  const section = /^## Reasons$(.*?)^## /ms.exec(readFileSync(join(ROOT, 'docs/crawling.md'), 'utf8'))![1]!;
  const listed = [...section.matchAll(/(?<=\| |, )`([a-z\d-]+)`(?=,| \|)/g)].map((match) => match[1]);
  t.deepEqual(listed.sort(), Object.keys({ ...WORDING, ...WORDING_AROUND }).sort());
});

const SILENT =
  'The DNS server gave no answer for a.test (ETIMEOUT). Check the network, or ask another server with --dns.';
const silent: Reason = ['dns-unanswered', 'a.test', 'ETIMEOUT'];

// biome-ignore format: a line for each
const RELEASED: [Reason, string][] = [
  [silent, SILENT],
  [['host-given-up', ['proxy-unreachable', silent, '--proxy']], `Its host kept failing, and was given up. The proxy given with --proxy cannot be reached. ${SILENT} Run the crawl again to retry.`],
  [['robots-unreadable', silent], `Its robots.txt could not be read, so nothing may be fetched. ${SILENT} Run the crawl again to retry.`],
  [['tls-incomplete-chain', 'a.test', 'X'], "a.test sent an incomplete chain of certificates, or one from an unknown issuer (X). Browsers may still load it. Pass the issuer's certificate with --ca."],
  [['challenge', 403, ''], 'The server answered 403. It is a challenge that only a browser may pass.'],
  [['redirect', 302, 'Found, to x', 'http://a.test/b#c.d#e'], 'The server answered 302 Found, to x, to http://a.test/b#c.d#e.'],
  [['max-depth', 2], 'It is deeper than --max-depth 2. Raise that to fetch it.'],
  [['max-redirects', 5], 'It lies behind more than 5 redirects in a row. Raise --max-redirects to reach it.'],
  [['max-pages-per-host', 'site', 9], 'Its site has reached --max-pages-per-host 9. Raise that to fetch it.'],
];

test('a released sentence that shoal acts on says what its code says', (t) => {
  for (const [reason, sentence] of RELEASED) t.deepEqual(explained(sentence as Sentence), explained(reason));
  t.is(explained(RELEASED[5]![0]).redirectFragment, 'c.d#e');
  t.like(explained(['retry', SILENT as Sentence]), { reasonCode: 'retry', causeCode: 'dns-unanswered' });
  t.like(explained('Only a guess led to it.' as Sentence), { reason: 'Only a guess led to it.', reasonCode: 'other' });
});

test('text from the web in a parameter does not change the code', (t) => {
  t.like(explained(['http-status', 404, 'The DNS server gave no answer']), {
    reasonCode: 'http-status',
    causeCode: undefined,
  });
});

test('a code of a newer shoal is shown as it is', (t) => {
  for (const code of ['moon-phase', 'constructor']) {
    const reason = [code, 3] as unknown as Reason;
    t.is(explained(reason).reasonCode, code);
    t.regex(worded(['retry', reason]), new RegExp(`again\\. .*${code}.*3.*Upgrade shoal`));
  }
});

test('the pages of a released shard get their codes from the client', async (t) => {
  async function* batches() {
    yield { pages: [{ sortKey: 'a', reason: SILENT } as Page] };
  }
  for await (const page of mergePages([batches()])) t.like(page, { reason: SILENT, reasonCode: 'dns-unanswered' });
});

test('a released store keeps its format while read, and takes the one that a released shoal refuses when written', async (t) => {
  const [shoal, dir] = [new Shoal(), unpack(t, 'format-1', 'embedded')];
  const format = async () => {
    const store = await RocksStore.open(join(dir, 'shards', readdirSync(join(dir, 'shards'))[0]!, 'store'), 'read');
    return (await readMeta(store, dir).finally(() => store.close()))?.format;
  };
  const codes = async () => (await shoal.json('pages', '--dir', dir)).map(({ reasonCode }) => reasonCode);
  const before = await codes();
  t.true(before.includes('max-depth') && !before.includes('scope'));
  t.is(await format(), 1);

  await shoal.json('crawl', '--dns', (await startWeb(t, 2)).dns, '--max-depth', '5', '--dir', dir);
  t.is(await format(), 2);
  const after = await codes();
  t.true(after.includes('scope') && after.includes('other'));
});
