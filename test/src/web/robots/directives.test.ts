import test from 'ava';
import { pageDirectives } from '../../../../src/web/robots/directives.js';

for (const [values, noindex, nofollow] of [
  [[], false, false],
  [['NoIndex'], true, false],
  [['all', 'nofollow'], false, true],
  [['NONE'], true, true],
  [['otherbot: noindex, nofollow'], false, false],
  [['otherbot: noindex', 'nofollow'], false, true],
  [['otherbot: noindex, Shoal : nofollow'], false, true],
  [['max-image-preview: none, nofollow'], false, true],
  [['shoal: max-image-preview:none'], false, false],
  [['unavailable_after: Friday, 25-Jun-10 15:00:00 PST, noindex'], true, false],
  [['nonesuch, noindexing'], false, false],
] as const) {
  test(`X-Robots-Tag ${JSON.stringify(values)}`, (t) => {
    const headers = values.flatMap((value) => ['X-Robots-TAG', value]);
    t.deepEqual(pageDirectives(['X-Other', 'none', ...headers], []), { noindex, nofollow });
  });
}

test('meta elements and headers add up, and the strictest wins', (t) => {
  const meta = [
    { name: 'robots', content: 'index, follow' },
    { name: 'shoal', content: 'noarchive NOFOLLOW' },
  ];
  t.deepEqual(pageDirectives([], meta), { noindex: false, nofollow: true });
  t.deepEqual(pageDirectives(['x-robots-tag', 'noindex'], meta), { noindex: true, nofollow: true });
});
