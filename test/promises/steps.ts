// A user's script of the commands that act, and of each word that picks a format. It starts from an empty folder.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Answer, type Owner, type Shoal, scratch } from './outside.js';
import { at, NET, startWeb } from './web.js';

/** Each `ask` is the step as it is written here. The answers hold no path or token of this run. */
export async function runSteps(shoal: Shoal, owner: Owner): Promise<Answer[]> {
  const { dns } = await startWeb(owner, 2);
  const folder = scratch(owner);
  const answers: Answer[] = [];
  const meanings: Record<string, string[]> = {
    BLOG: [at('blog')],
    WIKI: [at('wiki')],
    SETTINGS: ['--dns', dns, '--allow-net', NET, '--delay', '0', '--min-free', '1MB'],
  };
  async function inDir(name: string, ...steps: string[]): Promise<void> {
    for (const ask of steps.map((step) => step.split(' '))) {
      const words = ask.flatMap((word) => meanings[word] ?? word.replace(/^\.\//, `${folder}/`));
      const [answer] = await shoal.answers(owner, join(folder, name), [words]);
      const value = JSON.stringify(answer!.value)
        .replaceAll(folder, '.')
        .replace(/token=[\w-]+/g, 'token=');
      answers.push({ ask, code: answer!.code, value: JSON.parse(value) });
    }
  }

  await inDir(
    'crawl',
    'crawl BLOG SETTINGS --json',
    'recrawl --all --json',
    'policy ads.test read --json',
    ...['raw', 'text', 'markdown'].map((format) => `cat BLOG --format ${format}`),
    ...['github', 'junit'].map((format) => `check --offline --fail-on none --format ${format}`),
    ...['jsonl', 'markdown', 'parquet', 'cdxj', 'wacz'].map((kind) => `export --format ${kind} --out ./${kind} --json`),
  );
  await inDir('sample', 'sample BLOG SETTINGS --json', 'sample --list --json');

  const files = readdirSync(join(folder, 'crawl'), { recursive: true, encoding: 'utf8' });
  meanings.WARCS = files.filter((path) => path.endsWith('.warc.gz')).map((path) => join(folder, 'crawl', path));
  await inDir('import', 'import WARCS --json');

  try {
    await inDir(
      'cluster',
      'cluster up --shards 1 --detach --json',
      'add WIKI SETTINGS --json',
      'wait --json',
      'pause --json',
      'resume --json',
      'cluster add --json',
    );
  } finally {
    await inDir('cluster', 'cluster down --json');
  }
  await inDir('cluster', 'cluster drain shard-2 --json', 'cluster forget shard-2 --json');
  return answers;
}
