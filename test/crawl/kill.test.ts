import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { seededRandom } from '../support/random.js';
import { scratchDir } from '../support/scratch.js';
import { shoalJson, startShoal, until } from '../support/shoal.js';
import { pagesOf, seedsOf, startSites, takeAsked } from './generated-web.js';
import { assertSoundArchive } from './sound-archive.js';

const SEED = 1;
const KILLS = 9;

test(`killed ${KILLS} times and resumed, a crawl ends with the pages of an unbroken one (seed ${SEED})`, async (t) => {
  const sites = await startSites(t, 3, 120);
  const [unbroken, broken] = [scratchDir(t), scratchDir(t)];
  await shoalJson('crawl', ...seedsOf(sites), '--dir', unbroken);
  const requests = takeAsked(sites).length;

  const random = seededRandom(SEED);
  const asked = () => sites.reduce((sum, site) => sum + site.asked.length, 0);
  for (let kill = 0; kill < KILLS; kill++) {
    // The delay leaves work for every run, and lets commits fall between the requests.
    const { child, done } = startShoal(['crawl', ...seedsOf(sites), '--dir', broken, '--delay', '60ms']);
    const goal = asked() + 20 + random.below(30);
    // Every third kill comes while the directory is being made or recovered.
    if (kill % 3 === 0) await sleep(150 + random.below(400));
    else await until(() => asked() >= goal || child.exitCode !== null);
    child.kill('SIGKILL');
    const { code, stderr } = await done;
    t.falsy(code, stderr);
  }
  takeAsked(sites);
  const [status] = await shoalJson('crawl', ...seedsOf(sites), '--dir', broken, '--delay', '0');

  t.is(status.state, 'finished');
  t.true(takeAsked(sites).length < requests, 'the killed runs kept some of their work');
  t.deepEqual(await pagesOf(broken), await pagesOf(unbroken));
  await assertSoundArchive(t, broken);
});
