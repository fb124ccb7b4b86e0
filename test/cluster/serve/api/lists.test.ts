import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import test from 'ava';
import { CrawlAccess } from '../../../../cluster/serve/api/crawl-access.js';
import { newsRows } from '../../../../cluster/serve/api/news.js';
import { listsOf } from '../../../../cluster/serve/api/open-lists.js';
import type { Served } from '../../../../cluster/serve/api/route.js';
import { countInTables, SITE_ROUTES } from '../../../../cluster/serve/api/site-routes.js';
import { unpack } from '../../../promises/outside.js';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';

test.serial("a site's counts are the same in its rows and in the tables", async (t) => {
  const access = new CrawlAccess({ dir: unpack(t, 'format-1', 'cluster') });
  t.teardown(() =>
    listsOf(access)
      .close()
      .then(() => access.close()),
  );
  const served = { access } as Served;
  const ask = (query: string) =>
    SITE_ROUTES['GET /sites'].answer(served, { query: new URLSearchParams(query), body: {} });
  const { items } = (await ask('')) as { items: { site: string }[] };
  t.true(items.length > 1);
  for (const { site } of items) t.deepEqual(await countInTables(served, site), await ask(`site=${site}`));
});

test.serial('a file of changes fails where it would lack pages, and its search ends with its crawl', async (t) => {
  const dir = unpack(t, 'format-1', 'cluster');
  async function read(query: string, afterPart = async (_access: CrawlAccess) => {}): Promise<void> {
    const access = new CrawlAccess({ dir });
    t.teardown(() => access.close());
    for await (const _ of newsRows({ access } as Served, new URLSearchParams(query))) await afterPart(access);
  }
  await read('since=2000-01-01');
  const findsNone = read('since=2000-01-01&change=moved&site=127.0.0.1', async (access) => void access.close());
  await t.throwsAsync(findsNone, { code: 'NO_SUCH_CRAWL' });
  rmSync(join(dir, 'shards', 'shard-2'), { recursive: true });
  await t.throwsAsync(read('since=2000-01-01'), { code: 'UNREACHABLE', message: /shard-2.*would lack pages/ });
});

test.serial('tables that are opened again, as when a crawl ends under them, leave no folder', async (t) => {
  class AskingTwice extends CrawlAccess {
    #asked = 0;
    /** The first question only looks at the status. */
    override async read<Answer>(question: Parameters<typeof CrawlAccess.prototype.read<Answer>>[0]): Promise<Answer> {
      if (this.#asked++ > 0) await super.read(question);
      return super.read(question);
    }
  }
  const access = new AskingTwice({ dir: unpack(t, 'format-1', 'cluster') });
  const [temporary, { TMPDIR = '' }] = [scratchDir(t), process.env];
  process.env.TMPDIR = temporary;
  t.teardown(() => Object.assign(process.env, { TMPDIR }));
  const { tables, release } = await listsOf(access).lease();
  t.deepEqual(readdirSync(temporary), [basename(tables.scratchFolder)]);
  release();
  await listsOf(access).close();
  await access.close();
  await until(() => readdirSync(temporary).length === 0);
});
