import test from 'ava';
import { ANY_LOOPBACK, byUrl, crawler, repeated } from '../support/crawled.js';
import { startDnsServer } from '../support/dns-server.js';
import { type Handler, linksTo, type Routes, redirect, startSite } from '../support/site.js';

const refresh = (content: string) => `<meta http-equiv="refresh" content="${content}">`;

test('each form of redirect is followed, and each hop is under robots.txt and the scope', async (t) => {
  const away = await startSite(t, { '*': 'away' }, '127.0.0.2');
  const statuses = [300, 301, 302, 303, 307, 308, 399];
  const starts: Routes = {
    ...Object.fromEntries(statuses.map((status) => [`/${status}`, redirect(`to-${status}#part`, status)])),
    '/meta': refresh('0; URL=/to-meta'),
    '/header': { headers: { refresh: '1;url=to-header' }, body: '<base href="/no/">' },
    '/utf8': redirect('/caf\xC3\xA9'),
    '/latin1': redirect('/caf\xE9'),
    '/hidden': redirect('/private'),
    '/out': redirect(away.url()),
    '/mail': redirect('mailto:a@a.test'),
    '/reloads': refresh('5'),
    '/slow': refresh('600;url=/to-slow'),
    '/noscript': `<body><noscript>${refresh('0;url=/to-noscript')}</noscript>`,
    '/created': { status: 201, headers: { location: '/never' } },
    '/nowhere': { status: 302 },
    '/garbled': redirect('http://[oops]/'),
  };
  const robots = 'User-agent: *\nDisallow: /private';
  const site = await startSite(t, {
    ...starts,
    '/': linksTo(...Object.keys(starts)),
    '/robots.txt': robots,
    '*': 'end',
  });
  const { outcomes, pages } = await crawler(t, site.origin)(site.url(), ...ANY_LOOPBACK);

  const targets = [...statuses, 'meta', 'header', 'slow', 'noscript'].map((name) => `/to-${name}`);
  t.deepEqual(
    outcomes,
    byUrl({
      FETCHED: ['/', '/reloads', '/slow', '/noscript', '/created', '/caf%C3%A9', '/caf%E9', ...targets],
      REDIRECTED: [...statuses, 'meta', 'header', 'utf8', 'latin1', 'hidden', 'out', 'mail'].map((name) => `/${name}`),
      HTTP_ERROR: ['/nowhere'],
      BAD_RESPONSE: ['/garbled'],
      ROBOTS_DISALLOWED: ['/private'],
      OUT_OF_SCOPE: [away.url()],
    }),
  );
  t.like(pages['/301'], { status: 301, redirectTo: site.url('/to-301') });
  t.like(pages['/to-301'], { depth: 1, via: site.url('/301') });
  t.is(pages['/to-slow'].depth, 2);
  t.deepEqual(repeated(site.paths()), []);
  t.false(site.paths().includes('/private'));
  t.deepEqual(away.asked, []);
});

test('long chains and loops are reported on their first URL, and a higher limit goes on from there', async (t) => {
  const gate = (name: string, reply: Routes[string]): Handler => {
    return (request) => (request.headers.cookie?.includes(`${name}=1`) ? 'in' : reply);
  };
  const setting = (name: string, location: string) => ({
    status: 302,
    headers: { location, 'set-cookie': `${name}=1` },
  });
  const site = await startSite(t, {
    '/': linksTo('/a0', '/b0', '/ping', '/self', '/cookie', '/door', '/stubborn', '/tracked?utm_source=x', '/late'),
    '/a0': redirect('/a1'),
    '/a1': redirect('/a2'),
    '/a2': redirect('/a3'),
    '/a3': 'end',
    '/b0': redirect('/b1'),
    '/b1': refresh('0;url=/b2'),
    '/b2': redirect('/b3'),
    '/b3': redirect('/b4'),
    '/b4': 'end',
    '/late': linksTo('/joins'),
    '/joins': redirect('/a0'),
    '/ping': redirect('/pong'),
    '/pong': redirect('/ping'),
    '/self': redirect('/self'),
    '/cookie': gate('c', setting('c', '/cookie')),
    '/door': gate('d', redirect('/porter')),
    '/porter': setting('d', '/door'),
    '/stubborn': setting('s', '/stubborn'),
    '/tracked?utm_source=x': redirect('/tracked'),
    '/tracked': 'end',
  });
  const crawl = crawler(t, site.origin);
  const first = await crawl(site.url());
  const expected = byUrl({
    FETCHED: ['/', '/a3', '/late', '/cookie', '/door', '/tracked'],
    REDIRECTED: ['/a0', '/a1', '/a2', '/b1', '/b2', '/b3', '/pong', '/porter'],
    TOO_MANY_REDIRECTS: ['/b0', '/joins', '/ping', '/self', '/stubborn'],
    OVER_LIMIT: ['/b4'],
  });
  t.deepEqual(first.outcomes, expected);
  t.regex(first.pages['/ping'].reason, /loop/);
  t.regex(first.pages['/b0'].reason, /--max-redirects/);

  const second = await crawl('--max-redirects', '4');
  t.deepEqual(second.outcomes, { ...expected, '/b0': 'REDIRECTED', '/joins': 'REDIRECTED', '/b4': 'FETCHED' });
  t.deepEqual(repeated(site.paths()), ['/cookie', '/door', '/stubborn']);
});

test('a seed that redirects takes its scope along, and the summary says so', async (t) => {
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const routes: Routes = { '*': 'page' };
  const site = await startSite(t, routes);
  const at = (host: string, path = '/') => `http://${host}:${site.port}${path}`;
  routes['/'] = redirect(at('new.test', '/home'), 301);
  routes['/home'] = linksTo('/a', at('third.test'));
  const ran = await crawler(t, '')(at('old.test'), '--dns', dns.address, '--delay', '0', ...ANY_LOOPBACK);
  t.deepEqual(
    ran.outcomes,
    byUrl({
      REDIRECTED: [at('old.test')],
      FETCHED: [at('new.test', '/home'), at('new.test', '/a')],
      OUT_OF_SCOPE: [at('third.test')],
    }),
  );
  t.is(ran.code, 0);
  t.regex(ran.stdout + ran.stderr, /new\.test/);
  t.deepEqual(dns.queries.sort(), ['new.test', 'old.test']);
});

test('--max-pages counts a refreshing page that has links of its own, and not a mere signpost', async (t) => {
  const site = await startSite(t, {
    '/': refresh('0;url=/1') + linksTo('/1'),
    '*': ({ url = '' }) =>
      refresh('30;url=/') + (Number(url.slice(1)) < 9 ? linksTo(`/${Number(url.slice(1)) + 1}`) : ''),
  });
  await crawler(t, site.origin)(site.url(), '--max-pages', '3');
  t.deepEqual(site.paths(), ['/', '/1', '/2', '/3']);
});

for (const { status, to, alsoFetched } of [
  { status: 302, to: '/welcome/', alsoFetched: ['/welcome/b'] },
  { status: 302, to: '/login.html', alsoFetched: [] },
  { status: 301, to: '/', alsoFetched: ['/welcome/b', '/shop/no'] },
]) {
  test(`the typed folder stays in scope when it leads by a ${status} to ${to}`, async (t) => {
    const site = await startSite(t, {
      '/manual/': redirect('/gate/'),
      '/gate/': redirect(to, status),
      [to]: linksTo('/manual/a', '/welcome/b', '/shop/no'),
      '/manual/a': linksTo('/manual/c'),
      '*': 'page',
    });
    const { outcomes } = await crawler(t, site.origin)(site.url('/manual/'), '--scope', 'prefix');
    t.deepEqual(outcomes, {
      ...byUrl({ REDIRECTED: ['/manual/', '/gate/'], OUT_OF_SCOPE: ['/welcome/b', '/shop/no'] }),
      ...byUrl({ FETCHED: [to, '/manual/a', '/manual/c', ...alsoFetched] }),
    });
  });
}
