import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { scratchDir } from '../../support/scratch.js';
import { shoal, startShoal, until } from '../../support/shoal.js';
import { linksTo, startSite } from '../../support/site.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A command that is waiting for a page that never comes, and the folder with its temporary files. */
async function waiting(t: ExecutionContext, wordsFor: (url: string) => string[]) {
  const site = await startSite(t, { '/': () => {} });
  const folder = scratchDir(t);
  const running = startShoal(wordsFor(site.url()), { TMPDIR: folder });
  t.teardown(() => running.child.kill('SIGKILL'));
  await until(() => site.paths().includes('/'));
  t.not(readdirSync(folder).length, 0);
  return { ...running, folder };
}

for (const signal of SIGNALS) {
  test(`${signal} of check leaves no temporary file`, async (t) => {
    const { child, done, folder } = await waiting(t, (url) => ['check', url]);
    child.kill(signal);
    t.is((await done).code, 130);
    t.deepEqual(readdirSync(folder), []);
  });
}

test('signal after signal at backlinks --sites leaves no temporary file', async (t) => {
  const list = join(scratchDir(t), 'sites.txt');
  const { child, done, folder } = await waiting(t, (url) => {
    writeFileSync(list, url);
    return ['backlinks', 'a.test', '--sites', list];
  });
  child.kill('SIGHUP');
  child.kill('SIGTERM');
  await done;
  t.deepEqual(readdirSync(folder), []);
});

test('check leaves no temporary file when nobody reads what it prints', async (t) => {
  const site = await startSite(t, { '/': linksTo('/missing') });
  const folder = scratchDir(t);
  const { child, done } = startShoal(['check', site.url()], { TMPDIR: folder });
  child.stdout!.destroy();
  child.stderr!.destroy();
  await done;
  t.true(site.paths().includes('/missing'));
  t.deepEqual(readdirSync(folder), []);
});

test('a signal ends an export, and leaves only the earlier file', async (t) => {
  const site = await startSite(t, { '/': '<p>Hello' });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir);
  for (const signal of SIGNALS) {
    const folder = scratchDir(t);
    const out = join(folder, 'pages.jsonl');
    writeFileSync(out, 'earlier');
    // A disk that never finishes the last step holds the export open, however fast the machine.
    const stall = "import fs from 'fs'; fs.promises.rename = () => new Promise(() => setInterval(() => {}, 1e6))";
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(stall)}` };
    const { child, done } = startShoal(['export', '--dir', dir, '--out', out], env);
    t.teardown(() => child.kill('SIGKILL'));
    await until(() => readdirSync(folder).length === 2);
    child.kill(signal);
    await done;
    t.is(child.signalCode, signal);
    t.deepEqual(readdirSync(folder), ['pages.jsonl']);
    t.is(readFileSync(out, 'utf8'), 'earlier');
  }
});
