import { PassThrough } from 'node:stream';
import test, { type ExecutionContext } from 'ava';
import { askCrawl } from '../../../bin/options/target.js';
import { Output } from '../../../bin/terminal/output.js';
import { withTables } from '../../../cluster/tables/tables.js';
import { scratchDir } from '../../support/scratch.js';
import { startShoal, until } from '../../support/shoal.js';
import { startSite } from '../../support/site.js';

/** Asks for the titles of a crawl that ends once the question has reached it. */
async function titlesAsItEnds(t: ExecutionContext, heading: string) {
  let letGo = (_page: string) => {};
  const site = await startSite(t, {
    '/': () =>
      new Promise((resolve) => {
        letGo = resolve;
      }),
  });
  const dir = scratchDir(t);
  const crawl = startShoal(['crawl', site.url(), '--dir', dir, '--min-free', '1MB']);
  await until(() => site.paths().length > 0);
  const stdout = new PassThrough();
  const [out, err] = [new Output(stdout, {}), new Output(new PassThrough(), {})];
  const code = await askCrawl({ out, err, env: {}, args: [], flags: { dir }, json: false }, async (client) => {
    if (heading) await out.lines([heading]);
    letGo('<title>Last</title>');
    await crawl.done;
    const rows = await withTables(client, (tables) => tables.all<{ title: string }>('SELECT title FROM contents'));
    await out.lines(rows.map(({ title }) => title));
  });
  return { code, printed: String(stdout.read()) };
}

test.serial('a question that outlasts its crawl is answered from the directory', async (t) => {
  t.deepEqual(await titlesAsItEnds(t, ''), { code: 0, printed: 'Last\n' });
});

test.serial('an answer that has begun is not begun again', async (t) => {
  await t.throwsAsync(titlesAsItEnds(t, 'Titles'), { code: 'UNREACHABLE' });
});
