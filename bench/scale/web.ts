// Serves the generated web over HTTPS, with its DNS server, and counts what it has answered. It shares the machine
// with the crawler, so it reads no more of a request than the path and the host.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer, type TLSSocket } from 'node:tls';
import { makeAuthority, makeCertificate } from '../../test/support/certificates.js';
import { startDnsServer } from '../../test/support/dns-server.js';
import { gzippedPage, hostName, hostNumber, type Shape, SUFFIX } from './pages.js';

const LATENCY_MS = 100;
const DNS_TTL_SECONDS = 300;
const HOSTS_PER_ADDRESS = 4;
const REQUEST = /^GET (\S+) .*?\r\nhost: ([^\r]+)/is;
const ROBOTS = Buffer.from('User-agent: *\nDisallow: /admin/\nDisallow: /search?\nDisallow: /*.json$\n');
const NOT_FOUND = Buffer.from('<title>Not found</title>');

export type Counts = { requests: number; pages: number; decodedBytes: number; handshakes: number };
export type Web = Awaited<ReturnType<typeof startWeb>>;

/** Its seeds and its authority's certificate are written to `folder`. */
export async function startWeb(shape: Shape, folder: string) {
  const counts: Counts = { requests: 0, pages: 0, decodedBytes: 0, handshakes: 0 };

  function answer(socket: TLSSocket, request: string): void {
    if (socket.destroyed) return;
    const [, path = '', name = ''] = REQUEST.exec(request) ?? [];
    const host = hostNumber(name, shape);
    const page = host === undefined ? undefined : gzippedPage(host, path, shape);
    counts.requests++;
    if (page) {
      counts.pages++;
      counts.decodedBytes += page.decoded;
      socket.write(response('200 OK', 'text/html; charset=utf-8\r\nContent-Encoding: gzip', page.body));
    } else if (path === '/robots.txt' && host !== undefined && host % 4 !== 3) {
      socket.write(response('200 OK', 'text/plain', ROBOTS));
    } else {
      socket.write(response('404 Not Found', 'text/html', NOT_FOUND));
    }
  }

  // As on the web, the crawler has two certificates to read and check: the site's and its issuer's.
  const root = makeAuthority('Root');
  const issuer = makeAuthority('Issuer', { issuer: root });
  const { key, cert } = makeCertificate([`*.${SUFFIX}`], { issuer });
  const server = createServer({ key, cert: cert + issuer.cert, noDelay: true }, (socket) => {
    counts.handshakes++;
    let request = '';
    socket.on('error', () => {});
    socket.on('data', (chunk: Buffer) => {
      request += chunk.toString('latin1');
      if (!request.endsWith('\r\n\r\n')) return;
      setTimeout(answer, LATENCY_MS, socket, request);
      request = '';
    });
  });
  // Every address is a loopback one, since the namespace has no other.
  await once(server.listen({ port: 443, host: '0.0.0.0', backlog: 4096 }), 'listening');

  const teardowns: (() => void)[] = [() => server.close()];
  const addressesOf = (name: string): string[] | undefined => {
    dns.queries.length = 0;
    const host = hostNumber(name, shape);
    const at = host === undefined ? undefined : Math.floor(host / HOSTS_PER_ADDRESS);
    return at === undefined ? undefined : [`127.${1 + (at >> 16)}.${(at >> 8) & 255}.${at & 255}`];
  };
  const dns = await startDnsServer({ teardown: (step) => teardowns.push(step) }, addressesOf, DNS_TTL_SECONDS);

  const [seeds, ca] = [join(folder, 'seeds.txt'), join(folder, 'ca.pem')];
  writeFileSync(seeds, Array.from({ length: shape.hosts }, (_, host) => `https://${hostName(host)}/\n`).join(''));
  writeFileSync(ca, root.cert);
  return {
    counts,
    /** What a crawl needs to reach this web. */
    flags: ['--seeds', seeds, '--ca', ca, '--dns', dns.address, '--allow-net', '127.0.0.0/8'],
    close(): void {
      for (const step of teardowns) step();
    },
  };
}

function response(status: string, type: string, body: Buffer): Buffer {
  const head = `HTTP/1.1 ${status}\r\nServer: bench\r\nDate: ${new Date().toUTCString()}\r\nCache-Control: max-age=600\r\nContent-Type: ${type}\r\nContent-Length: ${body.length}\r\n\r\n`;
  return Buffer.concat([Buffer.from(head, 'latin1'), body]);
}
