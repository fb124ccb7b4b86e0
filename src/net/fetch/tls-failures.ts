// OpenSSL's errors, sorted by what the user can do about them.
import type { Failure } from '../../ports/fetcher.js';
import { briefly, lasting, passing } from './failures.js';

const INCOMPLETE_CHAIN = 'sent an incomplete chain of certificates';

/** Browsers fetch or remember a missing intermediate certificate, so such a link is unverified and not dead. */
export function isIncompleteChain(reason: string): boolean {
  return reason.includes(INCOMPLETE_CHAIN);
}

const CAUSES: readonly (readonly [code: RegExp, cause: string, remedy: string])[] = [
  [
    /UNABLE_TO_VERIFY_LEAF_SIGNATURE/,
    `${INCOMPLETE_CHAIN}, or one from an unknown issuer`,
    "Browsers may still load it. Pass the issuer's certificate with --ca",
  ],
  [
    /SELF_SIGNED|UNABLE_TO_GET_ISSUER|CERT_UNTRUSTED/,
    'has a certificate from an issuer that is not trusted',
    "If you trust it, pass the issuer's certificate with --ca",
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    'has a certificate that has expired or is not yet valid',
    "Check this machine's clock, or tell the site's owner",
  ],
  [/ALTNAME/, 'has a certificate for another name', "Check the host name, or tell the site's owner"],
  [/LEGACY_RENEGOTIATION/, 'lacks secure renegotiation (RFC 5746)', 'Pass --legacy-tls to connect anyway'],
  [
    /UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|HANDSHAKE_FAILURE|INSUFFICIENT_SECURITY|TOO_SMALL|TOO_WEAK|SIGNATURE_TYPE/,
    'shares no safe TLS version or cipher with shoal',
    'If it is an old server, pass --legacy-tls',
  ],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'does not speak TLS on this port', 'Try the URL with http://'],
];

export function tlsFailed(host: string, error: unknown): Failure {
  const code = briefly(error);
  const known = CAUSES.find(([pattern]) => pattern.test(code));
  if (known !== undefined) return lasting('TLS_FAILED', `${host} ${known[1]} (${code}). ${known[2]}.`);
  const reason = `The TLS handshake with ${host} failed (${code}). Try again later, or with --legacy-tls.`;
  return (/^(ECONN|EPIPE|ETIMEDOUT)|INTERNAL_ERROR/.test(code) ? passing : lasting)('TLS_FAILED', reason);
}
