import test from 'ava';
import type { Claim } from '../../../proto/generated/shoal/v1/shard.js';
import { refusalOf } from '../../../shards/policy/admission.js';
import { rulesOf } from './rules-of.js';

const rules = rulesOf({ 'max-depth': 2, 'follow-nofollow': true, scope: 'site' }, [
  { host: '*.ads.test', policy: 'block' },
  { host: 'good.ads.test', policy: 'crawl' },
]);

const cases: [string, string, Partial<Claim>, string | undefined][] = [
  ['a page at the depth limit', 'a.test', { depth: 2 }, undefined],
  ['a page past it', 'a.test', { depth: 3 }, 'OVER_LIMIT'],
  ['a script past it, elsewhere', 'b.test', { depth: 3, role: 'CODE' }, undefined],
  ['endless imports', 'a.test', { role: 'CODE', nesting: 9 }, 'TRAP'],
  ["nofollow on the seed's host", 'a.test', { role: 'NOFOLLOW' }, undefined],
  ['nofollow on another host', 'blog.a.test', { role: 'NOFOLLOW' }, 'NOFOLLOW'],
  ['a script under a blocked name', 'x.y.ads.test', { role: 'CODE' }, 'BLOCKED'],
  ['a host with a policy of its own', 'good.ads.test', {}, undefined],
  ['a name that only ends like a blocked one', 'roads.test', {}, 'OUT_OF_SCOPE'],
];
for (const [title, host, changes, outcome] of cases) {
  test(`${title}: ${outcome ?? 'admitted'}`, (t) => {
    const claim: Claim = { role: 'PAGE', seed: 'http://a.test/', depth: 1, ...changes };
    t.is(refusalOf(claim, rules.addressOf(`http://${host}/x`), rules)?.outcome, outcome);
  });
}
