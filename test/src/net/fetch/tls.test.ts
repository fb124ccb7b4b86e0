import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { gzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { HttpFetcher } from '../../../../src/net/fetch/http-fetcher.js';
import { worded } from '../../../../src/reasons/reason.js';
import { makeAuthority, makeCertificate } from '../../../support/certificates.js';
import { bytes, listen, okResponse, startRawServer } from '../../../support/raw-server.js';
import { scratchDir } from '../../../support/scratch.js';
import { outcomes, startShoal } from '../../../support/shoal.js';
import { startFetcher, until } from './harness.js';

const root = makeAuthority('root');
const ca = root.cert;
const site = makeCertificate(['site.test', '127.0.0.1'], { issuer: root });
const rsaSite = makeCertificate(['site.test'], { issuer: root, rsa: true });

async function startHttps(t: ExecutionContext, options: https.ServerOptions) {
  const seen: { socket: TLSSocket; headers: http.IncomingHttpHeaders; resumed: boolean; cipher: string }[] = [];
  const server = https.createServer(options, ({ socket: plain, headers, url }, response) => {
    const socket = plain as TLSSocket;
    seen.push({ socket, headers, resumed: socket.isSessionReused(), cipher: socket.getCipher().name });
    if (url === '/close') response.setHeader('Connection', 'close');
    response.end('ok');
  });
  const { port } = await listen(t, server);
  return { url: `https://site.test:${port}/`, port, seen };
}

test('the greeting has a key for X25519, whatever the system prefers, and a post-quantum one where OpenSSL has it', async (t) => {
  const { port, sockets } = await listen(t, createServer());
  (await startFetcher(t)).start(`https://site.test:${port}/`);
  await until(() => sockets.length > 0);
  const [hello] = (await once(sockets[0] as Socket, 'data')) as [Buffer];
  // A key share starts with its group and its length (RFC 8446 §4.2.8).
  const shares = { X25519: '001d0020', X25519MLKEM768: '11ec04c0', 'P-384': '00180061' };
  const offered = Object.entries(shares).flatMap(([name, start]) => (hello.includes(start, 0, 'hex') ? name : []));
  const hasPostQuantum = process.versions.openssl.localeCompare('3.5', 'en', { numeric: true }) >= 0;
  t.deepEqual(offered, hasPostQuantum ? ['X25519', 'X25519MLKEM768'] : ['X25519']);
});

test('https is fetched by name and by address, and the connection is kept', async (t) => {
  const { url, port, seen } = await startHttps(t, site);
  const { get } = await startFetcher(t, { ca });
  const results = [await get(url), await get(url), await get(`https://127.0.0.1:${port}/`)];
  for (const result of results) t.like(result, { text: 'ok', address: '127.0.0.1', failure: undefined });
  t.deepEqual(
    results.map(({ timings }) => timings.tlsMs > 0),
    [true, false, true],
  );
  t.deepEqual(
    seen.map(({ socket }) => (socket as any).servername),
    ['site.test', 'site.test', false],
  );
});

test('a new connection resumes the TLS session', async (t) => {
  const { url, seen } = await startHttps(t, site);
  const { get } = await startFetcher(t, { ca });
  await get(`${url}close`);
  await get(url);
  t.deepEqual(
    seen.map(({ resumed }) => resumed),
    [false, true],
  );
});

for (const { title, identity, reason } of [
  { title: 'self-signed', identity: makeCertificate(['site.test']), reason: /not trusted.*--ca/ },
  { title: 'expired', identity: makeCertificate(['site.test'], { issuer: root, days: -1 }), reason: /expired/ },
  { title: 'for another name', identity: makeCertificate(['other.test'], { issuer: root }), reason: /another name/ },
]) {
  test(`a certificate that is ${title} is refused every time, also with legacyTls`, async (t) => {
    const { url, seen } = await startHttps(t, identity);
    const { get } = await startFetcher(t, { ca, legacyTls: true });
    for (const { failure, address } of [await get(url), await get(url)]) {
      t.like({ ...failure, address }, { code: 'TLS_FAILED', mayPass: false, address: '127.0.0.1' });
      t.regex(worded(failure!.reason), reason);
      t.not(failure!.reason[0], 'tls-incomplete-chain');
    }
    t.is(seen.length, 0);
  });
}

test('an incomplete chain is named, and loads once the intermediate is given', async (t) => {
  const intermediate = makeAuthority('intermediate', { issuer: root });
  const { url } = await startHttps(t, makeCertificate(['site.test'], { issuer: intermediate }));
  const { failure } = await (await startFetcher(t, { ca })).get(url);
  t.is(failure?.code, 'TLS_FAILED');
  t.is(failure!.reason[0], 'tls-incomplete-chain');
  t.is((await (await startFetcher(t, { ca: ca + intermediate.cert })).get(url)).text, 'ok');
});

test('a server that prefers DHE is offered it only with legacyTls', async (t) => {
  const ciphers = 'DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256';
  const options = { ...rsaSite, ciphers, dhparam: 'auto', honorCipherOrder: true, maxVersion: 'TLSv1.2' } as const;
  const { url, seen } = await startHttps(t, options);
  await (await startFetcher(t, { ca })).get(url);
  await (await startFetcher(t, { ca, legacyTls: true })).get(url);
  t.is(seen.map(({ cipher }) => cipher).join(':'), ciphers.split(':').reverse().join(':'));
});

test('a server with only TLS 1.0 needs legacyTls', async (t) => {
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1', ciphers: 'DEFAULT:@SECLEVEL=0' } as const;
  const { url } = await startHttps(t, { ...rsaSite, ...old });
  t.regex(worded((await (await startFetcher(t, { ca })).get(url)).failure!.reason), /old server, pass --legacy-tls/);
  t.is((await (await startFetcher(t, { ca, legacyTls: true })).get(url)).text, 'ok');
});

test('a server without secure renegotiation is named, and legacyTls accepts its greeting', async (t) => {
  // OpenSSL always sends the extension, so this TLS 1.2 ServerHello is spelled out: version, random, no session,
  // ECDHE-RSA-AES128-GCM-SHA256, no compression. The server then hangs up.
  const hello = bytes('\x16\x03\x03\x00\x2A', '\x02\x00\x00\x26', '\x03\x03', 'r'.repeat(32), '\x00\xC0\x2F\x00');
  const { port } = await listen(
    t,
    createServer((socket) => socket.once('data', () => socket.end(hello))),
  );
  const url = `https://site.test:${port}/`;
  t.regex(worded((await (await startFetcher(t)).get(url)).failure!.reason), /secure renegotiation.*--legacy-tls/);
  const { failure } = await (await startFetcher(t, { legacyTls: true })).get(url);
  t.regex(worded(failure!.reason), /ECONNRESET/);
  t.true(failure!.mayPass);
});

test('https to a plain port says so', async (t) => {
  const { port } = await listen(t, http.createServer());
  t.regex(
    worded((await (await startFetcher(t)).get(`https://site.test:${port}/`)).failure!.reason),
    /does not speak TLS/,
  );
});

function answerHttp2(request: http2.Http2ServerRequest, response: http2.Http2ServerResponse) {
  if (request.httpVersion !== '2.0') return void response.writeHead(505).end();
  response.writeHead(200, { 'content-encoding': 'gzip', 'set-cookie': ['a=\xE9', 'b=2'] });
  response.end(gzipSync(`${request.url} ${request.headers['x-key']}`));
}

for (const { title, scheme, create } of [
  { title: 'ends the handshake', scheme: 'https', create: () => http2.createSecureServer(site, answerHttp2) },
  {
    title: 'answers 505',
    scheme: 'https',
    create: () => http2.createSecureServer({ ...site, allowHTTP1: true }, answerHttp2),
  },
  { title: 'sends frames in the clear', scheme: 'http', create: () => http2.createServer(answerHttp2) },
]) {
  test(`a server that wants HTTP/2 and ${title} is fetched`, async (t) => {
    const { port, sockets } = await listen(t, create());
    const { get } = await startFetcher(t, { ca });
    for (const path of ['/a', '/b?c']) {
      const request = { headers: ['Accept', '*/*'], secretHeaders: ['X-Key', 'hush'] };
      const { text, heads, requestHead, failure } = await get(`${scheme}://site.test:${port}${path}`, request);
      t.deepEqual([failure, text, heads.length], [undefined, `${path} hush`, 1]);
      t.like(heads[0], { httpVersion: '2', status: 200 });
      t.deepEqual(heads[0]!.headers.slice(0, 6), [
        'content-encoding',
        'gzip',
        'set-cookie',
        'a=\xE9',
        'set-cookie',
        'b=2',
      ]);
      t.is(
        requestHead,
        `GET ${path} HTTP/2\r\nhost: site.test:${port}\r\naccept: */*\r\naccept-encoding: gzip, deflate, br\r\n\r\n`,
      );
    }
    t.is(sockets.length, 2);
  });
}

test('a server that speaks both versions is asked in HTTP/1.1', async (t) => {
  const server = http2.createSecureServer({ ...site, allowHTTP1: true }, (_, response) => response.end('ok'));
  const { port } = await listen(t, server);
  const { heads } = await (await startFetcher(t, { ca })).get(`https://site.test:${port}/`);
  t.is(heads[0]?.httpVersion, '1.1');
});

test('a 505 from a server without HTTP/2 is the answer', async (t) => {
  const { port } = await listen(
    t,
    https.createServer(site, (_, response) => response.writeHead(505).end()),
  );
  const { heads } = await (await startFetcher(t, { ca })).get(`https://site.test:${port}/`);
  t.deepEqual(
    heads.map(({ status }) => status),
    [505],
  );
});

for (const how of ['stream', 'connection']) {
  test(`an HTTP/2 body whose ${how} breaks is kept as cut`, async (t) => {
    let open: http2.ServerHttp2Stream | undefined;
    const server = http2.createSecureServer(site).on('stream', (stream) => {
      open = stream.on('error', () => {});
      stream.respond();
      stream.write('part');
    });
    const { port, sockets } = await listen(t, server);
    const { chunks, result } = (await startFetcher(t, { ca })).start(`https://site.test:${port}/`);
    await until(() => chunks.length > 0);
    if (how === 'stream') open!.destroy(new Error('gone'));
    else sockets.at(-1)!.destroy();
    t.like(await result, { text: 'part', failure: undefined, response: { cut: 'disconnect' } });
  });
}

const CREDENTIALS = `Proxy-Authorization: Basic ${btoa('me:hush@1')}`;
const proxyUrl = (port: number) => `http://me:hush%401@127.0.0.1:${port}`;

test('a proxy is sent the whole URL of a plain request, and its credentials are not shown', async (t) => {
  const proxy = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t, { proxy: proxyUrl(proxy.port), answer: () => undefined });
  const { text, requestHead, address } = await get('http://site.test/a?b', { allowPrivate: false });
  t.deepEqual([text, address], ['ok', undefined]);
  t.true(requestHead.startsWith('GET http://site.test/a?b HTTP/1.1\r\nhost: site.test\r\n'));
  t.deepEqual(proxy.requests, [requestHead.replace(/\r\n$/, `${CREDENTIALS}\r\n\r\n`)]);
});

test('https goes through a tunnel, and the site does not see the credentials', async (t) => {
  const { port, seen } = await startHttps(t, site);
  const proxy = await startRawServer(t, async (socket: Socket) => {
    const upstream = connect(port, '127.0.0.1').on('error', () => {});
    t.teardown(() => upstream.destroy());
    await once(upstream, 'connect');
    socket.removeAllListeners('data').write('HTTP/1.0 200 Connection established\r\n\r\n');
    socket.pipe(upstream).pipe(socket);
  });
  const { get } = await startFetcher(t, { ca, proxy: proxyUrl(proxy.port) });
  for (let i = 0; i < 2; i++) t.like(await get('https://site.test/'), { text: 'ok', failure: undefined });
  t.deepEqual(proxy.requests, [`CONNECT site.test:443 HTTP/1.1\r\nHost: site.test:443\r\n${CREDENTIALS}\r\n\r\n`]);
  t.false('proxy-authorization' in seen[0]!.headers);
  t.is((await get('https://other.test/')).failure?.code, 'TLS_FAILED');
});

for (const { url, answer, mayPass } of [
  { url: 'http://site.test/', answer: 'HTTP/1.1 407 Who\r\n\r\n', mayPass: false },
  { url: 'https://site.test/', answer: 'HTTP/1.1 407 Who\r\n\r\n', mayPass: false },
  { url: 'https://site.test/', answer: 'HTTP/1.1 502 Bad Gateway\r\n\r\n', mayPass: true },
  { url: 'https://site.test/', answer: '', mayPass: true },
]) {
  test(`a proxy that answers ${url} with [${answer.trim()}] is blamed`, async (t) => {
    const proxy = await startRawServer(t, (socket) => socket.end(answer));
    const result = await (await startFetcher(t, { proxy: proxyUrl(proxy.port) })).get(url);
    t.like(result, { failure: { code: 'CONNECT_FAILED', mayPass }, response: undefined });
    t.regex(worded(result.failure!.reason), /--proxy/);
    t.notRegex(JSON.stringify(result), /hush|Basic/);
  });
}

test('a proxy that is down, or is not an http URL, is blamed without its password', async (t) => {
  const { port } = await listen(t, createServer());
  const { get } = await startFetcher(t, { proxy: `http://me:hush@127.0.0.2:${port}` });
  const { reason } = (await get('http://site.test/')).failure!;
  const { message } = t.throws(() => new HttpFetcher({ allowNet: [], proxy: 'socks5://me:hush@127.0.0.1:1' }));
  for (const text of [worded(reason), message]) t.true(text.includes('--proxy') && !text.includes('hush'), text);
});

test('through a proxy, the guard refuses what it can see is private', async (t) => {
  const proxy = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t, { proxy: proxyUrl(proxy.port) });
  await get('http://site.test/');
  for (const host of ['127.0.0.1', 'localhost', 'site.test']) {
    t.is((await get(`http://${host}/`, { allowPrivate: false })).failure?.code, 'PRIVATE_ADDRESS');
  }
  t.is(proxy.requests.length, 1);
});

test('--ca and NODE_EXTRA_CA_CERTS both count', async (t) => {
  const other = makeAuthority('other');
  const identities = [site, ...[other, undefined].map((issuer) => makeCertificate(['127.0.0.1'], { issuer }))];
  const servers = await Promise.all(identities.map((identity) => startHttps(t, identity)));
  const dir = scratchDir(t);
  writeFileSync(join(dir, 'flag.pem'), ca);
  writeFileSync(join(dir, 'variable.pem'), other.cert);
  const seeds = servers.map(({ port }) => `https://127.0.0.1:${port}/`);
  const flags = ['--ca', join(dir, 'flag.pem'), '--dir', join(dir, 'crawl'), '--retries', '0'];
  await startShoal(['crawl', ...seeds, ...flags], { NODE_EXTRA_CA_CERTS: join(dir, 'variable.pem') }).done;
  const found = await outcomes(join(dir, 'crawl'));
  t.deepEqual(
    seeds.map((seed) => found[seed]),
    ['FETCHED', 'FETCHED', 'TLS_FAILED'],
  );
});
