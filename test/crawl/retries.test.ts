import test from 'ava';
import { byUrl, crawler, repeated } from '../support/crawled.js';
import { type Handler, linksTo, type Reply, startSite } from '../support/site.js';

/** Fails once, then gives `body`. */
function once(failure: Reply | Handler, body = 'page'): Handler {
  let hasFailed = false;
  return (request, response) => {
    if (hasFailed) return body;
    hasFailed = true;
    return typeof failure === 'function' ? failure(request, response) : failure;
  };
}

test('a fault that may pass is tried again after a back-off, and no other is', async (t) => {
  const site = await startSite(t, {
    '/robots.txt': once({ status: 500 }, ''),
    '/': linksTo('/busy', '/down', '/gone', '/never', '/odd', '/vague'),
    '/busy': once({ status: 503, body: linksTo('/menu') }, linksTo('/after')),
    '/down': { status: 500 },
    '/gone': { status: 404 },
    '/never': { status: 501 },
    '/odd': { status: 999 },
    '/vague': once({ status: 429, headers: { 'retry-after': '1m30s' } }),
    '/after': 'page',
  });
  const { outcomes } = await crawler(t, site.origin)(site.url(), '--retries', '1');
  t.deepEqual(
    outcomes,
    byUrl({ FETCHED: ['/', '/busy', '/after', '/vague'], HTTP_ERROR: ['/down', '/gone', '/never', '/odd'] }),
  );
  t.deepEqual(repeated(site.paths()), ['/busy', '/down', '/vague']);
  const [first, second] = site.asked.filter(({ path }) => path === '/down');
  t.true(second!.startedAtMs - first!.startedAtMs >= 1000);
});

test('Retry-After, in seconds or as a date, rests the whole host', async (t) => {
  let untilMs = 0;
  const dated: Handler = () => {
    untilMs = Math.ceil(Date.now() / 1000) * 1000 + 2000;
    return {
      status: 503,
      headers: { 'retry-after': new Date(untilMs).toUTCString(), date: new Date(untilMs - 3000).toUTCString() },
    };
  };
  const start = (failure: Reply | Handler, address: string) =>
    startSite(t, { '/': linksTo('/a', '/b'), '/a': once(failure), '/b': 'page' }, address);
  const bySeconds = await start({ status: 429, headers: { 'retry-after': '2' } }, '127.0.0.1');
  const byDate = await start(dated, '127.0.0.2');
  const { outcomes } = await crawler(t, '')(bySeconds.url(), byDate.url(), '--no-sitemaps');
  t.deepEqual(Object.values(outcomes), Array(6).fill('FETCHED'));
  t.true(bySeconds.asked[3]!.startedAtMs - bySeconds.asked[2]!.startedAtMs >= 2000);
  t.true(byDate.asked[3]!.startedAtMs >= untilMs);
});

test('a hang-up is tried again, and a short body keeps its links', async (t) => {
  const hangUp: Handler = (request) => void request.socket.destroy();
  const short: Handler = ({ socket }) =>
    void socket.end(`HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 900\r\n\r\n${linksTo('/kept')}`);
  const closing = (body: string) => ({ headers: { connection: 'close' }, body });
  const site = await startSite(t, {
    '/': closing(linksTo('/dropped', '/dead', '/short')),
    '/dropped': once(hangUp),
    '/dead': hangUp,
    '/short': short,
    '/kept': 'page',
  });
  const { outcomes, pages } = await crawler(t, site.origin)(site.url(), '--retries', '1');
  t.deepEqual(outcomes, byUrl({ FETCHED: ['/', '/dropped', '/short', '/kept'], BAD_RESPONSE: ['/dead'] }));
  t.true(pages['/short'].truncated);
});
