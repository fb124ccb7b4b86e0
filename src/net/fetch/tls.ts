// The TLS handshake. Certificates are always verified: no setting turns that off.
import { constants } from 'node:crypto';
import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { BoundedCache } from '../../base/bounded-cache.js';
import { codeOf } from '../../base/errors.js';
import type { NetworkSettings } from '../../ports/fetcher.js';
import { authoritiesWith } from './authorities.js';
import { Http2Required } from './connection.js';
import { FailureError } from './failures.js';
import { HAS_OPENSSL_3_5 } from './openssl.js';
import type { Target } from './target.js';
import { tlsFailed } from './tls-failures.js';

/**
 * A resumed session skips the certificate check. A broad crawl needs one for each host that it has no connection for,
 * and they come round in turn, so a smaller cache would hit nothing. Each takes about 2 kB; the unused go first.
 */
const MAX_SESSIONS = 10_000;

/**
 * The browsers' order. A system's openssl.cnf may put P-384 first, which doubles the CPU of a handshake. The greeting has
 * a key for the first group, or from OpenSSL 3.5 for each that has a star. One that has a question mark may be missing.
 */
const GROUPS = HAS_OPENSSL_3_5 ? '?*X25519MLKEM768:?*X25519:P-256:P-384:P-521' : 'X25519:P-256:P-384:P-521';

export class TlsClient {
  readonly #context: tls.SecureContext;
  readonly #sessions = new BoundedCache<string, Buffer>(MAX_SESSIONS);

  constructor({ ca, legacyTls }: NetworkSettings) {
    const strict: tls.SecureContextOptions = {
      // Like browsers, offer no DHE: a server that prefers it often has a key too small for OpenSSL to accept.
      ciphers: `${tls.DEFAULT_CIPHERS}:!kDHE`,
    };
    const legacy: tls.SecureContextOptions = {
      ciphers: 'DEFAULT:@SECLEVEL=0', // OpenSSL's own list, with DHE and small keys.
      minVersion: 'TLSv1',
      secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    };
    this.#context = tls.createSecureContext({
      ...(legacyTls ? legacy : strict),
      ecdhCurve: GROUPS,
      ca: ca === undefined ? undefined : authoritiesWith(ca),
    });
  }

  /** HTTP/2 is offered only when asked for: it has no status line or header spelling to keep a true copy of. */
  async secure(plain: Socket, target: Target, offerHttp2: boolean): Promise<tls.TLSSocket> {
    const host = target.host.replace(/\.$/, '');
    const socket = tls.connect({
      socket: plain,
      host,
      servername: isIP(host) === 0 ? host : undefined,
      secureContext: this.#context,
      rejectUnauthorized: true,
      session: this.#sessions.get(target.origin),
      ALPNProtocols: offerHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'],
    });
    // To check the name, Node asks for a description of the whole chain, which parses each certificate again. The name
    // is in the first, and OpenSSL has verified the chain by then.
    socket.getPeerCertificate = ownCertificate as typeof socket.getPeerCertificate;
    socket.on('error', () => {}); // Whoever is using the socket reports its errors.
    socket.on('session', (session) => this.#sessions.set(target.origin, unpooled(session)));
    try {
      await once(socket, 'secureConnect');
      return socket;
    } catch (error) {
      socket.destroy();
      this.#sessions.delete(target.origin);
      if (!offerHttp2 && codeOf(error)?.endsWith('NO_APPLICATION_PROTOCOL')) throw new Http2Required();
      throw new FailureError(tlsFailed(host, error));
    }
  }
}

/** A slice of Node's shared buffer would keep all of that alive. */
const unpooled = (bytes: Buffer): Buffer => Buffer.from(new Uint8Array(bytes).buffer);

function ownCertificate(this: tls.TLSSocket): tls.PeerCertificate {
  return tls.TLSSocket.prototype.getPeerCertificate.call(this, false);
}
