import { writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { makeAuthority, makeCertificate } from '../support/certificates.js';
import { crawler } from '../support/crawled.js';
import { listen } from '../support/raw-server.js';
import { scratchDir } from '../support/scratch.js';
import { shoal } from '../support/shoal.js';
import { linksTo } from '../support/site.js';

/** A robots.txt with a BOM, a redirect to itself that sets a cookie, a loop, and a stream that never ends. */
function serve(request: any, response: any): unknown {
  const send = (status: number, headers: object, body: string | Buffer = '') =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  switch (request.url) {
    case '/robots.txt':
      return send(200, { 'content-type': 'text/plain' }, '\uFEFFUser-agent: *\r\nDisallow: /private');
    case '/':
      return send(200, { 'content-encoding': 'gzip' }, gzipSync(linksTo('/gate', '/private', '/a', '/radio')));
    case '/gate':
      if (request.headers.cookie === 's=1') return send(200, {}, 'inside');
      return send(302, { 'set-cookie': 's=1', location: '/gate' });
    case '/radio': {
      response.writeHead(200, { 'content-type': 'audio/mpeg' });
      const timer = setInterval(() => response.write(Buffer.alloc(8000)), 2);
      return response.on('close', () => clearInterval(timer));
    }
    default:
      return send(302, { location: request.url === '/a' ? '/b' : '/a' });
  }
}

test('a site is crawled alike over HTTPS and over HTTP/2 alone, and a broken chain is named', async (t) => {
  const root = makeAuthority('root');
  const identity = makeCertificate(['127.0.0.1'], { issuer: root });
  const orphan = makeCertificate(['127.0.0.1'], { issuer: makeAuthority('middle', { issuer: root }) });
  const ca = join(scratchDir(t), 'root.pem');
  writeFileSync(ca, root.cert);
  const start = async (scheme: string, server: any) => `${scheme}://127.0.0.1:${(await listen(t, server)).port}`;
  const origins = {
    http: await start('http', http.createServer(serve)),
    https: await start('https', https.createServer(identity, serve)),
    'HTTP/2 over TLS': await start('https', http2.createSecureServer(identity, serve)),
    'HTTP/2 in the clear': await start('http', http2.createServer(serve)),
  };
  const broken = await start('https', https.createServer(orphan, serve));

  const flags = ['--ca', ca, '--types', 'all', '--max-size', '20kB', '--retries', '0'];
  const { pages, dir } = await crawler(t, 'none')(...Object.values(origins), broken, ...flags);
  for (const [name, origin] of Object.entries(origins)) {
    t.deepEqual(
      ['/', '/gate', '/private', '/a', '/radio'].map((path) => pages[origin + path]?.outcome),
      ['FETCHED', 'FETCHED', 'ROBOTS_DISALLOWED', 'TOO_MANY_REDIRECTS', 'TOO_LARGE'],
      name,
    );
  }
  t.is(pages[`${broken}/`].outcome, 'TLS_FAILED');
  t.regex(pages[`${broken}/`].reason, /incomplete chain/);
  t.like(await shoal('cat', '--dir', dir, `${origins['HTTP/2 over TLS']}/gate`), { stdout: 'inside' });
  t.like(await shoal('verify', '--dir', dir), { code: 0 });
});
