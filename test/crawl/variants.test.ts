import test from 'ava';
import { crawler } from '../support/crawled.js';
import { linksTo, startSite } from '../support/site.js';

const canonical = (href: string) => `<link rel="canonical" href="${href}">`;
const numbers = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
const paramsOf = (url = '') => new URL(url, 'http://site.test').searchParams;
const INTRO = '<p>What has happened in the harbour this year, told for those who were at sea and missed it.</p>'.repeat(
  4,
);

for (const post of ['/post/', '/?p=7']) {
  test(`two lists on ${post} that page independently are each read to the end, and not in every mix`, async (t) => {
    const PAGES = 12;
    const at = (a: number, b: number) => `${post}${post.includes('?') ? '&' : '?'}a=${a}&b=${b}`;
    const site = await startSite(t, {
      '/': linksTo(post),
      '*': ({ url = '' }) => {
        if (!url.startsWith(post)) return url.startsWith('/item') ? 'item' : { status: 404 };
        const [a = 1, b = 1] = ['a', 'b'].map((name) => Number(paramsOf(url).get(name) ?? 1));
        const hrefs = [at(Math.min(a + 1, PAGES), b), at(a, Math.min(b + 1, PAGES)), `/item/a${a}`, `/item/b${b}`];
        const anchors = [...hrefs, `/login?to=${encodeURIComponent(url)}`].map((href) => `<a href="${href}">Go</a>`);
        return `${canonical(post)}${INTRO}${anchors.join('')}<p>Made at ${performance.now().toFixed()}</p>`;
      },
    });
    const variants = () => site.paths().filter((path) => path.includes('&b=')).length;
    const crawl = crawler(t, site.origin);
    const { pages, outcomes } = await crawl(site.url(), '--exclude', '/login*');
    for (const page of numbers(PAGES))
      t.like(outcomes, { [`/item/a${page}`]: 'FETCHED', [`/item/b${page}`]: 'FETCHED' });
    t.is(variants(), 2 * (PAGES - 1) + 20);
    const { reason } = Object.values(pages).find(({ outcome }) => outcome === 'TRAP');
    t.true(reason.includes(`${site.url(post)} as canonical`) && reason.includes('--trap-budget none'), reason);

    const before = variants();
    await crawl('--max-depth', '99');
    t.is(variants(), before);
    await crawl('--trap-budget', 'none');
    t.is(variants(), PAGES * PAGES - 1);
  });
}

test('a parameter that changes nothing is given up, and those that name pages are not', async (t) => {
  const COUNT = 30;
  const each = (name: string) => numbers(COUNT).map((n) => `/?${name}=${n}`);
  const site = await startSite(t, {
    '/': linksTo(...each('reply'), ...each('p'), ...each('page'), ...each('part'), ...each('photo'), ...each('mostly')),
    '*': ({ url = '' }) => {
      const [name, n] = [...paramsOf(url)][0] ?? [];
      const shown = {
        reply: `${canonical('/')}<h3>Reply to reader ${n}</h3>`,
        p: canonical(url),
        page: `${canonical('/')}<a href="http://away.test/${n}">More</a>`,
        part: `${canonical('/')}<p>Part ${n} of the story, in which the ferry is late once more.</p>`,
        photo: `${canonical('/')}<img src="/${n}.jpg">`,
        mostly: canonical(Number(n) % 15 === 0 ? url : '/'),
      }[name ?? ''];
      return shown === undefined ? { status: 404 } : shown + INTRO;
    },
  });
  const { outcomes } = await crawler(t, site.origin)(site.url());
  const refused = Object.keys(outcomes).filter((url) => outcomes[url] === 'TRAP');
  t.deepEqual(refused.sort(), each('reply').slice(21));
});
