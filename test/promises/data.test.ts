// Data that a release has stored opens whole in every later one, and gives the answers that the release gave.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { losses } from './losses.js';
import { type Answer, apiAt, kept, RELEASES, Shoal, unpack } from './outside.js';
import { at, startWeb } from './web.js';

const shoal = new Shoal();

// These depend on the moment, the machine or the version.
const PASSING = ['createdAt', 'diskBytes', 'freeBytes', 'memoryBytes', 'user-agent', 'next', 'detail', 'examples'];
// These follow from a page's main text, whose extraction may improve.
const OF_TEXT = ['snippet', 'highlights', 'diff', 'words', 'similarity', 'issues', 'emptyWithoutScript'];

function lossesOf({ ask, code, value }: Answer, present: Answer): string[] {
  const name = ask.join(' ');
  const loose = [...PASSING, ...OF_TEXT];
  if (/^(search|GET \/search)/.test(name)) {
    // The other results have the word only in lists of links, which need not count as main text.
    const best = value.items ? { ...value, items: value.items.slice(0, 1) } : value.slice(0, 1);
    return losses({ code, value: best }, present, [...loose, 'score'], name);
  }
  // A sentence for people, which now also says why a host gave no page.
  if (/^(GET \/)?hosts/.test(name)) loose.push('reason');
  if (/changes/.test(name)) loose.push('id');
  if (/^export --json|\/page\/text/.test(name)) loose.push('text');
  if (name.includes('--table issues')) loose.push('value');
  if (name.includes('--format csv')) {
    const columns = (csv: string) => csv.split(/\r?\n/, 1)[0]!.split(',');
    return losses(columns(value).join(), columns(present.value).slice(0, columns(value).length).join(), [], name);
  }
  return losses({ code, value }, present, loose, name);
}

/** What is stored, as against the lock and the derived files, which a reader may touch. */
function digestsOf(dir: string): string[] {
  const stored = /^(crawl\.json|catalog\.json|seed-log\/.+|shards\/[^/]+\/(store|warc)\/(?!LOG).+)$/;
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((path) => stored.test(path));
  return paths.sort().map(
    (path) =>
      `${path} ${createHash('sha1')
        .update(readFileSync(join(dir, path)))
        .digest('hex')}`,
  );
}

const RAISED = ['--max-pages', 'none', '--max-depth', '5'];

async function checkResumed(t: ExecutionContext, release: string, name: string, dir: string, asked: string[]) {
  const answers: Answer[] = kept(release, `${name}.answers.json`);
  const before: any[] = answers.find(({ ask }) => ask[0] === 'pages')!.value;
  const pages = await shoal.json('pages', '--dir', dir);
  // Seeds that failed are asked again, and the server with the forged certificate is no longer there.
  const expected = kept(release, `${name}.resumed.json`);
  t.deepEqual(
    losses(
      expected.filter(({ url }: any) => !url.startsWith('https:')),
      pages,
    ),
    [],
  );
  t.is(pages.length, expected.length);

  const fetched = before.filter(({ outcome }) => outcome === 'FETCHED');
  t.deepEqual(losses(fetched, pages), []);
  t.deepEqual(
    fetched.filter(({ url }) => asked.includes(url)),
    [],
  );
  const queued = before.filter(({ outcome }) => outcome === 'QUEUED');
  t.not(queued.length, 0);
  for (const { url } of queued) t.is(asked.filter((each) => each === url).length, 1, url);

  const cat = answers.find(({ ask }) => ask[0] === 'cat')!;
  t.deepEqual(await shoal.answers(t, dir, [cat.ask]), [cat]);
  t.like((await shoal.json('verify', '--dir', dir))[0], { ok: true });
}

for (const release of RELEASES) {
  for (const name of ['embedded', 'cluster']) {
    test(`${release}: the ${name} directory answers as it did, and reading does not change it`, async (t) => {
      const dir = unpack(t, release, name);
      const digests = digestsOf(dir);
      const released: Answer[] = kept(release, `${name}.answers.json`);
      const present = await shoal.answers(
        t,
        dir,
        released.map(({ ask }) => ask),
      );
      t.deepEqual(
        released.flatMap((answer, index) => lossesOf(answer, present[index]!)),
        [],
      );
      t.is(present[0]!.value.length, released[0]!.value.length);
      t.deepEqual(digestsOf(dir), digests);
    });
  }

  test(`${release}: the embedded crawl resumes, with its plugin`, async (t) => {
    const dir = unpack(t, release, 'embedded');
    const web = await startWeb(t, 2);
    t.like((await shoal.json('crawl', '--dns', web.dns, ...RAISED, '--dir', dir))[0], { state: 'finished' });
    await checkResumed(t, release, 'embedded', dir, web.asked);
    t.like((await shoal.json('show', at('shop', '/deep/5'), '--dir', dir))[0], { data: { heading: 'Deep 5' } });
  });

  test(`${release}: the cluster comes up with its shards, is steered over HTTP, and finishes`, async (t) => {
    const dir = unpack(t, release, 'cluster');
    const web = await startWeb(t, 2);
    const down = () => shoal.run('cluster', 'down', '--dir', dir);
    t.teardown(down);
    const up = await shoal.run('cluster', 'up', '--detach', '--dir', dir);
    t.is(up.code, 0, up.stderr);
    const call = apiAt(/http:\/\/127\.0\.0\.1:\d+/.exec(up.stdout + up.stderr)![0], dir);
    t.like(await call('POST', '/pause'), { code: 200, value: { paused: true } });
    await shoal.json('add', '--dns', web.dns, '--dir', dir);
    t.like(await call('POST', '/crawl', { urls: [at('blog')], 'max-pages': null, 'max-depth': 5 }), { code: 200 });
    t.like(await call('PUT', '/policies', { host: 'ads.test', policy: 'block' }), { code: 200 });
    t.like(await call('POST', '/resume'), { code: 200, value: { paused: false } });
    const [status] = await shoal.json('wait', '--dir', dir);
    t.like(status, { state: 'finished', shards: [{ id: 'shard-1' }, { id: 'shard-2' }] });
    t.is((await down()).code, 0);
    await checkResumed(t, release, 'cluster', dir, web.asked);
  });
}

for (const file of ['crawl.json', 'catalog.json']) {
  test(`a ${file} of a later format is refused, and the directory is left as it is`, async (t) => {
    const dir = unpack(t, RELEASES[0]!, 'cluster');
    const path = join(dir, file);
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), format: 9999 }));
    const digests = digestsOf(dir);
    for (const command of ['pages', 'crawl']) {
      const { code, stderr } = await shoal.run(command, '--dir', dir);
      t.true(code === 2 || code === 3, stderr);
      t.regex(stderr, /upgrade shoal/i);
    }
    t.deepEqual(digestsOf(dir), digests);
  });
}
