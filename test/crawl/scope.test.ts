import test from 'ava';
import { ANY_LOOPBACK, byUrl, crawler, repeated } from '../support/crawled.js';
import { startDnsServer } from '../support/dns-server.js';
import { shoal } from '../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

test('each wider scope adds its own URLs, and fetches nothing again', async (t) => {
  const dns = await startDnsServer(t, (name) => (name === 'dead.test' ? undefined : ['127.0.0.1']));
  const routes: Routes = { '*': 'page' };
  const site = await startSite(t, routes);
  const at = (host: string, path: string) => `http://${host}:${site.port}${path}`;
  const added = {
    page: [at('a.test', '/docs')],
    prefix: [at('a.test', '/docs/in')],
    host: [at('a.test', '/docs-old'), at('www.a.test', '/twin')],
    site: [at('blog.a.test', '/post')],
    web: [at('b.test', '/far')],
  };
  routes['/docs'] = linksTo(...Object.values(added).flat(), at('dead.test', '/'));
  const crawl = crawler(t, '');
  const expected = byUrl({ OUT_OF_SCOPE: [...Object.values(added).flat(), at('dead.test', '/')] });
  for (const [scope, urls] of Object.entries(added)) {
    Object.assign(expected, byUrl({ FETCHED: urls, DNS_FAILED: scope === 'web' ? [at('dead.test', '/')] : [] }));
    const ran = await crawl(...added.page, '--scope', scope, '--dns', dns.address, '--delay', '0', ...ANY_LOOPBACK);
    t.deepEqual(ran.outcomes, expected, scope);
  }
  t.deepEqual(repeated(site.paths()), []);
});

test('patterns choose URLs, and stripped parameters make no new one', async (t) => {
  const variants = ['/in/p?b=2&a=1&sid=1', '/in/p?a=1&b=2&sid=2', '/in/p?a=1&b=2&utm_source=x#part'];
  const site = await startSite(t, {
    '/': `<script src="/s.js"></script>${linksTo('/in/a', '/in/a.bak', '/in/7', '/other', '/in/hop', '/in/p?a=2', ...variants)}`,
    '/in/hop': redirect('/in/b.bak'),
    '*': 'page',
  });
  const crawl = crawler(t, site.origin);
  const patterns = ['--include', '/in/*', '--exclude', '*.bak', '--exclude', 're:/\\d+$'];
  const first = await crawl(site.url(), ...patterns, '--strip-param', 'sid');
  t.deepEqual(
    first.outcomes,
    byUrl({
      FETCHED: ['/', '/s.js', '/in/a', '/in/p?a=2', variants[0]!],
      REDIRECTED: ['/in/hop'],
      OUT_OF_SCOPE: ['/in/a.bak', '/in/b.bak', '/in/7', '/other'],
    }),
  );
  t.regex(first.pages['/in/a.bak'].reason, /--exclude \*\.bak/);

  const asked = site.paths();
  const second = await crawl('--ignore-query');
  t.is(Object.keys(second.outcomes).filter((url) => url.startsWith('/in/p')).length, 1);
  t.deepEqual(site.paths(), asked);
});

test('a private address is reached by no link, asset, redirect or name, until --allow-net names it', async (t) => {
  const inner = await startSite(t, { '/robots.txt': '', '*': 'inner' }, '127.0.0.2');
  const dns = await startDnsServer(t, () => ['127.0.0.2']);
  const named = `http://inner.test:${inner.port}/named`;
  const site = await startSite(t, {
    '/': `<script src="${inner.url('/s.js')}"></script>${linksTo(inner.url('/link'), named, '/hop')}`,
    '/hop': redirect(inner.url('/target')),
    '/seed': redirect(inner.url('/moved')),
  });
  const lure = await startSite(t, { '/robots.txt': redirect(inner.url('/rules')), '/': 'page' }, '127.0.0.3');
  const guarded = [named, ...['/s.js', '/link', '/target', '/moved'].map(inner.url)];
  const crawl = crawler(t, site.origin);
  const flags = ['--scope', 'web', '--assets', 'code', '--delay', '0', '--dns', dns.address];
  const first = await crawl(site.url(), site.url('/seed'), lure.url(), ...flags);
  const expected = byUrl({
    FETCHED: ['/'],
    REDIRECTED: ['/hop', '/seed'],
    PRIVATE_ADDRESS: guarded,
    ROBOTS_UNREACHABLE: [lure.url()],
  });
  t.deepEqual(first.outcomes, expected);
  t.regex(first.pages[named].reason, /--allow-net/);
  t.deepEqual(inner.asked, []);

  const second = await crawl('--allow-net', '127.0.0.2/32');
  t.deepEqual(second.outcomes, { ...expected, ...byUrl({ FETCHED: [...guarded, lure.url()] }) });
});

test('a policy has a host crawled, only read, or left alone', async (t) => {
  const start = (address: string) => startSite(t, { '/': linksTo('/next'), '/next': 'page' }, address);
  const [crawled, read, blocked] = await Promise.all([start('127.0.0.2'), start('127.0.0.3'), start('127.0.0.4')]);
  const site = await startSite(t, { '/': linksTo(crawled.url(), read.url(), blocked.url()) });
  const crawl = crawler(t, site.origin);
  const { dir } = await crawl(site.url(), ...ANY_LOOPBACK);
  for (const [host, policy] of Object.entries({ '127.0.0.2': 'crawl', '127.0.0.3': 'read', '127.0.0.4': 'block' })) {
    t.like(await shoal('policy', host, policy, '--dir', dir), { code: 0 });
  }
  t.deepEqual(
    (await crawl()).outcomes,
    byUrl({ FETCHED: ['/', crawled.url(), crawled.url('/next'), read.url()], BLOCKED: [blocked.url()] }),
  );
  t.deepEqual(blocked.asked, []);
});
