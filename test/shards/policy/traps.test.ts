import test from 'ava';
import { Change } from '../../../shards/frontier/change.js';
import { recordKey } from '../../../shards/model/keys.js';
import { newMeta } from '../../../shards/model/meta.js';
import { hostLimitRefusal } from '../../../shards/policy/judge.js';
import { MetaOwner } from '../../../shards/store/meta-owner.js';
import { worded } from '../../../src/reasons/reason.js';
import { rulesOf } from './rules-of.js';

const SEED = 'http://a.test/';
const times = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));
const day = (at: number) => new Date(Date.UTC(2005, 0, 1 + at)).toISOString().slice(0, 10).replaceAll('-', '/');
const chain = (paths: string[]) => paths.map((path, at) => ({ path, via: paths[at - 1] ?? '/', depth: at + 1 }));
const flat = (paths: string[]) => paths.map((path) => ({ path, via: '/', depth: 3 }));

/** Offers the links in one step, to an empty store. */
function take(links: ReturnType<typeof chain>, given = {}) {
  const change = new Change(() => undefined, rulesOf(given), new MetaOwner(newMeta(1, 'disk'), () => {}));
  for (const { path, via, depth } of links) {
    const url = new URL(path, SEED).href;
    const address = change.rules.addressOf(url);
    change.take(recordKey(address), address, {
      url,
      claim: { role: 'PAGE', seed: SEED, depth, via: new URL(via, SEED).href },
    });
  }
  return change;
}
const queuedIn = (change: Change) =>
  [...change.records.values()].filter((record) => record?.verdict?.outcome === 'QUEUED').length;

for (const [title, links, queued = links.length] of [
  ['50,000 ?id= pages', chain(times(50_000, (n) => `/index.php?option=content&view=article&lang=en&id=${n}`))],
  ['2,000 pages of pagination', chain(times(2000, (n) => `/list?sort=new&tag=a&size=9&page=${n}`))],
  ['20 years of daily archives', flat(times(7300, (n) => `/${day(n)}/`))],
  ['dated posts that each link the next', chain(times(3000, (n) => `/${day(n)}/a-post/`))],
  ['pages with one session id', chain(times(1500, (n) => `/t/${n}?sid=0a1b2c3d4e5f6a7b`))],
  ['paths that repeat a little', flat(['/img/img/img/a.png', '/2011/11/11/11/11', '/a/a/a/a/aaaa.html'])],
  ['a repeating path', flat(times(9, (n) => '/in/out'.repeat(n + 1))), 3],
  ['a calendar in the path', chain(times(2000, (n) => `/events/${day(n)}`)), 1008],
  ['a calendar in the query', chain(times(2000, (n) => `/c?year=${2000 + n}&month=1`)), 1008],
  ['new session ids', chain(times(2000, (n) => `/?session=abcdef12${n}`)), 1001],
  ['known session ids', flat(times(9, (n) => `/a;jsessionid=${n}?PHPSESSID=${n}`)), 1],
  ['facets', chain(times(2000, (n) => `/s?colour=${n % 13}&size=${n % 17}&brand=${n % 19}`)), 1001],
] as const) {
  test(`${title}: ${queued} of ${links.length} are queued`, (t) => t.is(queuedIn(take(links)), queued));
}

test('a site has at most --max-hosts-per-site hosts', (t) => {
  const links = flat(times(1100, (n) => `http://s${n}.a.test/`));
  t.is(queuedIn(take(links, { scope: 'site' })), 1000);
  t.is(queuedIn(take(links, { scope: 'site', 'max-hosts-per-site': 2000 })), 1100);
});

test('a site with no sign of a trap still ends', (t) => {
  t.is(queuedIn(take(flat(times(1100, (n) => `/${n}`)), { 'trap-budget': 1 })), 1000);
});

test('under --scope web, the pages of one subdomain count against the next', (t) => {
  for (const [scope, pages] of [
    ['web', 1],
    ['site', 0],
  ] as const) {
    const change = take(flat(['http://one.a.test/']), { scope });
    for (const [key, record] of change.records) change.setRecord(key, { ...record!, counted: true });
    t.is(change.contextFor(change.rules.addressOf('http://two.a.test/')).hostPages, pages);
  }
});

test("under --scope web, the limit on pages is said to be the site's", (t) => {
  t.regex(worded(hostLimitRefusal(5, { maxPagesPerHost: 5, scope: 'web' }).reason), /^Its site /);
  t.regex(worded(hostLimitRefusal(5, { maxPagesPerHost: 5, scope: 'site' }).reason), /^Its host /);
});
