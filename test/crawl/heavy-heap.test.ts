// Many hosts answer at one moment, with more links than the crawl's heap could hold as offers.
import test from 'ava';
import { repeated } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { shoalJson, startShoal } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';

const HOSTS = 100;
const LINKS = 400;
const HEAP_MB = 160;
// In this folder each short link is a long URL, which keeps the test quick.
const FOLDER = `/${'f'.repeat(1900)}/`;
const hrefs = Array.from({ length: LINKS }, (_, at) => `${at}`);

for (const [title, body] of Object.entries({
  pages: linksTo(...hrefs),
  sitemaps: `<urlset>${hrefs.map((href) => `<url><loc>${href}</loc></url>`).join('')}</urlset>`,
})) {
  test.serial(`${HOSTS} heavy ${title} fit in a small heap, and each is fetched once`, async (t) => {
    let waiting = 0;
    let answerAll = (): void => {};
    const answer = new Promise<string>((resolve) => {
      answerAll = () => resolve(body);
    });
    const heavy = () => {
      if (++waiting === HOSTS) answerAll();
      return answer;
    };
    const sites = await Promise.all(
      Array.from({ length: HOSTS }, (_, at) => startSite(t, { [FOLDER]: heavy }, `127.0.0.${at + 1}`)),
    );
    const dir = scratchDir(t);
    const seeds = sites.map((site) => site.url(FOLDER));
    const { code, stderr } = await startShoal(
      ['crawl', '--dir', dir, '--min-free', '1MB', '--max-depth', '0', ...seeds],
      { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` },
    ).done;
    t.is(code, 0, stderr);
    t.like((await shoalJson('status', '--dir', dir))[0].byOutcome, { FETCHED: HOSTS, OVER_LIMIT: HOSTS * LINKS });
    t.deepEqual(repeated(sites.flatMap((site) => site.asked.map(({ path }) => site.url(path)))), []);
  });
}
