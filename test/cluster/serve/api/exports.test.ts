import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { get as request } from 'node:http';
import { join, relative } from 'node:path';
import test from 'ava';
import { unzipSync } from 'fflate';
import { rangeOf } from '../../../../src/web/url/site.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalHere, shoalJson, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';
import { serveIn } from './rig.js';

const article = (text: string) => `<title>Fish</title><main><p>${text}</p></main>`;
const textsIn = (zip: Buffer): Record<string, string> =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));

function textsUnder(root: string): Record<string, string> {
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(files.map((file) => [relative(root, file), readFileSync(file, 'utf8')]));
}

async function serveFiles(t, dir: string) {
  const served = await serveIn(t, dir);
  const ticketFor = async (path: string): Promise<string> => (await served.call('post', '/downloads', { path })).url;
  const fateOf = (ticket: string) => served.get(`/downloads?ticket=${ticket}`);
  async function file(path: string): Promise<Buffer> {
    const response = await fetch(served.url + path, { headers: { authorization: `Bearer ${served.token}` } });
    t.is(response.status, 200, path);
    return Buffer.from(await response.arrayBuffer());
  }
  return { ...served, ticketFor, fateOf, file };
}

test.serial('an export is what the command writes, of all sites or of one, and owns up to damage', async (t) => {
  // Two sites of one range, so that a range is not taken for a site.
  const addresses = Array.from({ length: 10_000 }, (_, at) => `127.0.${1 + Math.floor(at / 250)}.${1 + (at % 250)}`);
  const twin = addresses.find((address) => rangeOf(address) === rangeOf('127.0.0.1')) as string;
  const one = await startSite(t, { '/': article('Herring') + linksTo('/a', '/gone'), '/a': article('Sprat') });
  const other = await startSite(t, { '/': article('Herring elsewhere') + linksTo('/lost') }, twin);
  const scratch = scratchDir(t);
  const dir = join(scratch, 'crawl');
  await shoalJson('crawl', one.url(), other.url(), '--dir', dir, '--min-free', '1MB');
  const { url, get, all, file, ticketFor, fateOf } = await serveFiles(t, dir);

  t.deepEqual(await all('/sites?limit=1'), [{ site: '127.0.0.1' }, { site: twin }]);
  t.deepEqual((await get(`/sites?site=${other.url()}`)).items, [
    { site: twin, byOutcome: { FETCHED: 1, HTTP_ERROR: 1 }, byStatus: { 200: 1, 404: 1 } },
  ]);
  for (const [format, table] of [
    ['csv', 'pages'],
    ['jsonl', 'links'],
    ['csv', 'issues'],
    ['jsonl', 'sections'],
    ['cdxj', 'pages'],
  ]) {
    const out = join(scratch, 'out');
    await shoalHere('export', '--dir', dir, '--format', format, '--table', table, '--host', twin, '--out', out);
    const given = String(await file(`/export?format=${format}&table=${table}&site=${twin}`));
    t.is(given, readFileSync(out, 'utf8'));
    t.true(given.includes(other.origin) && !given.includes(one.origin), table);
  }
  for (const format of ['markdown', 'mirror']) {
    await shoalHere('export', '--dir', dir, '--format', format, '--out', join(scratch, format));
    t.deepEqual(textsIn(await file(`/export?format=${format}`)), textsUnder(join(scratch, format)));
  }
  t.is((await file('/export?format=parquet')).subarray(-4).toString(), 'PAR1');
  t.regex(textsIn(await file('/export?format=wacz'))['pages/pages.jsonl'], /\/a"/);
  const dataSet = textsIn(await file('/export?format=tables'));
  t.regex(dataSet[JSON.parse(dataSet['manifest.json']).tables.pages.files[0]], /^PAR1/);
  const report = await get(`/report.html?site=${twin}`);
  t.true(report.includes(`${other.origin}/lost`) && !report.includes(one.origin));

  t.regex((await get('/export?format=xls')).detail, /Give one of jsonl/);
  t.regex((await get('/export?format=mirror&table=links')).detail, /only as jsonl/);
  t.regex((await get('/export?format=tables&site=127.0.0.1')).detail, /whole crawl/);
  for (const path of ['/export', '/sites', '/report.html', '/downloads?ticket=a'])
    t.is((await fetch(url + path)).status, 401);

  const [{ history }] = await shoalJson('show', one.url('/a'), '--dir', dir);
  const names = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  const warc = join(dir, names.find((name) => name.endsWith('.warc.gz')) as string);
  writeFileSync(warc, readFileSync(warc).fill(0, history[0].offset, history[0].offset + 40));
  for (const format of ['markdown', 'mirror']) {
    const ticket = await ticketFor(`/export?format=${format}`);
    const files = textsIn(await file(ticket));
    t.true(files['LEFT OUT.txt'].includes(one.url('/a')));
    t.regex(Object.values(files).join(), /Herring elsewhere/);
    await until(async () => (await fateOf(ticket)).state !== 'sending');
    t.deepEqual(await fateOf(ticket), { state: 'done', damaged: 1 });
  }
});

test.serial(
  'a download waits for its reader, frees all when that leaves, and is cut off when the server stops or the crawl goes',
  async (t) => {
    // More than the sockets between the two ends hold.
    const large = () => ({ headers: { 'content-type': 'application/octet-stream' }, body: randomBytes(24_000_000) });
    const site = await startSite(t, { '/': linksTo('/large'), '/large': large });
    const scratch = scratchDir(t);
    const [dir, temporary] = [join(scratch, 'crawl'), join(scratch, 'tmp')];
    await shoalJson('crawl', site.url(), '--dir', dir, '--min-free', '1MB', '--preset', 'archive');
    mkdirSync(temporary);
    const { TMPDIR = '' } = process.env;
    process.env.TMPDIR = temporary;
    const { url, get, ticketFor, fateOf, stop } = await serveFiles(t, dir).finally(() => {
      process.env.TMPDIR = TMPDIR;
    });
    async function begin(query: string) {
      const ticket = await ticketFor(`/export?${query}`);
      const [response] = await once(request(url + ticket), 'response');
      return { ticket, response };
    }
    const held = () => readdirSync(temporary).filter((name) => name.startsWith('shoal-tables-'));

    const stalled = [await begin('format=wacz&since=1d'), await begin('format=mirror'), await begin('format=wacz')];
    for (const { ticket } of stalled) t.is((await fateOf(ticket)).state, 'sending');
    t.is(held().length, 1);
    t.is((await get('/export')).code, 'BUSY');
    for (const { response } of stalled) response.destroy();
    await until(() => held().length === 0);
    for (const { ticket } of stalled) await until(async () => (await fateOf(ticket)).state === 'dropped');

    // All three places come free.
    const again = [];
    await until(async () => {
      const download = await begin('format=wacz');
      return download.response.statusCode === 200 && again.push(download) === 3;
    });
    const ends = again.map(({ response }) => t.throwsAsync(once(response, 'end'), { message: 'aborted' }));
    const { stderr } = await stop();
    for (const { response } of again) response.resume();
    await Promise.all(ends);
    t.notRegex(stderr, /"error"/);
    t.deepEqual(held(), []);

    const parent = await serveFiles(t, join(scratch, 'parent'));
    const crawl = '/crawls/0123456789ab';
    mkdirSync(join(parent.dir, 'crawls'));
    writeFileSync(join(dir, 'label.json'), '{}');
    renameSync(dir, join(parent.dir, crawl));
    const ticket = await parent.ticketFor(`${crawl}/export?format=wacz`);
    const [response] = await once(request(parent.url + ticket), 'response');
    const end = t.throwsAsync(once(response, 'end'), { message: 'aborted' });
    t.deepEqual(await parent.call('delete', crawl), { id: '0123456789ab' });
    response.resume();
    await end;
    t.regex((await parent.fateOf(ticket)).detail, /may have been deleted/);
    t.deepEqual(readdirSync(join(parent.dir, 'crawls')), []);
  },
);
