import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { makeCertificate } from '../support/certificates.js';
import { ANY_LOOPBACK, crawler } from '../support/crawled.js';
import { startDnsServer } from '../support/dns-server.js';
import { scratchDir } from '../support/scratch.js';
import { linksTo, type Reply, redirect, startSite } from '../support/site.js';

/** The home page is on a.test and links to www.a.test, which redirects there unless `onWww` says otherwise. */
async function crawlTwins(
  t: ExecutionContext,
  paths: string[],
  onWww: Record<string, string>,
  onApex: (www: string) => Record<string, Reply>,
) {
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const redirected: string[] = [];
  const site = await startSite(t, {
    '*': ({ headers, url = '' }) => {
      if (headers.host?.startsWith('www.')) {
        if (onWww[url] === undefined) redirected.push(url);
        return onWww[url] ?? redirect(apex + url, 301);
      }
      return onApex(www)[url] ?? (url === '/' ? linksTo(...paths.map((path) => www + path)) : 'page');
    },
  });
  const apex: string = `http://a.test:${site.port}`;
  const www: string = `http://www.a.test:${site.port}`;
  const ran = await crawler(t, apex)(`${apex}/`, '--dns', dns.address, '--delay', '0', ...ANY_LOOPBACK);
  return { ...ran, redirected, apex, www };
}

const numbered = (length: number) => Array.from({ length }, (_, at) => `/p${at}`);

test('1,000 links to the wrong twin cost at most 10 redirects', async (t) => {
  const paths = numbered(1000);
  const { outcomes, pages, redirected, apex, www } = await crawlTwins(t, paths, {}, () => ({}));
  t.true(paths.every((path) => outcomes[path] === 'FETCHED' && outcomes[www + path] === 'REDIRECTED'));
  t.log(`${redirected.length} redirects`);
  t.true(redirected.length <= 10);
  t.like(pages[`${www}/p500`], { redirectTo: `${apex}/p500`, status: null });
  t.regex(pages[`${www}/p500`].reason, /^Inferred/);
});

test('1,000 links with the wrong scheme cost at most 10 redirects', async (t) => {
  const identity = makeCertificate(['127.0.0.1']);
  const ca = join(scratchDir(t), 'ca.pem');
  writeFileSync(ca, identity.cert);
  const paths = numbered(1000);
  const plain = await startSite(t, { '*': ({ url }) => redirect(origin + url, 301) });
  const secure = createServer(identity, ({ url }, response) => {
    response
      .setHeader('content-type', 'text/html')
      .end(url === '/' ? linksTo(...paths.map((path) => plain.url(path))) : 'page');
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => void secure.close().closeAllConnections());
  const origin: string = `https://127.0.0.1:${(secure.address() as AddressInfo).port}`;
  const { outcomes } = await crawler(t, origin)(plain.url(), '--scope', 'site', '--ca', ca);
  t.true(paths.every((path) => outcomes[path] === 'FETCHED'));
  t.log(`${plain.asked.length} redirects`);
  t.true(plain.asked.length <= 10);
});

test('a wrong guess is undone, and a page that is really missing stays so', async (t) => {
  const paths = [...numbered(5), '/missing', '/only-www', '/back'];
  const { outcomes, pages, www } = await crawlTwins(t, paths, { '/only-www': 'here', '/back': 'here' }, (www) => ({
    '/missing': { status: 404 },
    '/only-www': { status: 404 },
    '/back': redirect(`${www}/back`),
  }));
  t.is(outcomes[`${www}/only-www`], 'FETCHED');
  t.is(outcomes[`${www}/back`], 'FETCHED');
  t.is(outcomes['/only-www'], undefined);
  t.is(outcomes['/missing'], 'HTTP_ERROR');
  t.like(pages[`${www}/missing`], { outcome: 'REDIRECTED', status: 301 });
});
