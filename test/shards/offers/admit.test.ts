// Crawls random webs with the pure functions alone, taking offers, fetches and spreads in a random order.
import test from 'ava';
import type { LinkOffer } from '../../../proto/generated/shoal/v1/shard.js';
import {
  leadingClaim,
  outcomeOf,
  type Result,
  type StoredLinks,
  type UrlRecord,
} from '../../../shards/model/record.js';
import { admit } from '../../../shards/offers/admit.js';
import { offersFrom } from '../../../shards/offers/offers.js';
import { judge } from '../../../shards/policy/judge.js';
import type { Given } from '../../../src/settings/settings.js';
import { seededRandom } from '../../support/random.js';
import { rulesOf } from '../policy/rules-of.js';

type Random = ReturnType<typeof seededRandom>;
type Web = { given: Given; seeds: string[]; pages: Map<string, { result: Result; stored?: StoredLinks }> };

const URLS = ['a.test/d', 'a.test/e', 'blog.a.test/d', 'b.test/d'].flatMap((folder) =>
  [0, 1, 2, 3].map((name) => `http://${folder}/${name}.html`),
);

function randomWeb({ below, pick }: Random): Web {
  const pages: Web['pages'] = new Map();
  for (const url of URLS) {
    const asked = { stamp: [1, 1], atMs: 0, attempts: 1 } as const;
    const family = pick(['html', 'html', 'css'] as const);
    const links = Array.from({ length: 1 + below(5) }, () => {
      return [
        pick(URLS),
        family === 'css' || below(4) === 0 ? 'stylesheet' : 'anchor',
        '',
        pick(['', '', 'nofollow']),
      ] as const;
    });
    const page = { result: { ...asked, outcome: 'FETCHED', family, links: links.length }, stored: { links } } as const;
    pages.set(url, below(3) > 0 ? page : { result: { ...asked, outcome: 'REDIRECTED', redirectTo: pick(URLS) } });
  }
  const given = {
    scope: pick(['prefix', 'host', 'site', 'web']),
    'max-depth': 1 + below(4),
    'max-redirects': 1 + below(3),
    'follow-nofollow': below(2) === 0,
  };
  return { given, seeds: [pick(URLS), pick(URLS)], pages };
}

/** What each guess at /sitemap.xml finds. */
const SITEMAP = {
  result: { outcome: 'FETCHED', stamp: [1, 1], atMs: 0, attempts: 1, listing: 'urlset', links: 3 },
  stored: { links: URLS.slice(0, 3).map((url) => [url, 'listed', '', ''] as const) },
} as const;

function crawl({ given, seeds, pages }: Web, random: Random) {
  const rules = rulesOf(given);
  const records = new Map<string, UrlRecord>();
  const offers: LinkOffer[] = seeds.map((url) => ({ url, claim: { role: 'PAGE', seed: url, depth: 0 } }));
  const contextOf = (url: string) => ({ address: rules.addressOf(url), rules, hostPages: 0 });
  for (;;) {
    const due = [...records.values()].filter((record) => record.unspread || outcomeOf(record) === 'QUEUED');
    if (due.length + offers.length === 0) break;
    const at = random.below(offers.length + due.length);
    const offer = offers[at];
    if (offer) {
      // Now and then an offer is left to arrive a second time.
      if (random.below(8) > 0) offers.splice(at, 1);
      const { record, onward } = admit(records.get(offer.url), offer, 0, contextOf(offer.url));
      if (record) records.set(offer.url, record);
      offers.push(...onward);
      continue;
    }
    const before = due[at - offers.length]!;
    const { result, stored } = pages.get(before.url) ?? SITEMAP;
    const record = { ...before, result, unspread: undefined };
    for (const { offer, fingerprint } of [...offersFrom(record, stored, rules)]) {
      offers.push(offer);
      if (fingerprint) rules.seen.add(fingerprint, offer.claim!.depth);
    }
    records.set(record.url, judge(record, contextOf(record.url)));
  }
  return Object.fromEntries(
    [...records].map(([url, record]) => [url, `${outcomeOf(record)} ${leadingClaim(record).depth}`]),
  );
}

test("each URL's outcome and depth do not depend on the order of offers", (t) => {
  const met = new Set<string>();
  for (let seed = 0; seed < 500; seed++) {
    const random = seededRandom(seed);
    const web = randomWeb(random);
    const expected = crawl(web, random);
    for (const line of Object.values(expected)) met.add(line.split(' ')[0]!);
    for (let run = 0; run < 3; run++) t.deepEqual(crawl(web, random), expected, `seed ${seed}`);
  }
  t.deepEqual([...met].sort(), [
    'FETCHED',
    'NOFOLLOW',
    'OUT_OF_SCOPE',
    'OVER_LIMIT',
    'REDIRECTED',
    'TOO_MANY_REDIRECTS',
  ]);
});
