import test from 'ava';
import { compilePattern, UrlFilter } from '../../../../src/web/scope/patterns.js';
import { inScope, sameServer } from '../../../../src/web/scope/scope.js';
import { UrlReader } from '../../../../src/web/url/reader.js';

const reader = new UrlReader({ stripParams: [], ignoreQuery: false });
const at = (href: string) => reader.resolverFor('http://a.test/', undefined, 'utf-8')(href)!;
const among = (yes: string, no: string) => `${yes} ${no}`.trim().split(' ');

for (const [scope, seed, inside, outside] of [
  ['page', '/a', '/a /a?utm_source=x', '/a/ /a?b'],
  ['prefix', '/docs', '/docs /docs/ /docs/a/b /%64ocs/a https://www.a.test/docs/a', '/ /docs2 /x/docs/ //b.test/docs/'],
  ['prefix', '/docs/a.html?x=/y/', '/docs/ /docs/b.html', '/a.html'],
  ['prefix', '/docs/3.11', '/docs/3.11/a', '/docs/3.12/a'],
  ['host', '/a', '/b https://a.test/ //www.a.test/', '//a.test:81/ //x.a.test/ //wwwxa.test/ //b.test/'],
  ['host', '//www.a.test:81/', '//a.test:81/ https://www.a.test:81/', '//www.a.test/ //a.test:82/'],
  ['site', '//www.a.test/', '//x.y.a.test:81/', '//b.test/'],
  ['site', '//ann.github.io/', '//x.ann.github.io/', '//bob.github.io/'],
  ['web', '/', '//b.test/', ''],
] as const) {
  test(`the ${scope} scope of ${seed}`, (t) => {
    const admitted = among(inside, outside).filter((href) => inScope(scope, at(seed), at(href)));
    t.is(admitted.join(' '), inside);
  });
}

for (const [seed, same, other] of [
  ['http://a.test/', '/b https://a.test/', '//www.a.test/ //a.test:81/ https://a.test:81/ https://b.test/'],
  ['https://a.test/', 'https://a.test/b', 'http://a.test/ http://a.test:443/ https://www.a.test/'],
  ['https://a.test:81/', 'https://a.test:81/b', 'http://a.test:81/ https://a.test/'],
] as const) {
  test(`credentials for ${seed} stay on its server`, (t) => {
    const trusted = among(same, other).filter((href) => sameServer(at(seed), at(href)));
    t.is(trusted.join(' '), same);
  });
}

for (const [pattern, matching, other] of [
  ['/blog/*', '/blog/ /blog/a/b?c', '/blog /blogs/a /en/blog/a'],
  ['/blog/**/*.html', '/blog/a/b/c.html', '/blog/a/c.htm'],
  ['*.pdf', '/a.pdf /a/b/c.pdf?download', '/a.pdf.html /apdf /a.pdf/b'],
  ['/private', '/private /private/a /private?a', '/privateer /a/private'],
  ['logout', '/logout /a/logout?b /logout/a', '/nologout'],
  ['/a?b=*', '/a?b=1', '/axb=1'],
  ['?sort=*', '/a?sort=up /a?b=1&sort=up', '/a?resort=1'],
  ['print=1', '/?print=1&a', '/?print=12'],
  ['/a*a', '/aa', '/a'],
  ['/café/*', '/café/a /caf%c3%a9/a', '/cafe/a'],
  ["/~o'b c[1]", "/%7Eo'b%20c%5B1%5D", '/~ob'],
  ['https://A.test:443/x/*', 'https://a.test/x/y', '/x/y'],
  ['*://*.a.test/*', '//www.a.test/ https://x.a.test/y', '//b.test/x.a.test/y'],
  ['http://bücher.test', '//bücher.test/a', '//bucher.test/a'],
  ['a.test/x/*', '/x/y https://a.test/x/y', '//b.test/x/y'],
  ['re:^/p/\\d+$', '/p/12', '/p/12a /a/p/1'],
  ['re:test', '/a?test', '/a'],
  ['re:^https://a\\.test/', 'https://a.test/b', '/b'],
  ['re:^/[а-я]+$', '/да', '/da /%FF'],
] as const) {
  test(`the pattern ${pattern}`, (t) => {
    t.is(
      among(matching, other)
        .filter((href) => compilePattern(pattern)(at(href)))
        .join(' '),
      matching,
    );
  });
}

test('a glob of many stars does not backtrack', (t) => {
  t.false(compilePattern(`${'*a'.repeat(40)}*b*`)(at(`/${'a'.repeat(2000)}`)));
});

test('a pattern that cannot work is refused, by name', (t) => {
  for (const pattern of ['', 're:', 're:(', 'ftp://a.test/*', '/a#b']) {
    const error = t.throws(() => compilePattern(pattern), { code: 'BAD_PATTERN' });
    t.true(error.message.includes(`"${pattern}"`));
  }
});

test('a filter names the pattern that excludes, and includes all when given no pattern', (t) => {
  const filter = new UrlFilter(['/a/*', '/b/*'], ['*.zip', '*.pdf']);
  t.deepEqual([filter.included(at('/b/x.pdf')), filter.excludedBy(at('/b/x.pdf'))], [true, '*.pdf']);
  t.deepEqual([filter.included(at('/c')), filter.excludedBy(at('/c'))], [false, undefined]);
  t.true(new UrlFilter([], []).included(at('/c')));
});
