import test from 'ava';
import type { Claim } from '../../../proto/generated/shoal/v1/shard.js';
import type { Result, UrlRecord } from '../../../shards/model/record.js';
import { mergeRecords } from '../../../shards/offers/merge.js';
import { judge } from '../../../shards/policy/judge.js';
import { seededRandom } from '../../support/random.js';
import { rulesOf } from '../policy/rules-of.js';

const URLS = ['http://a.test/x', 'http://a.test/x?utm_source=y'];
const rules = rulesOf({ 'max-depth': 3 });
const context = { address: rules.addressOf(URLS[0]!), rules, hostPages: 0 };
const merge = (a: UrlRecord, b: UrlRecord) => judge(mergeRecords(a, b), context);

function randomRecord({ below, pick }: ReturnType<typeof seededRandom>, id: number): UrlRecord {
  const claim = (): Claim => ({
    role: pick(['PAGE', 'PAGE', 'NOFOLLOW', 'CODE'] as const),
    seed: pick(['http://a.test/', 'http://b.test/']),
    depth: below(5),
  });
  const stamp = [below(3), id] as const;
  const file = `disk${id}-0.warc.gz`;
  const result: Result = {
    outcome: 'REDIRECTED',
    redirectTo: 'http://a.test/y',
    stamp,
    atMs: below(3),
    attempts: 1,
    file,
  };
  const answered: Partial<UrlRecord> = {
    result,
    captures: [{ file, offset: 0, length: 1, atMs: result.atMs, status: 302 }],
    askAgain: pick([undefined, undefined, 'due', 'done'] as const),
    chainFault: pick([undefined, { hops: 3 + below(3), loopAt: pick([undefined, ...URLS]) }]),
  };
  const failing: Partial<UrlRecord> = {
    retry: { attempts: 1 + below(2), atMs: id, reason: ['timeout', 'wait', id] },
    counted: true,
  };
  return judge(
    { url: pick(URLS), claims: [claim(), claim()], arrival: below(9), ...pick([{}, answered, failing]) },
    context,
  );
}

/** Leaves out what cannot change the crawl: a mark that only costs a second offer, and which of equal claims is kept. */
function meaningOf({ unspread: _, claims, captures, ...record }: UrlRecord) {
  const isRefused = record.verdict?.outcome !== 'QUEUED' && !record.result;
  const meaning = {
    ...record,
    verdict: isRefused ? record.verdict?.outcome : record.verdict,
    claims: claims.map(({ role, depth }) => `${role} ${depth}`),
    captures: captures?.map((capture) => ({ ...capture, url: capture.url ?? record.url })),
  };
  return JSON.parse(JSON.stringify(meaning));
}

test('records merge to the same in any order, in any grouping and any number of times', (t) => {
  for (let seed = 0; seed < 500; seed++) {
    const random = seededRandom(seed);
    const records = Array.from({ length: 2 + random.below(3) }, (_, id) => randomRecord(random, id));
    const expected = records.reduce(merge);
    let pile = [...records, random.pick(records), random.pick(records)];
    while (pile.length > 1) {
      const [a, b, ...rest] = random.shuffled(pile);
      pile = [merge(a!, b!), ...rest];
    }
    t.deepEqual(meaningOf(pile[0]!), meaningOf(expected), `seed ${seed}`);
    t.is(expected.captures?.length ?? 0, records.filter(({ result }) => result).length, `seed ${seed}`);
    const stamps = records.flatMap(({ result }) => (result ? [result.stamp.join()] : []));
    t.is(expected.result?.stamp.join(), stamps.sort().at(-1), `seed ${seed}`);
  }
});
