import test from 'ava';
import { verdictOn } from '../../../../cluster/answers/check/verdict.js';
import { tlsFailed } from '../../../../src/net/fetch/tls-failures.js';

for (const [code, verdict] of [
  ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'unverified'],
  ['CERT_HAS_EXPIRED', 'broken'],
  ['DEPTH_ZERO_SELF_SIGNED_CERT', 'broken'],
]) {
  test(`a link that fails with ${code} is ${verdict}`, (t) => {
    const { reason } = tlsFailed('a.test', Object.assign(new Error('refused'), { code }));
    t.is(verdictOn({ outcome: 'TLS_FAILED', status: null, causeCode: reason[0] }, false), verdict);
  });
}
