// Damages a finished directory in seeded ways: 20 in the suite, and 200 by `make test-damage`. DAMAGE_SEED replays one.
// DAMAGE_SEED replays one, and DAMAGE_WAYS tries more.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { seededRandom } from '../support/random.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalHere } from '../support/shoal.js';
import { contentOf, damage, filesIn, isLasting, run, startHarbour } from './harbour.js';

const { DAMAGE_SEED, DAMAGE_WAYS = '20' } = process.env;
const WAYS = DAMAGE_SEED ? 1 : Number(DAMAGE_WAYS);
const AT_ONCE = 4;

const NAMED = /damaged|is missing|cannot be read/;
// A digit of `crawl.json` may turn into a later format.
const REFUSED = /damaged|is missing|Upgrade shoal/;
const SETTINGS_OR_SEEDS = /^(crawl\.json|catalog\.json|seed-log\/)/;
// Most of a directory's files hold little, so those with the data are drawn more often.
const DATA = /\.(sst|warc\.gz)$/;
const PASSING = /"(diskBytes|createdAt)":[^,}]+/g;

function questionsOf(url: (path: string) => string): string[][] {
  return [
    ['pages', '--json'],
    ['status', '--json'],
    ['hosts', '--json'],
    ['config', '--json'],
    ['show', url('/quay/3'), '--json'],
    ['cat', url('/twin')],
    ['links', url('/'), '--json'],
    ['backlinks', url('/quay/1'), '--json'],
    ['search', 'herring', '--limit', '50', '--json'],
    ['rank', '--json'],
    ['report', '--json'],
    ['duplicates', '--json'],
    ['changes', '--json'],
    ['check', '--offline', '--json'],
    ['export', '--format', 'jsonl', '--out', '-'],
    ['export', '--format', 'cdxj', '--out', '-'],
  ];
}

async function answerTo(question: string[], dir: string) {
  const { code, stdout, stderr } = await shoalHere(...question, '--dir', dir);
  return { answer: `${code} ${stdout.replaceAll(dir, '').replace(PASSING, '')}`, stderr };
}

async function finishedDirectory(t: ExecutionContext) {
  const site = await startHarbour(t);
  const dir = scratchDir(t);
  await run('crawl', site.url(), '--dir', dir);
  await run('recrawl', '--all', '--dir', dir);
  const questions = questionsOf(site.url);
  const answers: string[] = [];
  for (const question of questions) answers.push((await answerTo(question, dir)).answer);
  return { dir, questions, answers, content: await contentOf(dir) };
}

test('damage to any file is named or harmless, and a repair and a crawl undo it', async (t) => {
  t.timeout(60 * 60_000);
  const sound = await finishedDirectory(t);
  const kinds = [filesIn(sound.dir), filesIn(sound.dir), filesIn(sound.dir, DATA)];

  const tried = new Set<string>();
  async function tryOne(seed: number, dir: string) {
    const { below, pick } = seededRandom(seed);
    cpSync(sound.dir, dir, { recursive: true, filter: isLasting });
    const file = pick(pick(kinds));
    const way = `${file} ${damage(join(dir, file), below)}`;
    if (tried.has(way)) return;
    tried.add(way);
    const title = `DAMAGE_SEED=${seed}: ${way}`;
    const isVital = SETTINGS_OR_SEEDS.test(file);
    let wasNoticed = false;
    for (const [at, question] of sound.questions.entries()) {
      const { answer, stderr } = await answerTo(question, dir);
      t.notRegex(stderr, /a bug in shoal/, title);
      if (!(isVital ? REFUSED : NAMED).test(stderr))
        t.is(answer, sound.answers[at]!, `${title}: ${question} ${stderr}`);
      else wasNoticed = true;
    }
    // From Node 22 on, all stores of a process share one cache, which may have a sound copy's block.
    const check = file.endsWith('.sst') ? shoal : shoalHere;
    if (wasNoticed) t.not((await check('verify', '--dir', dir)).code, 0, title);

    const repair = await check('verify', '--repair', '--dir', dir);
    if (isVital && repair.code !== 0) return t.regex(repair.stdout + repair.stderr, REFUSED, title);
    t.is(repair.code, 0, `${title}: ${repair.stdout}${repair.stderr}`);
    const crawl = await shoalHere('crawl', '--dir', dir);
    t.is(crawl.code, 0, `${title}: ${crawl.stderr}`);
    t.deepEqual(await contentOf(dir), sound.content, title);
    t.is((await shoalHere('verify', '--dir', dir)).code, 0, title);
  }

  let seed = Number(DAMAGE_SEED ?? 0);
  async function work(dir: string) {
    while (tried.size < WAYS) {
      await tryOne(seed++, dir);
      rmSync(dir, { recursive: true });
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(join(scratchDir(t), 'copy'))));
});
