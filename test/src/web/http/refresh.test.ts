import test from 'ava';
import { parseRefresh } from '../../../../src/web/http/refresh.js';
import { conformanceJson, conformanceTest } from '../../../support/conformance.js';

const resolve = (href?: string | null) => (href == null ? null : new URL(href, 'http://example.com/d/').href);

conformanceTest('every refresh case of web-platform-tests passes', (t) => {
  const cases = conformanceJson('refresh/cases.json');
  t.is(cases.length, 73);
  for (const { input, delay, url } of cases) {
    const refresh = parseRefresh(input);
    t.deepEqual([refresh?.delaySeconds ?? null, resolve(refresh?.href)], [delay, resolve(url)], JSON.stringify(input));
  }
});

for (const { title, value, refresh } of [
  { title: 'a delay alone reloads the page', value: '30', refresh: { delaySeconds: 30 } },
  { title: 'the label has any case', value: "0;URL='/a b'", refresh: { delaySeconds: 0, href: '/a b' } },
  { title: 'a URL without a delay is ignored', value: 'url=/a', refresh: undefined },
  { title: 'a huge delay stays finite', value: '9'.repeat(400), refresh: { delaySeconds: Number.MAX_SAFE_INTEGER } },
  { title: 'a million digits before a letter are ignored', value: `${'1'.repeat(1e6)}x`, refresh: undefined },
])
  test(title, (t) => t.deepEqual(parseRefresh(value), refresh));
